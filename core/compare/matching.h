#pragma once

#include "core/base/watch.h"
#include "core/compare/classes.h"

namespace overlapse {

/// Which operation of one part is which of the other.
struct Matching {
  /// By row: the row in the other trace, or kNoRow.
  Both<std::vector<Row>> partners;
  /// The operations of the part that have none, by row.
  Both<std::vector<Row>> alone;
  std::uint64_t matched = 0;
  /// Pairs of streams that carry like work.
  std::vector<Both<StreamId>> streams;
};

/// Pairs streams by what they carry, and then operations by their class, their size and their order. Ids only
/// break ties between streams that look the same. The cost is about linear in the operations.
Matching matchOperations(const Both<const Part*>& parts, const Classes& classes, const Watch& watch = {});

}  // namespace overlapse
