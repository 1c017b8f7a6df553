#include "core/storage/ovl/time_order.h"

#include "core/base/parallel.h"
#include "core/trace/batches.h"

namespace overlapse::ovl {
namespace {

constexpr std::uint64_t kRowsPerBatch = 1U << 18U;

/// No record in it starts earlier. CUPTI delivers a sync up to a few flushes after its call.
Nanos earliestOf(const BlockSource& source) {
  return source.block().time.start - (source.block().tag == Tag::Syncs ? std::chrono::seconds(2) : Nanos{});
}

/// Correlation ids rise with time, and begin again after 2^32.
bool comesBy(Correlation call, Correlation latest) {
  return static_cast<std::int32_t>(number(latest) - number(call)) >= 0;
}

class SyncOrder {
public:
  /// Moves the syncs whose calls have come by now.
  void move(std::vector<Sync>& pending, const Records& tables, Records& batch) {
    if (pending.empty()) return;
    for (const HostSpan& call : batch.calls.info) {
      Correlation& latest =
          latest_.try_emplace(tables.threads[call.thread].process, call.correlation).first->second;
      if (comesBy(latest, call.correlation)) latest = call.correlation;
    }
    const auto isDue = [&](const Sync& sync) {
      const auto latest = latest_.find(sync.process);
      return latest != latest_.end() && comesBy(sync.correlation, latest->second);
    };
    std::ranges::copy_if(pending, std::back_inserter(batch.syncs), isDue);
    std::erase_if(pending, isDue);
  }

private:
  std::map<std::uint32_t, Correlation> latest_;
};

}  // namespace

void inOrderOfTime(std::vector<BlockSource> blocks, const Records& tables,
                   const std::function<void(Records&)>& take, std::string_view activity, const Watch& watch) {
  std::ranges::stable_sort(blocks, {}, earliestOf);
  Records pending;
  SyncOrder syncs;
  std::uint64_t full = kRowsPerBatch;
  std::size_t done = 0;
  inParallel(
      blocks.size(), [&](std::size_t i) { return blocks[i].read(); },
      [&](const Records& block) {
        watch.throwIfStopped();
        watch.report(static_cast<double>(++done) / static_cast<double>(blocks.size()), activity);
        appendBatch(pending, block);
        if (done == blocks.size() || rowsOfBatch(pending) < full) return;
        Records batch = takeBefore(pending, earliestOf(blocks[done]));
        syncs.move(pending.syncs, tables, batch);
        full = rowsOfBatch(pending) + kRowsPerBatch;
        if (rowsOfBatch(batch) > 0) take(batch);
      });
  if (rowsOfBatch(pending) > 0) take(pending);
}

}  // namespace overlapse::ovl
