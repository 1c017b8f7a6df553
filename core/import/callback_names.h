#pragma once

#include <cstdint>
#include <string>

namespace overlapse::import {

enum class CallbackDomain : std::uint8_t { Runtime, Driver };

/// nvprof kept only CUPTI's number for each call. One that is not known is named by its number.
std::string callbackName(CallbackDomain domain, std::uint32_t id);

}  // namespace overlapse::import
