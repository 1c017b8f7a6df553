#include "core/schedule/context.h"

namespace overlapse::schedule {
namespace {

std::uint64_t keyOf(std::uint32_t process, Correlation correlation) {
  return (std::uint64_t{process} << 32U) | number(correlation);
}

/// The value that `share` of the others lie below.
std::optional<Nanos> quantile(std::vector<Nanos> values, double share, std::size_t fewest = 1) {
  if (values.size() < fewest) return std::nullopt;
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(static_cast<double>(values.size()) * share);
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace

Context::Context(const Part& part, const Platform& platform, std::size_t operationsPerWindow,
                 std::span<const Interval> given)
    : part_(&part), platform_(&platform), judged_(part.trace->operations.size()) {
  for (const Row row : part.operations) judged_[row] = true;
  if (part.next != kNoRow) judged_[part.next] = true;
  for (const std::string& name : trace().names) kinds_.push_back(callKindOf(name));
  const auto keyOfSync = [](const Sync* sync) { return keyOf(sync->process, sync->correlation); };
  for (const Sync& sync : trace().syncs) syncs_.push_back(&sync);
  std::ranges::stable_sort(syncs_, {}, keyOfSync);
  std::ranges::transform(syncs_, std::back_inserter(syncKeys_), keyOfSync);
  findPools();
  findIslands();
  measure();
  findBlockingLaunches();
  cutIntoWindows(operationsPerWindow, given);
}

bool Context::batchesWork() const {
  return (platform_->os == Os::Windows || platform_->os == Os::Wsl2) && platform_->driverModel != "TCC";
}

const Sync* Context::syncOf(Row call) const {
  const auto own = syncsOf(call);
  return own.empty() ? nullptr : own.front();
}

std::span<const Sync* const> Context::syncsOf(Row call) const {
  const auto own =
      std::ranges::equal_range(syncKeys_, keyOf(processOf(call), trace().calls.info[call].correlation));
  return std::span(syncs_).subspan(static_cast<std::size_t>(own.begin() - syncKeys_.begin()), own.size());
}

SmPool Context::poolOf(Row operation) const {
  const Stream& stream = trace().streamOf(operation);
  if (!stream.sms || trace().shapeOf(operation).kind != OperationKind::Kernel) return {stream.device};
  return {stream.device, stream.context, stream.sms};
}

void Context::findPools() {
  std::map<SmPool, std::size_t> known;
  std::vector<SmLimits> models;
  const auto indexOf = [&](const SmPool& pool, std::optional<std::size_t> whole) {
    // Beyond what a node can name, GPUs count as the last one that it can.
    if (kResourcesPerPool * (pools_.size() + 1) >= kNoResource) return pools_.size() - 1;
    const auto [entry, isNew] = known.try_emplace(pool, pools_.size());
    if (!isNew) return entry->second;
    const Gpu* gpu = platform_->gpu(pool.device);
    const SmLimits limits(gpu, pool.sms);
    const auto model = static_cast<std::size_t>(std::ranges::find(models, limits) - models.begin());
    if (model == models.size()) {
      models.push_back(limits);
      auto& own = occupancies_.emplace_back();
      for (const Shape& shape : trace().shapes) own.push_back(overlapse::occupancyOf(shape, limits));
    }
    pools_.push_back(
        {limits, whole.value_or(pools_.size()), gpu != nullptr && gpu->copyEngines == 1U, model});
    return entry->second;
  };
  for (const Stream& stream : trace().streams) {
    const std::size_t whole = indexOf({stream.device}, std::nullopt);
    poolOfStream_.push_back(stream.sms ? indexOf({stream.device, stream.context, stream.sms}, whole) : whole);
  }
}

std::pair<ResourceIndex, std::uint16_t> Context::needOf(Row operation) const {
  const Operation& info = trace().operations.info[operation];
  const Shape& shape = trace().shapes[info.shape];
  const std::size_t pool = poolOfStream_[number(info.stream)];
  const auto sms = static_cast<ResourceIndex>(kResourcesPerPool * pool);
  if (const auto& occupancy = occupancyOf(operation)) {
    const std::uint64_t share =
        std::min(occupancy->blocks, occupancy->capacity) * kWhole / occupancy->capacity;
    return {sms, static_cast<std::uint16_t>(std::max<std::uint64_t>(share, 1))};
  }
  // Overlap creates no capacity, so a kernel of unknown size is taken to leave none.
  if (trace().roles[info.shape] == Role::Computation) {
    return {sms, kWhole};
  }
  if (!crossesBus(shape)) return {kNoResource, 0};
  const bool second = shape.direction == CopyDirection::DeviceToHost && !pools_[pool].oneEngine;
  return {static_cast<ResourceIndex>((kResourcesPerPool * pools_[pool].whole) + (second ? 2 : 1)), kWhole};
}

bool Context::isSyncedAtOnce(Row operation) const {
  const Row call = trace().issuingCall[operation];
  if (call + 1 == trace().calls.size() ||
      trace().calls.info[call + 1].thread != trace().calls.info[call].thread) {
    return false;
  }
  // With several GPUs in a process, it can be for another.
  if (kindOf(call + 1) == CallKind::DeviceSync) return pools_.size() == islands_.size();
  if (kindOf(call + 1) != CallKind::StreamSync) return false;
  const Sync* sync = syncOf(call + 1);
  return trace().streams.size() == 1 ||
         (sync != nullptr && sync->stream == trace().operations.info[operation].stream);
}

void Context::measure() {
  const Spans<Operation>& operations = trace().operations;
  const Nanos leastLatency = batchesWork() ? kLeastBatchedLatency : kLeastLatency;
  std::vector<Nanos> launches;
  std::vector<Nanos> gaps;
  std::vector<Nanos> delays;
  // No operation starts before its call does, or ends after a sync for it. Where one seems to, the clocks
  // differ.
  std::vector<Nanos> early;
  std::vector<Nanos> late;
  for (Row row = 0; row < operations.size(); row += 1 + (operations.size() / kMostSamples)) {
    const Row call = trace().issuingCall[row];
    if (call == kNoRow || kindOf(call) == CallKind::LaunchGraph) continue;
    const Interval issuing = trace().calls.time(call);
    launches.push_back(issuing.length());
    early.push_back(issuing.start - operations.start[row]);
    if (isSyncedAtOnce(row)) late.push_back(operations.end[row] - trace().calls.end[call + 1]);
    if (row == 0 || operations.info[row - 1].stream != operations.info[row].stream) continue;
    if (issuing.end + leastLatency < operations.end[row - 1]) {
      gaps.push_back(operations.start[row] - operations.end[row - 1]);
    }
    if (operations.end[row - 1] <= issuing.start) delays.push_back(operations.start[row] - issuing.end);
  }
  const Nanos quickest = quantile(std::move(delays), kQuickestQuantile, kFewestSamples).value_or(Nanos{});
  latency_ = std::max(leastLatency, kLatencyOverQuickest *
                                        std::clamp(quickest, Nanos{}, kMostLatency / kLatencyOverQuickest));
  const Nanos apart = std::max(quantile(std::move(early), kSkewQuantile).value_or(Nanos{}),
                               quantile(std::move(late), kSkewQuantile).value_or(Nanos{}));
  skew_ = kSlack + std::clamp(apart, Nanos{}, kMostLatency);
  usualLaunch_ = std::min(quantile(std::move(launches), kUsualQuantile).value_or(kDefaultLaunch),
                          latency_ / kLatencyOverQuickest);
  usualGap_ = std::clamp(quantile(std::move(gaps), kUsualQuantile).value_or(kDefaultGap), Nanos{}, kSlack);
}

// Where the variable was not recorded, it shows in that no kernel of some length outlasts its call.
void Context::findBlockingLaunches() {
  const auto set = platform_->variables.find("CUDA_LAUNCH_BLOCKING");
  const bool recorded = set != platform_->variables.end();
  std::map<std::uint32_t, std::size_t> evidence;
  std::set<std::uint32_t> disproved;
  for (const Lane& lane : trace().operationLanes.lanes) {
    const std::uint32_t process = trace().streams[StreamId{lane.track}].process;
    std::size_t& count = evidence[process];
    bool open = !recorded && !disproved.contains(process);
    for (Row row = lane.first; open && row < lane.last; ++row) {
      const Row call = trace().issuingCall[row];
      if (call == kNoRow || trace().shapeOf(row).kind != OperationKind::Kernel) continue;
      open = outlasts(trace().calls.time(call), trace().operations.time(row));
      if (!open) disproved.insert(process);
      count += static_cast<std::size_t>(trace().operations.time(row).length() > kShortestBlock);
    }
  }
  for (const auto& [process, count] : evidence) {
    if (recorded ? set->second == "1" : count >= 2 && !disproved.contains(process)) blocking_.insert(process);
  }
}

void Context::findIslands() {
  std::map<std::uint32_t, IslandLanes> byProcess;
  std::map<std::uint32_t, std::uint32_t> processOfDevice;
  bool shared = false;
  for (const Lane& lane : trace().operationLanes.lanes) {
    const Stream& stream = trace().streams[StreamId{lane.track}];
    byProcess[stream.process].operations.push_back(lane);
    shared =
        shared || processOfDevice.try_emplace(stream.device, stream.process).first->second != stream.process;
  }
  for (const Lane& lane : trace().callLanes.lanes) {
    byProcess[trace().threads[ThreadId{lane.track}].process].calls.push_back(lane);
  }
  if (shared || byProcess.empty() || byProcess.size() > std::numeric_limits<IslandIndex>::max()) {
    islands_ = {{trace().operationLanes.lanes, trace().callLanes.lanes}};
    return;
  }
  for (auto& [process, lanes] : byProcess) islands_.push_back(std::move(lanes));
}

void Context::cutIntoWindows(std::size_t operationsPerWindow, std::span<const Interval> given) {
  const std::vector<Row>& operations = part_->operations;
  if (operations.empty() && part_->next == kNoRow) return;
  // The host can be far ahead of the first operation of a slice.
  Interval issued{part_->window.start,
                  part_->issued.empty() ? part_->window.start : part_->issued.back().end};
  const auto include = [&](Row row) {
    issued = issued.joinedWith({trace().issuedAt(row), trace().issuedAt(row) + Nanos(1)});
  };
  if (part_->next != kNoRow) include(part_->next);
  if (part_->window.start > trace().extent.start || part_->window.end <= trace().extent.end) {
    std::ranges::for_each(operations, include);
  }

  operationsPerWindow *= std::max<std::size_t>(1, trace().ranks.ofDevice.size() / kGpusPerWindow);
  const std::size_t count = (operations.size() + operationsPerWindow - 1) / operationsPerWindow;
  const auto sinceCallBefore = [&](Row operation) {
    const Row call = trace().issuingCall[operation];
    return call == kNoRow || call == trace().callLanes.holding(call).first
               ? Nanos::max()
               : trace().calls.start[call] - trace().calls.start[call - 1];
  };
  std::set<Nanos> cuts;
  for (const Interval& window : given) cuts.insert({window.start, window.end});
  for (std::size_t i = 1; i < count; ++i) {
    // A pause or a sync right at a cut would be in neither window. So it goes where launches follow closely.
    const auto nearby = std::span(operations).subspan(i * operations.size() / count);
    const Nanos cut = trace().issuedAt(*std::ranges::min_element(
        nearby.first(std::min(nearby.size(), kMostStartsSearched)), {}, sinceCallBefore));
    if (given.empty() || cut < given.front().start || cut > given.back().end) cuts.insert(cut);
  }
  for (const Nanos cut : cuts) {
    if (cut <= issued.start || cut >= issued.end) continue;
    windows_.push_back({{std::exchange(issued.start, cut), cut}, windows_.empty(), false});
  }
  windows_.push_back({issued, windows_.empty(), true});
}

}  // namespace overlapse::schedule
