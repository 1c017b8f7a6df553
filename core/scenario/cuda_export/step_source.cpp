#include <algorithm>

#include "core/base/overloaded.h"
#include "core/scenario/cuda_export/parts.h"

// The loops written here must go through the steps as core/scenario/plan.cpp does.
namespace overlapse::cuda_export {
namespace {

using Kind = Target::Kind;

/// Where a statement goes, as expressions.
struct Place {
  std::string index;  ///< Into the arrays of streams and buffers, where 0 is the default stream.
  /// What a kernel mix is dealt by, and over how many hands; empty if all its kernels go here.
  std::string hand;
  std::size_t hands = 1;

  [[nodiscard]] std::string of(std::string_view array) const { return fmt::format("{}[{}]", array, index); }
};

std::string times(std::uint32_t count, const std::string& statement) {
  return count == 1 ? statement : fmt::format("for (int i = 0; i < {}; ++i) {}", count, statement);
}

std::string copyStatement(const step::Copy& copy, const Place& place) {
  const std::string memory(spell(copy.memory));
  std::string to = place.of("data");
  std::string from = to;
  std::string_view kind = "DeviceToDevice";
  if (copy.direction == Direction::Upload) {
    from = memory + "Source";
    kind = "HostToDevice";
  } else if (copy.direction == Direction::Download) {
    to = place.of(memory + "Target");
    kind = "DeviceToHost";
  } else {
    to = place.of("scratch");
  }
  return fmt::format("CHECK(cudaMemcpy{}({}, {}, {}, cudaMemcpy{}{}));", copy.async ? "Async" : "", to, from,
                     sizeLiteral(copy.size), kind, copy.async ? ", " + place.of("streams") : "");
}

std::string allocateStatement(const step::Allocate& allocate, const Place& place) {
  const std::string size = sizeLiteral(allocate.size);
  switch (allocate.memory) {
    case AllocatedMemory::Device: return fmt::format("CHECK(cudaMalloc(newBlock(Block::Device), {}));", size);
    case AllocatedMemory::Pinned:
      return fmt::format("CHECK(cudaMallocHost(newBlock(Block::Pinned), {}));", size);
    case AllocatedMemory::Pool:
      return fmt::format("CHECK(cudaMallocAsync(newBlock(Block::Pool, {0}), {1}, {0}));", place.of("streams"),
                         size);
    case AllocatedMemory::Reused: break;
  }
  return "*newBlock(Block::Reused) = reusedBlock;";
}

class StepWriter {
public:
  StepWriter(const Scenario& scenario, const Plan& plan, SourceText& out)
      : scenario_(&scenario), out_(&out), issued_(scenario.steps.size()) {
    for (const Action& action : plan.actions) issued_[action.step] = true;
  }

  void writeRound() {
    const auto& steps = scenario_->steps;
    for (std::size_t first = 0; first < steps.size();) {
      std::size_t last = first;
      while (last < steps.size() && steps[last].on.kind == Kind::Each) ++last;
      if (last == first) {
        write(last++, placeOf(steps[first].on));
      } else if (scenario_->order == IssueOrder::DepthFirst) {
        writeToEachStream(first, last);
      } else {
        for (std::size_t step = first; step < last; ++step) writeBreadthFirst(step);
      }
      first = last;
    }
  }

private:
  [[nodiscard]] Place placeOf(Target on) const {
    if (on.kind != Kind::Rotate || scenario_->rounds == 1) {
      return {std::to_string(on.kind == Kind::Rotate ? 1 : on.stream)};
    }
    return {"1 + round % kStreams", "round", scenario_->rounds};
  }

  void writeToEachStream(std::size_t first, std::size_t last) {
    if (std::ranges::count(issued_.begin() + static_cast<std::ptrdiff_t>(first),
                           issued_.begin() + static_cast<std::ptrdiff_t>(last), true) == 0) {
      return;
    }
    const std::size_t streams = scenario_->streams.count;
    if (streams > 1) out_->open("for (int s = 1; s <= kStreams; ++s)");
    for (std::size_t step = first; step < last; ++step) {
      write(step, streams > 1 ? Place{"s", "(s - 1)", streams} : Place{"1"});
    }
    if (streams > 1) out_->close();
  }

  /// A mix with more kernels than there are streams goes round them more than once.
  void writeBreadthFirst(std::size_t step) {
    const auto* launch = std::get_if<step::Launch>(&scenario_->steps[step].work);
    if (launch == nullptr || launch->kernels.size() <= scenario_->streams.count) {
      writeToEachStream(step, step + 1);
      return;
    }
    for (std::size_t i = 0; i < launch->kernels.size(); ++i) {
      writeLaunch(step, launch->kernels[i], {std::to_string((i % scenario_->streams.count) + 1)}, "");
    }
  }

  void write(std::size_t step, const Place& place) {
    if (!issued_[step]) return;
    const auto* launch = std::get_if<step::Launch>(&scenario_->steps[step].work);
    if (launch == nullptr) {
      writeStatement(step, "", statementOf(scenario_->steps[step].work, place));
      return;
    }
    const std::size_t mix = launch->kernels.size();
    for (std::size_t i = 0; i < mix; ++i) {
      const std::size_t period = std::min(mix, place.hands);
      const std::string turn =
          period == place.hands ? place.hand : fmt::format("{} % {}", place.hand, period);
      const bool byNumber = place.index == "s" && period == place.hands;
      const std::string condition = byNumber ? fmt::format("if (s == {}) ", (i % period) + 1)
                                             : fmt::format("if ({} == {}) ", turn, i % period);
      writeLaunch(step, launch->kernels[i], place, period == 1 ? "" : condition);
    }
  }

