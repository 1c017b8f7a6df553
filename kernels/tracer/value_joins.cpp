#include "kernels/tracer/value_joins.h"

#include <algorithm>

#include <cuda.h>

namespace overlapse::tracer {
namespace {

constexpr std::size_t kMostAddresses = 4096;
constexpr std::size_t kMostAtAnAddress = 64;

}  // namespace

bool ValueJoins::Wait::endsAt(std::uint64_t found) const {
  const std::uint64_t all = isWide ? ~std::uint64_t{0} : ~std::uint32_t{0};
  switch (flags & ~unsigned{CU_STREAM_WAIT_VALUE_FLUSH}) {
    case CU_STREAM_WAIT_VALUE_EQ: return ((found ^ value) & all) == 0;
    case CU_STREAM_WAIT_VALUE_AND: return (found & value & all) != 0;
    case CU_STREAM_WAIT_VALUE_NOR: return (~(found | value) & all) != 0;
    // At least that value, where counting goes round.
    default: return ((found - value) & all) <= all / 2;
  }
}

ValueJoins::Address& ValueJoins::at(std::uint64_t address) {
  if (addresses_.size() == kMostAddresses && !addresses_.contains(address)) addresses_.clear();
  Address& known = addresses_[address];
  if (known.id == 0) known.id = ++lastId_;
  return known;
}

std::uint64_t ValueJoins::wait(std::uint64_t address, std::uint32_t stream, Wait wait, std::uint64_t unused) {
  Address& known = at(address);
  // It is the first write since which the value has been good enough. If the stream has waited for that
  // already, then something that we do not see has set the value back.
  Write* first = nullptr;
  for (auto write = known.writes.rbegin(); write != known.writes.rend() && wait.endsAt(write->value) &&
                                           std::ranges::count(write->waiters, stream) == 0;
       ++write) {
    first = &*write;
  }
  if (first != nullptr) {
    first->waiters.push_back(stream);
    return first->join;
  }
  if (known.open.size() == kMostAtAnAddress) known.open.pop_front();
  known.open.push_back({wait, stream, unused});
  return unused;
}

std::vector<std::uint64_t> ValueJoins::write(std::uint64_t address, std::uint64_t value,
                                             std::uint64_t unused) {
  Address& known = at(address);
  if (known.writes.size() == kMostAtAnAddress) known.writes.pop_front();
  Write& write = known.writes.emplace_back(Write{value});
  std::vector<std::uint64_t> joins;
  for (auto open = known.open.begin(); open != known.open.end();) {
    // A stream's second wait is for a later write than its first.
    if (!open->wait.endsAt(value) || std::ranges::count(write.waiters, open->stream) > 0) {
      ++open;
      continue;
    }
    joins.push_back(open->join);
    write.waiters.push_back(open->stream);
    open = known.open.erase(open);
  }
  if (joins.empty()) joins.push_back(unused);
  write.join = joins.front();
  return joins;
}

}  // namespace overlapse::tracer
