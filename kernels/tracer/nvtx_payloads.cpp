#include "kernels/tracer/nvtx_payloads.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/tracer/lasting_list.h"

namespace overlapse::tracer::payloads {
namespace {

constexpr std::uint64_t kPointer = 1U << 1U;
constexpr std::uint64_t kOffsets = 3U << 2U;
constexpr std::uint64_t kArrays = 7U << 4U;
constexpr std::uint64_t kFixedArray = 1U << 4U;
constexpr std::uint64_t kZeroTerminated = 2U << 4U;
constexpr std::uint64_t kMessage = 1U << 10U;

constexpr std::uint64_t kText = 75;
constexpr std::uint64_t kUtf8Text = 76;
constexpr std::uint64_t kRegisteredText = 80;

struct Place {
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// Where a schema has what we read.
struct Layout {
  std::string_view domain;
  std::uint64_t id = 0;
  std::string name;
  std::optional<Place> message;
  bool pointsToMessage = false;
  std::vector<std::pair<NcclPayload::Member, Place>> numbers;
};

LastingList<Layout>& layouts() {
  static constinit LastingList<Layout> list;
  return list;
}

/// Of one element. 0 for a type that we do not know.
std::size_t sizeOfType(std::uint64_t type) {
  // From char, which is 1, to an address.
  static constexpr auto kFirst = std::to_array<std::size_t>(
      {0, 1, 1, 2, 2, 4, 4, sizeof(long), sizeof(long), 8, 8, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 0, 8, 8});
  if (type < kFirst.size()) return kFirst.at(type);
  if (type == kText || type == kUtf8Text) return 1;
  return type == kRegisteredText ? sizeof(void*) : 0;
}

bool pointsToText(const Entry& entry) {
  const bool isText = entry.type == kText || entry.type == kUtf8Text;
  const bool isPointer = (entry.flags & kPointer) != 0;
  const std::uint64_t array = entry.flags & kArrays;
  if (entry.type == kRegisteredText) return !isPointer && array == 0;
  return isText && entry.length == 0 && (array == 0 || (isPointer && array == kZeroTerminated));
}

/// Nothing if only the payload itself can tell. `end` is that of the entry before.
std::optional<Place> placeOf(const Entry& entry, std::optional<std::size_t> end, std::size_t alignment) {
  const bool isPointer = (entry.flags & kPointer) != 0 || pointsToText(entry);
  const std::size_t element = isPointer ? sizeof(void*) : sizeOfType(entry.type);
  if (element == 0 || (entry.flags & kOffsets) != 0 ||
      (!isPointer && (entry.flags & kArrays) > kFixedArray)) {
    return std::nullopt;
  }
  const std::size_t size = isPointer ? element : element * std::max<std::size_t>(entry.length, 1);
  if (entry.offset > 0) return Place{entry.offset, size};
  const std::size_t step = alignment == 0 ? element : std::min(element, alignment);
  return end ? std::optional(Place{(*end + step - 1) / step * step, size}) : std::nullopt;
}

void addEntry(const Entry& entry, Place place, Layout& layout) {
  const bool isInPlace = (entry.flags & kPointer) == 0;
  if ((entry.flags & kMessage) != 0 && (pointsToText(entry) || (isInPlace && sizeOfType(entry.type) == 1))) {
    layout.message = place;
    layout.pointsToMessage = pointsToText(entry);
  }
  if (layout.domain != kNcclDomain || entry.name == nullptr || !isInPlace || place.size > 8) return;
  if (const auto member = NcclPayload::memberFor(entry.name)) layout.numbers.emplace_back(member, place);
}

std::string_view bytesAt(Place place, const Data& payload) {
  const std::string_view all(static_cast<const char*>(payload.bytes), payload.size);
  return place.offset <= all.size() && place.size <= all.size() - place.offset
             ? all.substr(place.offset, place.size)
             : std::string_view();
}

std::string_view messageOf(const Layout& layout, const Data& payload) {
  const std::string_view bytes = layout.message ? bytesAt(*layout.message, payload) : "";
  if (bytes.empty()) return "";
  if (!layout.pointsToMessage) return bytes.substr(0, bytes.find('\0'));
  const char* text = nullptr;
  std::memcpy(static_cast<void*>(&text), bytes.data(), bytes.size());
  return text == nullptr ? "" : text;
}

}  // namespace

std::uint64_t registerSchema(std::string_view domain, const Schema& schema) {
  constexpr unsigned kName = 1;
  constexpr unsigned kEntries = 4;
  constexpr unsigned kEntryCount = 5;
  constexpr unsigned kAlignment = 7;
  constexpr unsigned kId = 8;
  constexpr std::uint64_t kLastOfStructs = 2;
  // NVTX leaves those below to the program.
  static constinit std::atomic<std::uint64_t> nextId = std::uint64_t{1} << 32U;
  const auto has = [&](unsigned field) { return ((schema.givenFields >> field) & 1U) != 0; };

  Layout layout{.domain = domain, .id = has(kId) && schema.id != 0 ? schema.id : nextId++};
  if (has(kName) && schema.name != nullptr) layout.name = schema.name;
  const bool isStruct = has(kEntries) && schema.entries != nullptr && schema.type <= kLastOfStructs;
  // Without a count, an entry of type 0 is the end.
  const std::size_t count = has(kEntryCount) && schema.entryCount > 0 ? schema.entryCount : SIZE_MAX;
  std::optional<std::size_t> end = 0;
  for (std::size_t i = 0; isStruct && i < count && schema.entries[i].type != 0; ++i) {
    const auto place = placeOf(schema.entries[i], end, has(kAlignment) ? schema.alignment : 0);
    end = place ? std::optional(place->offset + place->size) : std::nullopt;
    if (place) addEntry(schema.entries[i], *place, layout);
  }
  return layouts().add(std::move(layout)).id;
}

Content read(std::string_view domain, std::span<const Data> payloads) {
  Content content;
  for (const Data& payload : payloads) {
    const Layout* layout =
        layouts().find([&](const Layout& own) { return own.id == payload.schema && own.domain == domain; });
    if (layout == nullptr || payload.bytes == nullptr) continue;
    if (const std::string_view message = messageOf(*layout, payload); !message.empty()) {
      content.message = message;
    } else if (content.message.empty()) {
      content.message = layout->name;
    }
    for (const auto& [member, place] : layout->numbers) {
      const std::string_view bytes = bytesAt(place, payload);
      if (!bytes.empty()) std::memcpy(&(content.nccl.*member).emplace(0), bytes.data(), bytes.size());
    }
  }
  return content;
}

}  // namespace overlapse::tracer::payloads
