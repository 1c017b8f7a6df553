#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>

#include "core/base/interval.h"
#include "core/trace/ids.h"
#include "kernels/tracer/cupti_headers.h"

namespace overlapse::tracer {

/// Decides for each launch of a CUDA graph whether CUPTI traces it node by node or whole. A node costs about
/// 1 µs, which can double the time of a graph of short kernels. Any thread may call it.
///
/// CUPTI has one switch for all graphs, and two rules that it does not state (seen in 13.0):
/// - Tracing a graph whole crashes unless the switch was on when the graph was instantiated.
/// - A launch that is not traced by nodes overwrites the times of the last one that was, if CUPTI has not
///   collected those yet.
class GraphLaunches {
public:
  /// A graph of fewer kernels is always traced by nodes.
  static constexpr std::uint32_t kFewestKernels = 256;
  /// After a larger one has been, this long passes for each of its kernels until the next is. That keeps
  /// their cost, with the flush that follows, to about 4% of the time.
  static constexpr Nanos kRestPerKernel = std::chrono::microseconds(40);

  /// What it needs of CUDA and CUPTI.
  struct Tools {
    /// 0 for a graph that is never to be traced whole.
    std::function<std::uint32_t(CUgraph)> kernelsOf;
    /// Returns whether that worked.
    std::function<bool(bool on)> switchWhole;
    /// Has CUPTI deliver the records of work that has ended.
    std::function<void()> flush;
    std::function<Nanos()> now;

    static Tools ofCupti(std::function<std::uint32_t(CUgraph)> kernelsOf);
  };

  explicit GraphLaunches(Tools tools) : tools_(std::move(tools)) {}

  /// Whether it has to be told of that call, also while nothing is recorded.
  static bool follows(CUpti_CallbackDomain domain, CUpti_CallbackId function);
  void callBegins(CUpti_CallbackId function, const CUpti_CallbackData& call, bool recording);
  void callEnds(CUpti_CallbackId function, const CUpti_CallbackData& call);

  /// For each buffer, before it is read. It clears the times that have been overwritten.
  void inspect(std::span<std::uint8_t> records);
  /// The same for one record.
  void arrived(CUpti_Activity& record);

  /// What a node adds to a launch by nodes, beyond a whole one, once a graph has been launched in both ways.
  [[nodiscard]] std::optional<Nanos> costOfNode();

private:
  enum class Wish : std::uint8_t { OnlyByNodes, RatherByNodes, RatherWhole };

  struct Graph {
    /// 0 unless it can be traced whole.
    std::uint32_t kernels = 0;
    /// What a kernel launches has a record, as a whole, if the switch was on when it was instantiated and
    /// uploaded.
    bool forDevice = false;
    /// Its last launch by nodes, when that was, and how many of those there have been in a row.
    Correlation traced = Correlation::None;
    Nanos tracedAt{};
    std::uint32_t inARow = 0;
    bool uploaded = false;
    /// The quickest launches, by nodes and whole. The first also uploads it, and does not count.
    std::array<Nanos, 2> quickest{Nanos::max(), Nanos::max()};
  };

  struct OpenCall {
    bool whole = false;
    Nanos start{};
    std::uint32_t kernels = 0;
    bool forDevice = false;
  };

  bool uploadsForDevice(CUpti_CallbackId function, const CUpti_CallbackData& call);
  void launchBegins(CUgraphExec handle, Correlation correlation);
  void untracedLaunchBegins(CUgraphExec handle);
  Wish wishFor(CUgraphExec handle);
  bool enter(Wish wish);
  /// Returns whether the switch was on throughout.
  bool leave(bool whole);

  const Tools tools_;

  /// CUPTI can hold its own locks when it delivers records, so this one is never held while calling it.
  std::mutex mutex_;
  std::unordered_map<CUgraphExec, Graph> graphs_;
  std::unordered_map<Correlation, OpenCall> open_;
  /// How many kernels of a launch have not arrived.
  std::unordered_map<Correlation, std::uint32_t> awaited_;
  /// From when on the times of a launch can have been overwritten.
  std::unordered_map<Correlation, Nanos> overwritten_;
  /// Until then, graphs that can be traced whole are.
  Nanos restsUntil_{};
  /// The earliest `tracedAt` of those that have been since, whose turn is next.
  Nanos longestUntraced_ = Nanos::max();
  std::optional<Nanos> costOfNode_;

  /// The switch is on for as long as any call needs that, and no call that needs it off runs meanwhile.
  std::mutex switchMutex_;
  std::condition_variable switchedOff_;
  bool isOn_ = false;
  int callsWhole_ = 0;
  int callsByNodes_ = 0;
};

}  // namespace overlapse::tracer
