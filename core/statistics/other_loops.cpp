#include "core/statistics/other_loops.h"

#include <algorithm>

namespace overlapse {
namespace {

StackId stackOfLaunch(const Trace& trace, const Launch& launch) {
  const Row call = trace.issuingCall[launch.row];
  return call == kNoRow ? StackId::None : trace.calls.info[call].stack;
}

/// Where a loop is taken out, what follows is in a stretch of its own.
std::vector<Launch> withoutLaunches(std::span<const Launch> launches, const std::vector<bool>& taken,
                                    bool isLoop) {
  std::vector<Launch> rest;
  std::uint32_t cuts = 0;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    if (!taken[i]) {
      rest.emplace_back(launches[i]).stretch += cuts;
    } else if (isLoop && (i == 0 || !taken[i - 1])) {
      ++cuts;
    }
  }
  return rest;
}

/// Also adds to `own` all else that is launched within those turns.
std::vector<Interval> turnsOf(std::vector<bool>& own, const Trace& trace, std::span<const Launch> rest,
                              std::span<const Launch> all) {
  std::vector<Interval> turns;
  std::optional<std::size_t> latest;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (!own[i]) continue;
    const Interval time = trace.operations.time(rest[i].row);
    if (latest && rest[*latest].stretch == rest[i].stretch) {
      for (std::size_t between = *latest; between < i; ++between) own[between] = true;
      turns.back().end = std::max(turns.back().end, time.end);
    } else {
      // The GPU is idle while the loop gets going, as when its data loader starts.
      const auto first = std::ranges::lower_bound(all, rest[i].issued, {}, &Launch::issued);
      const Nanos before = first == all.begin() ? time.start : trace.operations.end[(first - 1)->row];
      turns.push_back({before, std::max(before, time.end)});
    }
    latest = i;
  }
  return turns;
}

Nanos medianLengthOf(const Steps& steps) {
  std::vector<Nanos> lengths;
  lengths.reserve(steps.all.size());
  for (const Interval& step : steps.all) lengths.push_back(step.length());
  return spreadOf(std::move(lengths)).value().median;
}

/// By Site::key: where some of the launches come from.
std::vector<bool> sitesOf(const Trace& trace, std::span<const Launch> launches,
                          const std::vector<bool>& chosen) {
  std::vector<bool> sites(trace.stacks.size());
  for (std::size_t i = 0; i < launches.size(); ++i) {
    if (chosen[i]) sites[number(trace.sites.of(stackOfLaunch(trace, launches[i])).key)] = true;
  }
  return sites;
}

/// What another loop is held against.
struct MainLoop {
  const Steps& steps;
  Nanos median;
  std::vector<bool> sites;

  /// `pass` is the other's last.
  [[nodiscard]] bool leavesAlone(const OtherLoop& other, const Trace& trace,
                                 std::span<const Launch> pass) const {
    const auto siteOf = [&](const Launch& launch) -> const Site& {
      return trace.sites.of(stackOfLaunch(trace, launch));
    };
    const Nanos length = medianLengthOf(other.steps);
    const bool runsAModel =
        std::ranges::any_of(pass, [&](const Launch& own) { return siteOf(own).module != StackId::None; });
    // A loop over a model's tensors, or one that most steps run, is part of the steps' cost and has to stay
    // in their findings.
    if (!other.steps.loop || 2 * other.turns.size() > steps.all.size() ||
        (!runsAModel && length < median / 20)) {
      return false;
    }
    // Ranges can mark the steps of this very loop, and hold none of its launches.
    const auto holdsAStep = [&](Interval turn) {
      const auto step = std::ranges::lower_bound(steps.all, turn.start, {}, &Interval::start);
      return step != steps.all.end() && step->end < turn.end;
    };
    if (std::ranges::any_of(other.turns, holdsAStep)) return false;
    const double share = ratio(length, std::max(median, Nanos(1))) *
                         static_cast<double>(other.steps.all.size()) / static_cast<double>(steps.all.size());
    if (other.turns.back().end > steps.all.front().start) return share >= 0.01;
    // Start-up has many small loops, and one that runs the steps' own lines a few times is their warm-up.
    const bool warmsUp =
        std::ranges::all_of(pass, [&](const Launch& own) { return sites[number(siteOf(own).key)]; });
    return share >= (warmsUp ? 0.5 : 0.1);
  }
};

}  // namespace

Steps stepsBetween(std::span<const std::size_t> bounds, const Trace& trace, std::span<const Launch> launches,
                   Steps steps) {
  for (std::size_t i = 1; i < bounds.size(); ++i) {
    Interval time = trace.operations.time(launches[bounds[i - 1]].row);
    for (const Launch& launch : launches.subspan(bounds[i - 1], bounds[i] - bounds[i - 1])) {
      time = time.joinedWith(trace.operations.time(launch.row));
    }
    addIteration(steps, time);
  }
  return steps;
}

std::vector<bool> launchesOf(const Loop& loop, const Trace& trace, std::span<const Launch> launches) {
  std::vector<std::optional<bool>> byStack(trace.stacks.size());
  std::vector<bool> own(launches.size());
  for (std::size_t i = loop.bounds.front(); i < loop.bounds.back(); ++i) {
    const StackId stack = stackOfLaunch(trace, launches[i]);
    std::optional<bool>& known = byStack[number(stack)];
    if (!known) known = loop.hasInBody(trace.stacks, stack);
    own[i] = *known;
  }
  return own;
}

std::vector<OtherLoop> loopsBeside(const Steps& main, const std::vector<bool>& ofMain, const Trace& trace,
                                   std::span<const Launch> launches) {
  constexpr int kMostTries = 8;
  std::vector<OtherLoop> others;
  std::optional<MainLoop> against;
  std::vector<Launch> rest = withoutLaunches(launches, ofMain, true);
  for (int i = 0; i < kMostTries; ++i) {
    const std::optional<Loop> loop = mainLoopOf(trace, rest);
    if (!loop) break;
    const std::vector<bool> own = launchesOf(*loop, trace, rest);
    std::vector<bool> inTurns = own;
    OtherLoop other{
        stepsBetween(loop->bounds, trace, rest, {.source = Steps::Source::Loop, .loop = loop->body}),
        turnsOf(inTurns, trace, rest, launches)};
    const auto last = std::span(loop->bounds).last(2);
    if (!against) against.emplace(MainLoop{main, medianLengthOf(main), sitesOf(trace, launches, ofMain)});
    const bool counts =
        against->leavesAlone(other, trace, std::span(rest).subspan(last[0], last[1] - last[0]));
    rest = withoutLaunches(rest, counts ? inTurns : own, counts);
    if (counts) others.push_back(std::move(other));
  }
  return others;
}

}  // namespace overlapse
