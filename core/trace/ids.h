#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace overlapse {

// Positions in the tables of one trace.
/// None is only for members that say so.
enum class NameId : std::uint32_t { First = 0, None = std::numeric_limits<std::uint32_t>::max() };
enum class ShapeId : std::uint32_t {};
enum class StreamId : std::uint32_t {};
enum class ThreadId : std::uint32_t {};
enum class FrameId : std::uint32_t {};
/// A frame together with all its callers.
enum class StackId : std::uint32_t { None = 0 };

/// The number of a GPU, where it is a track of the timeline.
enum class DeviceId : std::uint32_t {};
inline constexpr std::uint32_t kMaxDevices = 1024;

/// A streaming multiprocessor, as %smid numbers it.
enum class SmId : std::uint32_t {};
inline constexpr std::uint32_t kMaxSms = 4096;

/// CUPTI's link between a call and the work that it issued. It is unique within a process.
enum class Correlation : std::uint32_t { None = 0 };

/// The hardware queue (CUPTI's channel) that carried an operation.
enum class QueueId : std::uint32_t { Unknown = std::numeric_limits<std::uint32_t>::max() };

/// A position in a table of spans.
using Row = std::uint32_t;
inline constexpr Row kNoRow = std::numeric_limits<Row>::max();

template <typename Id>
constexpr std::uint32_t number(Id id) {
  return static_cast<std::uint32_t>(id);
}

/// A vector that only its own kind of id can index.
template <typename Id, typename Value>
class Table {
public:
  Id add(Value value) {
    values_.push_back(std::move(value));
    return static_cast<Id>(values_.size() - 1);
  }

  Value& operator[](Id id) { return values_[number(id)]; }
  const Value& operator[](Id id) const { return values_[number(id)]; }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }

  bool operator==(const Table&) const = default;

private:
  std::vector<Value> values_;
};

}  // namespace overlapse
