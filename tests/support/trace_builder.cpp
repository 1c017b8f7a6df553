#include "tests/support/trace_builder.h"

#include <algorithm>
#include <utility>

namespace overlapse::test {
namespace {

template <typename Id, typename Value>
Id findOrAdd(Table<Id, Value>& table, const Value& value) {
  const auto found = std::ranges::find(table, value);
  return found == table.end() ? table.add(value) : static_cast<Id>(found - table.begin());
}

}  // namespace

TraceBuilder& TraceBuilder::onDevice(std::uint32_t device) {
  device_ = device;
  return *this;
}

TraceBuilder& TraceBuilder::inProcess(std::uint32_t process) {
  process_ = process;
  return *this;
}

TraceBuilder& TraceBuilder::call(std::string_view name, std::int64_t start, std::int64_t end,
                                 std::uint32_t thread) {
  pending_ = Correlation{++callsOfProcess_[process_]};
  records_.calls.add(at(start, end), {threadOf(thread), records_.names.intern(name), pending_});
  return *this;
}

TraceBuilder& TraceBuilder::range(std::string_view name, std::int64_t start, std::int64_t end) {
  records_.ranges.add(at(start, end), {threadOf(1), records_.names.intern(name)});
  return *this;
}

TraceBuilder& TraceBuilder::kernel(std::uint32_t stream, std::int64_t start, std::int64_t end,
                                   std::string_view name) {
  return operation(stream, at(start, end),
                   {.name = records_.names.intern(name),
                    .grid = Dim3{8, 1, 1},
                    .block = Dim3{128, 1, 1},
                    .registers = 32});
}

TraceBuilder& TraceBuilder::copy(std::uint32_t stream, std::int64_t start, std::int64_t end,
                                 MemoryKind source) {
  return operation(stream, at(start, end),
                   {.kind = OperationKind::Copy,
                    .bytes = 4096,
                    .direction = CopyDirection::HostToDevice,
                    .source = source,
                    .destination = MemoryKind::Device});
}

TraceBuilder& TraceBuilder::memset(std::uint32_t stream, std::int64_t start, std::int64_t end) {
  return operation(stream, at(start, end), {.kind = OperationKind::Memset, .bytes = 64});
}

TraceBuilder& TraceBuilder::graph(std::uint32_t stream, std::int64_t start, std::int64_t end) {
  Shape shape{.kind = OperationKind::Graph};
  shape.name = records_.names.intern(transferName(shape));
  return operation(stream, at(start, end), shape);
}

TraceBuilder& TraceBuilder::sync(SyncKind kind, std::uint32_t stream, std::uint64_t recording) {
  records_.syncs.push_back(
      {kind, process_, std::exchange(pending_, Correlation::None), streamOf(stream), 1, recording});
  return *this;
}

TraceBuilder& TraceBuilder::operation(std::uint32_t stream, Interval time, Shape shape) {
  if (shape.kind != OperationKind::Kernel) shape.name = records_.names.intern(transferName(shape));
  const auto [known, isNew] = shapes_.try_emplace(shape);
  if (isNew) known->second = records_.shapes.add(shape);
  records_.operations.add(time,
                          {streamOf(stream), known->second, std::exchange(pending_, Correlation::None)});
  return *this;
}

StreamId TraceBuilder::streamOf(std::uint32_t id) {
  return findOrAdd(records_.streams, Stream{process_, device_, device_ + 1, id});
}

ThreadId TraceBuilder::threadOf(std::uint32_t id) {
  return findOrAdd(records_.threads, Thread{process_, id});
}

}  // namespace overlapse::test
