#include "core/scenario/plan.h"

#include <algorithm>
#include <deque>
#include <map>
#include <span>

#include <fmt/core.h>

#include "core/base/block_report.h"
#include "core/base/overloaded.h"

namespace overlapse {
namespace {

/// The events of one name.
struct EventPool {
  bool createdByStep = false;
  std::deque<std::uint32_t> live;
  std::size_t nextToRecord = 0;
  std::optional<std::uint32_t> lastRecorded;
};

void grow(std::uint64_t& size, std::uint64_t needed) {
  size = std::max(size, needed);
}

bool isQuick(const Work& work) {
  return std::holds_alternative<step::CreateEvents>(work) ||
         std::holds_alternative<step::RecordEvent>(work) || std::holds_alternative<step::WaitEvent>(work) ||
         std::holds_alternative<step::DestroyEvents>(work) || std::holds_alternative<step::QueryStream>(work);
}

class Planner {
public:
  explicit Planner(const Scenario& scenario) : scenario_(&scenario) {
    plan_.buffers.resize(scenario.streams.count + 1);
    for (const Step& step : scenario.steps) {
      if (const auto* create = std::get_if<step::CreateEvents>(&step.work)) {
        EventPool& pool = pools_[create->event];
        pool.createdByStep = true;
        while (pool.live.size() < create->existing && plan_.events.size() < kMaxCallsPerRepeat) {
          newEvent(pool, {create->timing, create->api});
        }
      }
    }
  }

  Plan run() && {
    const auto& steps = scenario_->steps;
    for (std::uint32_t round = 0; round < scenario_->rounds && plan_.problems.empty(); ++round) {
      for (std::size_t first = 0; first < steps.size();) {
        std::size_t last = first;
        while (last < steps.size() && steps[last].on.kind == Target::Kind::Each) ++last;
        if (last == first) {
          issueOnce(last++, round);
        } else {
          issueToEachStream(first, last);
        }
        first = last;
      }
    }
    findIdleWaits();
    addUpMemory();
    return std::move(plan_);
  }

private:
  [[nodiscard]] std::size_t mixSize(std::size_t step) const {
    const auto* launch = std::get_if<step::Launch>(&scenario_->steps[step].work);
    return launch == nullptr ? 1 : launch->kernels.size();
  }

  void issueOnce(std::size_t step, std::uint32_t round) {
    const Target on = scenario_->steps[step].on;
    const std::uint32_t stream =
        on.kind == Target::Kind::Rotate ? (round % scenario_->streams.count) + 1 : on.stream;
    if (stream > scenario_->streams.count) {
      fail(stepField(step, "on"),
           fmt::format("on = {}, but streams.count is {}. Pick another stream, or add streams.", stream,
                       scenario_->streams.count));
    }
    // A rotating step deals its mix over the rounds, as one for each stream does over the streams.
    const std::size_t hands = on.kind == Target::Kind::Rotate ? scenario_->rounds : 1;
    for (std::size_t turn = round % hands; turn < std::max(hands, mixSize(step)); turn += hands) {
      issue(step, stream, turn);
    }
  }

  /// The steps [first, last), which all go to each stream. A mix is dealt like cards until every stream has a
  /// kernel and every kernel a stream.
  void issueToEachStream(std::size_t first, std::size_t last) {
    const std::size_t streams = scenario_->streams.count;
    const auto turns = [&](std::size_t step) { return std::max(streams, mixSize(step)); };
    if (scenario_->order == IssueOrder::BreadthFirst) {
      for (std::size_t step = first; step < last; ++step) {
        for (std::size_t turn = 0; turn < turns(step); ++turn) issue(step, (turn % streams) + 1, turn);
      }
      return;
    }
    for (std::size_t stream = 0; stream < streams; ++stream) {
      for (std::size_t step = first; step < last; ++step) {
        for (std::size_t turn = stream; turn < turns(step); turn += streams) issue(step, stream + 1, turn);
      }
    }
  }

  void issue(std::size_t step, std::size_t stream, std::size_t turn) {
    if (!plan_.problems.empty() || mixSize(step) == 0) return;
    next_ = {static_cast<std::uint16_t>(step), static_cast<StreamNumber>(stream)};
    std::visit(Overloaded{[&](const step::Launch& launch) { add(launch, turn % launch.kernels.size()); },
                          [&](const auto& work) { add(work); }},
               scenario_->steps[step].work);
  }