  void writeLaunch(std::size_t step, Kernel kernel, const Place& place, const std::string& condition) {
    const auto& launch = std::get<step::Launch>(scenario_->steps[step].work);
    writeStatement(
        step, condition,
        times(launch.count, launchStatement(launch, kernel, place.of("data"), place.of("streams"))));
  }

  void writeStatement(std::size_t step, const std::string& condition, const std::string& statement) {
    const Step& own = scenario_->steps[step];
    if (!own.timed) {
      out_->line("{}{}", condition, statement);
      return;
    }
    const std::uint32_t calls = std::visit(
        Overloaded{
            [](const step::CreateEvents& s) { return s.count; },
            [](const step::RecordEvent& s) { return s.count; }, [](const step::Launch& s) { return s.count; },
            [](const step::DestroyEvents& s) { return s.count.value_or(1); }, [](const auto&) { return 1U; }},
        own.work);
    out_->line("{}TIMED(step{}Times, {}, {});", condition, step + 1, calls,
               statement.ends_with(';') ? statement.substr(0, statement.size() - 1) : statement);
  }

  [[nodiscard]] std::string statementOf(const Work& work, const Place& place) const {
    const std::string stream = place.of("streams");
    const auto events = [&](const auto& s) { return eventsVariable(*scenario_, s.event); };
    return std::visit(
        Overloaded{
            [](const step::Launch&) { return std::string(); },
            [&](const step::Copy& s) { return copyStatement(s, place); },
            [&](const step::Memset& s) {
              return fmt::format("CHECK(cudaMemset{}({}, 0, {}{}));", s.async ? "Async" : "",
                                 place.of("data"), sizeLiteral(s.size), s.async ? ", " + stream : "");
            },
            [&](const step::CreateEvents& s) { return times(s.count, createStatement(events(s), s)); },
            [&](const step::RecordEvent& s) {
              return times(s.count, fmt::format("{}.record({});", events(s), stream));
            },
            [&](const step::WaitEvent& s) {
              return fmt::format("if ({0}.latest) CHECK(cudaStreamWaitEvent({1}, {0}.latest, 0));", events(s),
                                 stream);
            },
            [&](const step::SyncEvent& s) {
              return fmt::format("if ({0}.latest) CHECK(cudaEventSynchronize({0}.latest));", events(s));
            },
            [&](const step::DestroyEvents& s) {
              return s.count ? times(*s.count, events(s) + ".destroyOldest();")
                             : events(s) + ".startOver(0);";
            },
            [&](const step::SyncStream&) { return fmt::format("CHECK(cudaStreamSynchronize({}));", stream); },
            [](const step::SyncDevice&) { return std::string("CHECK(cudaDeviceSynchronize());"); },
            [&](const step::QueryStream&) { return fmt::format("cudaStreamQuery({});", stream); },
            [&](const step::Allocate& s) { return allocateStatement(s, place); },
            [](const step::Free&) { return std::string("freeOldest();"); },
            [&](const step::HostFunction& s) {
              return fmt::format("CHECK(cudaLaunchHostFunc({}, [](void*) {{ {}({}); }}, nullptr));", stream,
                                 s.handOff ? "handOff" : "keepBusy",
                                 std::chrono::duration<double, std::milli>(s.duration).count());
            },
            [&](const step::PinInBackground& s) {
              return fmt::format("pinInBackground({}, {}, {});", scenario_->device, sizeLiteral(s.size),
                                 s.count);
            },
            [](const step::HostWork& s) {
              return fmt::format("for (double end = milliseconds() + {}; milliseconds() < end;) {{}}",
                                 std::chrono::duration<double, std::milli>(s.duration).count());
            }},
        work);
  }

  const Scenario* scenario_;
  SourceText* out_;
  std::vector<bool> issued_;
};

}  // namespace

std::string launchStatement(const step::Launch& launch, Kernel kernel, std::string_view data,
                            std::string_view stream) {
  const LaunchSize size = sizeOf(launch, kernel);
  return fmt::format("{}<<<{}, {}, {}, {}>>>({});", spell(kernel), size.grid, launch.block,
                     sizeLiteral(size.shared), stream, kernelArguments(launch, kernel, data));
}

std::string createStatement(const std::string& variable, const step::CreateEvents& create) {
  const std::string_view flags = create.timing ? "cudaEventDefault" : "cudaEventDisableTiming";
  return create.api == Api::Driver ? fmt::format("createWithDriver({}, {});", variable, flags)
                                   : fmt::format("{}.create({});", variable, flags);
}

std::vector<std::string> eventNamesOf(const Scenario& scenario) {
  std::vector<std::string> names;
  for (const Step& step : scenario.steps) {
    std::visit(
        [&](const auto& work) {
          if constexpr (requires { work.event; }) {
            if (std::ranges::count(names, work.event) == 0) names.push_back(work.event);
          }
        },
        step.work);
  }
  return names;
}

// A name is a user's text, which must not become code.
std::string eventsVariable(const Scenario& scenario, const std::string& name) {
  if (!name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos) {
    return name + "Events";
  }
  const auto names = eventNamesOf(scenario);
  return fmt::format("events{}", std::ranges::find(names, name) - names.begin() + 1);
}

void writeSteps(const Scenario& scenario, const Plan& plan, SourceText& out) {
  out.open("void issueSteps()");
  if (scenario.rounds > 1) out.open("for (int round = 0; round < {}; ++round)", scenario.rounds);
  StepWriter(scenario, plan, out).writeRound();
  if (scenario.rounds > 1) out.close();
  out.close();
}

}  // namespace overlapse::cuda_export
