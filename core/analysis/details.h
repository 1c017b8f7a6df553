#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/trace/trace.h"

namespace overlapse {

/// All that is known of one item, as plain text. What was not recorded is left out.
struct Details {
  struct Line {
    std::string_view label;
    std::string value;
  };

  std::string title;
  /// The most telling first, so that a tooltip can take the first few.
  std::vector<Line> lines;
};

/// Instants are given from `origin`.
Details detailsOf(const Trace& trace, Item item, Nanos origin);

/// An offset with all its digits, such as "12.345678 ms".
std::string formatInstant(Nanos offset);

}  // namespace overlapse
