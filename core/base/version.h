#pragma once

#include <string_view>

namespace overlapse {

std::string_view version();

}  // namespace overlapse
