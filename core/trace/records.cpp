#include "core/trace/records.h"

#include <fmt/core.h>

namespace overlapse {

std::vector<StreamId> streamsOfContext(const Records& records, StreamId one) {
  const Stream& own = records.streams[one];
  std::vector<StreamId> streams;
  for (std::uint32_t i = 0; i < records.streams.size(); ++i) {
    const Stream& other = records.streams[StreamId{i}];
    if (other.process == own.process && other.device == own.device &&
        (other.context == own.context || (other.sms && !own.sms))) {
      streams.push_back(StreamId{i});
    }
  }
  return streams;
}

std::string transferName(const Shape& shape) {
  if (shape.kind == OperationKind::Graph) return "CUDA graph";
  if (shape.kind == OperationKind::Memset) return "Memset";
  if (shape.direction == CopyDirection::Unknown) return "Memcpy";
  for (const MemoryKind host : {MemoryKind::Pageable, MemoryKind::Pinned}) {
    if (shape.source == host || shape.destination == host) {
      return fmt::format("Memcpy {} ({})", spell(shape.direction), spell(host));
    }
  }
  return fmt::format("Memcpy {}", spell(shape.direction));
}

}  // namespace overlapse
