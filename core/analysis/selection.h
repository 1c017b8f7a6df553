#pragma once

#include <optional>
#include <string>

#include "core/base/interval.h"

namespace overlapse {

/// Which part of a capture a user asks about. With nothing set it is a program's whole run, or the median
/// repeat of a scenario.
struct Selection {
  /// The name of ranges, or a pattern.
  std::optional<std::string> range;
  /// Only the steady steps of that.
  bool steps = false;
  /// The steady steps of that loop, in place of the main one's: its number from 1, its function, or
  /// FILE:LINE.
  std::optional<std::string> loop;
  /// Only the work of a program that has no steady steps to lead with.
  bool work = false;
  /// Neither of those leads, and a long capture is read into memory if it fits.
  bool whole = false;
  /// Only that stretch, counted from the start of the run.
  std::optional<Nanos> from;
  std::optional<Nanos> to;
  /// Of a sweep, from 1.
  std::optional<std::size_t> point;
  /// In place of the median repeat: that traced repeat, or all of that traced run. Both count from 0.
  std::optional<std::size_t> repeat;
  std::optional<std::size_t> run;

  [[nodiscard]] bool namesStretch() const { return from || to; }
  [[nodiscard]] bool narrows() const { return range || steps || loop || work || namesStretch(); }

  bool operator==(const Selection&) const = default;
};

}  // namespace overlapse
