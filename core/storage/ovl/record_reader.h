#pragma once

#include <cstdint>
#include <span>

#include "core/base/watch.h"
#include "core/storage/ovl/blocks.h"
#include "core/trace/records.h"

namespace overlapse::ovl {

/// What blocks with a tag hold of a run's records.
enum class Content : std::uint8_t { Nothing, Tables, Batch, Overview };
Content contentOf(Tag tag);

/// Reads what one RecordWriter wrote: its tables at once, and then any other block, in any order. Every id
/// and time is checked, so that nothing downstream has to. Throws Damage. Threads share it.
class RecordReader {
public:
  /// A block of a batch, or of the overview.
  struct Entry {
    const Block* block = nullptr;
    /// Where its numbers of names and shapes begin, since the tracer starts those anew now and then.
    std::size_t firstName = 0;
    std::size_t firstShape = 0;
  };

  /// From the writer's ids, which count from zero, to those of the tables.
  struct Ids {
    std::vector<NameId> names;
    std::vector<ShapeId> shapes;
    std::vector<StreamId> streams;
    std::vector<ThreadId> threads;
    std::vector<StackId> stacks{StackId::None};
  };

  /// Adds to `tables`, which may have those of other spools already. The file must outlive it.
  RecordReader(const BlockReader& file, std::span<const Block> blocks, Records& tables);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  /// As a batch.
  [[nodiscard]] Records read(const Entry& entry) const;

private:
  const BlockReader* file_;
  Ids ids_;
  std::vector<Entry> entries_;
};

/// Adds the tables and all batches to `records`.
void readRecords(const BlockReader& file, std::span<const Block> blocks, Records& records,
                 const Watch& watch = {});

}  // namespace overlapse::ovl
