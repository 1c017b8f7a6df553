#pragma once

#include <iostream>

#include "core/storage/runner_messages/messages.h"

namespace overlapse::runner {

inline void say(const Message& message) {
  std::cout << toLine(message) + "\n" << std::flush;
}

}  // namespace overlapse::runner