  void emit(std::size_t slot = 0) {
    if (plan_.actions.size() == kMaxCallsPerRepeat) {
      fail("rounds", fmt::format("One repeat would make more than {} calls, which is the limit. Lower "
                                 "rounds, streams or an event count.",
                                 formatCount(kMaxCallsPerRepeat)));
      return;
    }
    if (scenario_->steps[next_.step].timed) addToBatch();
    plan_.actions.push_back({next_.step, next_.stream, static_cast<std::uint32_t>(slot)});
  }

  /// Reading the clock takes a tenth of the time of the quickest calls, so those share their readings. A
  /// batch of creates grows with the live events, which spreads the batches evenly along a logarithmic axis.
  void addToBatch() {
    constexpr std::uint64_t kFewestQuickCalls = 10;
    const Work& work = scenario_->steps[next_.step].work;
    const auto position = static_cast<std::uint32_t>(plan_.actions.size());
    const bool creates = std::holds_alternative<step::CreateEvents>(work);
    if (isQuick(work) && !plan_.batches.empty()) {
      Plan::Batch& open = plan_.batches.back();
      if (open.last == position && plan_.actions.back().step == next_.step &&
          open.last - open.first < std::max(kFewestQuickCalls, creates ? open.level / 2 : 0)) {
        ++open.last;
        return;
      }
    }
    plan_.batches.push_back({position, position + 1, creates ? liveEvents_ - 1 : onDevice_});
  }

  void fail(std::string field, std::string message) {
    if (plan_.problems.empty()) plan_.problems.push_back({std::move(field), std::move(message)});
  }

  StreamBuffers& buffers() { return plan_.buffers[next_.stream]; }

  void add(const step::Launch& launch, std::size_t position) {
    const LaunchSize size = sizeOf(launch, launch.kernels[position]);
    grow(buffers().device, size.elements * sizeof(float));
    for (std::uint32_t i = 0; i < launch.count && plan_.problems.empty(); ++i) {
      plan_.blocks += size.grid;
      emit(position);
    }
  }

  void add(const step::Copy& copy) {
    const auto memory = static_cast<std::size_t>(copy.memory);
    grow(buffers().device, copy.size);
    switch (copy.direction) {
      case Direction::Upload: grow(plan_.uploads.at(memory), copy.size); break;
      case Direction::Download: grow(buffers().downloads.at(memory), copy.size); break;
      case Direction::OnDevice: grow(buffers().scratch, copy.size); break;
    }
    emit();
  }

  void add(const step::Memset& memset) {
    grow(buffers().device, memset.size);
    emit();
  }

  std::uint32_t newEvent(EventPool& pool, Plan::Event event) {
    plan_.events.push_back(event);
    ++liveEvents_;
    return pool.live.emplace_back(plan_.events.size() - 1);
  }

  void add(const step::CreateEvents& create) {
    EventPool& pool = pools_[create.event];
    for (std::uint32_t i = 0; i < create.count; ++i) emit(newEvent(pool, {create.timing, create.api, true}));
  }

  void add(const step::RecordEvent& record) {
    EventPool& pool = pools_[record.event];
    for (std::uint32_t i = 0; i < record.count; ++i) {
      if (!pool.createdByStep) newEvent(pool, {});
      if (pool.live.empty()) {
        fail(stepField(next_.step, "event"),
             fmt::format(
                 "No event \"{}\" exists when this step records it. Move the step that creates it ahead.",
                 record.event));
        return;
      }
      if (pool.nextToRecord >= pool.live.size()) pool.nextToRecord = 0;
      const std::uint32_t event = pool.live[pool.nextToRecord++];
      pool.lastRecorded = event;
      emit(event);
    }
  }

  // To CUDA, an event that was never recorded is complete. So the first link of a chain waits for nothing.
  void awaitLatest(const std::string& name) {
    if (const auto event = pools_[name].lastRecorded) emit(*event);
  }
  void add(const step::WaitEvent& wait) { awaitLatest(wait.event); }
  void add(const step::SyncEvent& sync) { awaitLatest(sync.event); }

