#pragma once

#include <span>

#include "core/base/block_report.h"
#include "core/trace/records.h"

namespace overlapse {

/// Adds what blocks reported, `perRepeat` for each measured repeat in the order of launch, to the kernels
/// that were traced. A repeat whose kernels do not add up to that many blocks, as when records were lost,
/// gets none.
void addBlocks(Records& records, std::span<const BlockReport> reports, std::uint64_t perRepeat);

}  // namespace overlapse
