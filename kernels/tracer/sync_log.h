#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/trace/records.h"
#include "kernels/tracer/cupti_library.h"
#include "kernels/tracer/event_nodes.h"
#include "kernels/tracer/value_joins.h"

namespace overlapse::tracer {

/// Reads from the arguments of the driver's calls which stream and event a sync, an event record or a wait is
/// about. CUPTI has records of some of that too, but while those are on, every call of the driver costs time.
/// Any thread may call it.
class SyncLog {
public:
  struct StreamIds {
    /// Nothing if it is not that of the calling thread.
    std::optional<std::uint32_t> context;
    std::uint32_t id = 0;
  };

  /// As a Sync, with CUPTI's ids for the stream.
  struct Entry {
    SyncKind kind = SyncKind::DeviceSync;
    Correlation correlation = Correlation::None;
    std::optional<StreamIds> stream;
    std::optional<std::uint32_t> event;
    std::optional<std::uint64_t> recording;
    std::optional<std::uint64_t> graphNode;
  };

  /// For any call of the driver. By its end, another thread may have recorded its event again.
  void callBegins(CUpti_CallbackId function, const CUpti_CallbackData& data);
  void callEnds(CUpti_CallbackId function, const CUpti_CallbackData& call);
  [[nodiscard]] EventNodes& eventNodes() { return eventNodes_; }

  std::vector<Entry> take();
  /// How many there was no room for, since it was last asked.
  std::uint64_t takeDropped();

private:
  struct Event {
    std::uint32_t id = 0;
    std::optional<std::uint64_t> recording;
    /// If it was last recorded in a graph's capture: the stream that began that.
    std::optional<std::uint32_t> capture;
  };

  struct Call;

  void addEvent(SyncKind kind, const Call& call, CUstream stream, CUevent event, bool isExternal);
  void addValues(const Call& call, std::span<const CUstreamBatchMemOpParams> operations);
  void addGraphLaunch(const Call& call);
  void addOfGreenContext(SyncKind kind, const Call& call);
  void switchCapture(const Call& call, bool begins);
  void add(const Entry& entry, CUevent event = nullptr);

  // These need the lock.
  /// The stream that began the capture which that one is in.
  [[nodiscard]] std::optional<std::uint32_t> captureOf(const std::optional<StreamIds>& stream) const;
  Event& eventOf(CUevent handle);
  void keep(Entry entry, CUevent handle = nullptr);

  EventNodes eventNodes_;

  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::unordered_map<CUevent, Event> events_;
  ValueJoins values_;
  /// The streams that are being captured, each with the one that began its capture.
  std::unordered_map<std::uint32_t, std::uint32_t> captures_;
  /// A stream of each. CUPTI has no id for their handles.
  std::unordered_map<CUgreenCtx, StreamIds> greenContexts_;
  std::uint32_t lastEvent_ = 0;
  std::uint64_t lastRecording_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace overlapse::tracer