  void add(const step::DestroyEvents& destroy) {
    EventPool& pool = pools_[destroy.event];
    const std::size_t count = destroy.count ? *destroy.count : pool.live.size();
    if (count > pool.live.size()) {
      fail(stepField(next_.step, "count"),
           fmt::format(
               "count = {}, but only {} of \"{}\" exist by then. Lower it, or leave it out to destroy all.",
               count, pool.live.size(), destroy.event));
      return;
    }
    for (std::size_t i = 0; i < count; ++i, pool.live.pop_front()) {
      if (pool.lastRecorded == pool.live.front()) pool.lastRecorded.reset();
      emit(pool.live.front());
    }
    liveEvents_ -= count;
    pool.nextToRecord -= std::min(pool.nextToRecord, count);
  }

  void add(const step::Allocate& allocate) {
    emit(plan_.allocations.size());
    plan_.allocations.push_back(allocate);
    switch (allocate.memory) {
      case AllocatedMemory::Device:
      case AllocatedMemory::Pool: grow(plan_.allocatedBytes, onDevice_ += allocate.size); break;
      case AllocatedMemory::Pinned: grow(mostPinned_, pinned_ += allocate.size); break;
      case AllocatedMemory::Reused: grow(plan_.reusedBytes, allocate.size); break;
    }
  }

  void add(const step::Free& /*free*/) {
    if (nextToFree_ == plan_.allocations.size()) {
      fail(stepField(next_.step),
           "Nothing is allocated when this step frees. Put an allocate step ahead of it.");
      return;
    }
    const step::Allocate& block = plan_.allocations[nextToFree_];
    emit(nextToFree_++);
    if (block.memory == AllocatedMemory::Reused) return;
    (block.memory == AllocatedMemory::Pinned ? pinned_ : onDevice_) -= block.size;
  }

  void add(const step::HostFunction& function) {
    if (function.handOff) addThread();
    emit();
  }

  void add(const step::PinInBackground& pin) {
    addThread();
    pinnedInBackground_ += pin.size;
    emit();
  }

  void addThread() {
    if (++threads_ <= kMaxThreadsPerRepeat) return;
    fail(stepField(next_.step),
         fmt::format("A repeat would start over {} threads. Lower rounds or streams.", kMaxThreadsPerRepeat));
  }

  template <typename Plain>
  void add(const Plain& /*work*/) {
    emit();
  }

  void findIdleWaits() {
    std::vector<bool> issued(scenario_->steps.size());
    for (const Action& action : plan_.actions) issued[action.step] = true;
    for (std::size_t i = 0; i < issued.size(); ++i) {
      const Work& work = scenario_->steps[i].work;
      if (issued[i] ||
          !(std::holds_alternative<step::WaitEvent>(work) || std::holds_alternative<step::SyncEvent>(work))) {
        continue;
      }
      fail(stepField(i),
           "The event is never recorded before this step, so it waits for nothing. Move it after the record, "
           "or use depth-first order, more streams or more rounds.");
    }
  }

  void addUpMemory() {
    plan_.deviceBytes = plan_.allocatedBytes + plan_.reusedBytes;
    if (scenario_->blocks && scenario_->traced()) plan_.deviceBytes += plan_.blocks * sizeof(BlockReport);
    plan_.hostBytes = mostPinned_ + pinnedInBackground_ + plan_.uploads[0] + plan_.uploads[1];
    for (const StreamBuffers& stream : plan_.buffers) {
      plan_.deviceBytes += stream.device + stream.scratch;
      plan_.hostBytes += stream.downloads[0] + stream.downloads[1];
    }
  }

  const Scenario* scenario_;
  Plan plan_;
  Action next_;
  std::map<std::string, EventPool> pools_;
  std::size_t nextToFree_ = 0;
  std::uint64_t liveEvents_ = 0;
  std::uint64_t onDevice_ = 0;
  std::uint64_t pinned_ = 0;
  std::uint64_t mostPinned_ = 0;
  std::uint64_t pinnedInBackground_ = 0;
  std::uint32_t threads_ = 0;
};

}  // namespace

Plan planOf(const Scenario& scenario) {
  return Planner(scenario).run();
}

}  // namespace overlapse
