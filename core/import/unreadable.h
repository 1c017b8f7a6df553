#pragma once

#include <stdexcept>

namespace overlapse::import {

/// What is wrong with a file. The message completes "FILE ".
struct Unreadable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace overlapse::import
