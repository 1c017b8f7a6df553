#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "kernels/tracer/nccl_calls.h"

/// NVTX's extension for payloads. The layouts are those of nvToolsExtPayload.h, which older toolkits lack.
namespace overlapse::tracer::payloads {

inline constexpr std::uint16_t kModule = 2;
/// In the attributes of an event, whose payload then points to `Data`.
inline constexpr auto kPayloadType = static_cast<std::int32_t>(0xDFBD0009);

enum class Slot : std::uint8_t {
  RegisterSchema = 0,
  Mark = 2,
  Push = 3,
  Pop = 4,
  Start = 5,
  End = 6,
  DomainIsEnabled = 7
};

struct Segment {
  std::size_t id;
  std::size_t count;
  std::intptr_t* slots;
};

struct ModuleInfo {
  std::uint16_t version;
  std::uint16_t size;
  std::uint16_t module;
  std::uint16_t compatibility;
  std::size_t segmentCount;
  Segment* segments;
};

struct Entry {
  std::uint64_t flags;
  std::uint64_t type;
  const char* name;
  const char* description;
  std::uint64_t length;
  std::uint64_t offset;
  const void* semantics;
  const void* reserved;
};

struct Schema {
  std::uint64_t givenFields;
  const char* name;
  std::uint64_t type;
  std::uint64_t flags;
  const Entry* entries;
  std::size_t entryCount;
  std::size_t size;
  std::size_t alignment;
  std::uint64_t id;
  void* extension;
};

struct Data {
  std::uint64_t schema;
  std::size_t size;
  const void* bytes;
};

/// What we use of an event's payloads.
struct Content {
  /// Or else the name of its schema.
  std::string message;
  NcclPayload nccl;
};

// Any thread may call these. Domains go by their names, which have to last.

/// Returns its id.
std::uint64_t registerSchema(std::string_view domain, const Schema& schema);
Content read(std::string_view domain, std::span<const Data> payloads);

}  // namespace overlapse::tracer::payloads
