#pragma once

#include <cstdint>
#include <span>

#include "core/base/watch.h"
#include "core/storage/ovl/blocks.h"
#include "core/trace/records.h"

namespace overlapse::ovl {

/// Whether blocks with this tag are part of a run's records.
bool holdsRecords(Tag tag);

/// Adds what one RecordWriter wrote into `blocks` to `records`, which may hold other processes already.
/// Every id and time is checked, so that nothing downstream has to. Throws Damage.
void readRecords(BlockReader& file, std::span<const Block> blocks, Records& records, const Watch& watch = {});

}  // namespace overlapse::ovl
