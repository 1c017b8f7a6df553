#pragma once

#include <functional>

#include "core/storage/ovl/record_reader.h"

namespace overlapse::ovl {

/// A block that a reader has.
struct BlockSource {
  const RecordReader* reader = nullptr;
  RecordReader::Entry entry;

  [[nodiscard]] const Block& block() const { return *entry.block; }
  [[nodiscard]] Records read() const { return reader->read(entry); }
};

/// Reads the blocks on all cores, and hands their records over in batches, of which each starts after the one
/// before. A sync comes with its call. It holds only a batch, and the blocks that reach across its end.
void inOrderOfTime(std::vector<BlockSource> blocks, const Records& tables,
                   const std::function<void(Records&)>& take, std::string_view activity, const Watch& watch);

}  // namespace overlapse::ovl
