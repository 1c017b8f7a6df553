#include "tests/support/properties.h"

namespace overlapse::test {

std::int64_t anyOf(std::int64_t least, std::int64_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

std::vector<RandomOperation> anyOperations() {
  const std::int64_t grain = anyOf(1, 20);
  const std::int64_t longest = anyOf(1, kRandomTime / 2 / grain);
  std::vector<RandomOperation> operations(static_cast<std::size_t>(anyOf(0, 40)));
  for (RandomOperation& o : operations) {
    o.device = anyOf(0, 4) == 4 ? 3 : 0;
    o.stream = static_cast<std::uint32_t>(anyOf(1, 4));
    o.kind = static_cast<OperationKind>(anyOf(0, 4) % 3);
    o.start = anyOf(0, kRandomTime / grain) * grain;
    o.end = std::min(kRandomTime, o.start + (anyOf(0, longest) * grain));
  }
  return operations;
}

TraceBuilder builderOf(const std::vector<RandomOperation>& operations) {
  TraceBuilder builder;
  for (const RandomOperation& o : operations) {
    builder.onDevice(o.device);
    switch (o.kind) {
      case OperationKind::Kernel: builder.kernel(o.stream, o.start, o.end); break;
      case OperationKind::Copy: builder.copy(o.stream, o.start, o.end); break;
      case OperationKind::Memset: builder.memset(o.stream, o.start, o.end); break;
      case OperationKind::Graph: builder.graph(o.stream, o.start, o.end); break;
    }
  }
  return builder;
}

}  // namespace overlapse::test
