#include "core/trace/call_index.h"

#include <algorithm>
#include <span>

namespace overlapse {

CallIndex::CallIndex(const Records& records) {
  reserveColumn(entries_, records.calls.size());
  for (Row row = 0; row < records.calls.size(); ++row) {
    const HostSpan& call = records.calls.info[row];
    if (call.correlation == Correlation::None) continue;
    entries_.push_back({records.threads[call.thread].process, call.correlation, row});
  }
  // Outer lanes come first, so a stable order keeps a runtime call ahead of the driver call inside it.
  if (!std::ranges::is_sorted(entries_, {}, &Entry::key)) std::ranges::stable_sort(entries_, {}, &Entry::key);
}

Row CallIndex::find(std::uint32_t process, Correlation correlation) {
  if (entries_.empty()) return kNoRow;
  const std::uint64_t key = Entry{process, correlation, kNoRow}.key();
  std::size_t from = entries_[previous_].key() < key ? previous_ : 0;
  std::size_t step = 16;
  for (; from + step < entries_.size() && entries_[from + step].key() < key; step *= 2) from += step;

  const auto near = std::span(entries_).subspan(from, std::min(step + 1, entries_.size() - from));
  const auto found = std::ranges::lower_bound(near, key, {}, &Entry::key);
  if (found == near.end() || found->key() != key) return kNoRow;
  previous_ = from + static_cast<std::size_t>(found - near.begin());
  return found->call;
}

}  // namespace overlapse
