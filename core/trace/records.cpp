#include "core/trace/records.h"

#include <fmt/core.h>

namespace overlapse {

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
