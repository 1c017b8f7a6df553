#include "core/budget/syncs.h"

#include <cmath>

#include <fmt/core.h>

#include "core/base/interval_union.h"
#include "core/base/units.h"
#include "core/trace/names/call_kinds.h"

namespace overlapse {
namespace {

bool isInFile(const Frame& frame, const AllowedSite& allowed) {
  return fitsPattern(frame.file, allowed.file) || fitsPattern(frame.file, "*/" + allowed.file) ||
         (frame.file.empty() && fitsPattern(frame.binary, allowed.file));
}

/// A bare word is a function, or "loss" would allow any line that mentions it.
bool goesByText(const AllowedSite& allowed) {
  return allowed.where.find_first_of("(=[ ") != std::string::npos;
}

/// Without its text, a line could be listed and still fail.
void requireText(std::span<const AllowedSite> allowed, const Trace& trace, const Frame& site,
                 SourceFinder& sources) {
  const auto needsText = [&](const AllowedSite& entry) { return goesByText(entry) && isInFile(site, entry); };
  if (site.line != 0 && std::ranges::any_of(allowed, needsText) && sources.lineOf(trace, site).empty()) {
    throw InputError(
        fmt::format("allowed_syncs lists lines of {} by their text, but that file is not here as it ran. "
                    "Name its folder with --source, or record with --with-source.",
                    readableName(site.file)));
  }
}

bool allows(const AllowedSite& allowed, const Trace& trace, StackId stack, SourceFinder& sources) {
  const StackId line = trace.sites.of(stack).line;
  if (line == StackId::None) return false;
  const Frame& site = trace.stacks[line];
  const std::string& where = allowed.where;
  if (where.find_first_not_of("0123456789") == std::string::npos) {
    return isInFile(site, allowed) && (where.empty() || where == std::to_string(site.line));
  }
  if (goesByText(allowed) && isInFile(site, allowed) &&
      sources.lineOf(trace, site).find(where) != std::string::npos) {
    return true;
  }
  return std::ranges::any_of(trace.stacks.pathTo(stack), [&](StackId level) {
    const Frame& frame = trace.stacks[level];
    return isInFile(frame, allowed) && (frame.function == where || frame.function.ends_with("." + where) ||
                                        frame.function.ends_with("::" + where));
  });
}

std::vector<bool> namesOfSyncs(const Trace& trace) {
  std::vector<bool> waits;
  for (const std::string& name : trace.names) {
    waits.push_back(isHostSync(callKindOf(name)) || callKindOf(name) == CallKind::BlockingCopy);
  }
  return waits;
}

/// By process, if they are the steps. PyTorch's profiler ends each window with a sync of its own, outside
/// them.
std::map<std::uint32_t, IntervalUnion> profilerStepsOf(const Analysis& judged) {
  const Trace& trace = *judged.part()->trace;
  if (!judged.isSteady() || judged.steps()->source != Steps::Source::ProfilerSteps) return {};
  std::map<std::uint32_t, std::vector<Interval>> times;
  for (const Row row : rangesNamed(trace, rangeFamilyOf(kProfilerStep))) {
    times[trace.threads[trace.ranges.info[row].thread].process].push_back(trace.ranges.time(row));
  }
  return {times.begin(), times.end()};
}

/// By process. A host can be far ahead of its GPU, and then is in the sync after the loop while the steps
/// still run. So steps go by when they were issued.
std::map<std::uint32_t, Interval> whenIssued(const Part& steps,
                                             const std::map<std::uint32_t, IntervalUnion>& marked) {
  const Trace& trace = *steps.trace;
  std::map<std::uint32_t, Interval> inside;
  std::map<std::uint32_t, Nanos> next;
  for (Row row = 0; row < trace.operations.size(); ++row) {
    if (trace.operations.start[row] < steps.window.start || trace.lostItsCall(row)) continue;
    const std::uint32_t process = trace.streamOf(row).process;
    const Nanos issued = trace.issuedAt(row);
    if (trace.operations.start[row] < steps.window.end) {
      Interval& own = inside.try_emplace(process, Interval{issued, issued}).first->second;
      own = own.joinedWith({issued, issued});
    } else {
      Nanos& first = next.try_emplace(process, issued).first->second;
      first = std::min(first, issued);
    }
  }
  for (auto& [process, time] : inside) {
    if (next.contains(process)) {
      time.end = std::max(time.end, next[process]);
    } else if (marked.contains(process)) {
      // The last of one or two steps has no next one to end it.
      time.end = marked.at(process).pieces().back().end;
    }
  }
  return inside;
}

/// A sync goes with the operations that were issued before it.
IntervalUnion whenOtherLoopsIssued(const Analysis& judged) {
  if (!judged.isSteady()) return {};
  std::vector<Interval> times;
  const Trace& trace = *judged.part()->trace;
  const std::uint32_t process = judged.steps()->process;
  for (const Interval& pause : judged.steps()->pauses) {
    times.push_back({firstIssueFrom(trace, process, pause.start).value_or(pause.start),
                     firstIssueFrom(trace, process, pause.end).value_or(pause.end)});
  }
  return IntervalUnion(std::move(times));
}

struct Syncs {
  /// By process, since each rank of a job has its own.
  std::map<std::uint32_t, std::uint64_t> counts;
  Nanos waited{};

  /// Of the process with most. Only the one whose steps they are is cut exactly between two of them, so
  /// another can have a sync more.
  [[nodiscard]] double most(const Analysis& judged) const {
    std::uint64_t found = 0;
    for (const auto& [process, count] : counts) {
      const bool isCutElsewhere = judged.isSteady() && process != judged.steps()->process;
      found = std::max(found, isCutElsewhere && count > 1 ? count - 1 : count);
    }
    return static_cast<double>(found);
  }
};

std::map<StackId, Syncs> syncsByStack(const Analysis& judged) {
  const Part& part = *judged.part();
  const Trace& trace = *part.trace;
  const std::vector<bool> waits = namesOfSyncs(trace);
  const auto marked = profilerStepsOf(judged);
  const auto ofSteps = judged.isSteady() ? whenIssued(part, marked) : std::map<std::uint32_t, Interval>();
  const auto isSyncOfProgram = [&](Row call, std::uint32_t process) {
    return waits[number(trace.calls.info[call].name)] &&
           (!marked.contains(process) || marked.at(process).contains(trace.calls.start[call]));
  };
  const IntervalUnion elsewhere = whenOtherLoopsIssued(judged);
  std::map<StackId, Syncs> found;
  for (const Lane& lane : trace.callLanes.lanes) {
    const std::uint32_t process = trace.threads[ThreadId{lane.track}].process;
    if (!part.processes.empty() && !part.processes.contains(process)) continue;
    for (const Interval& issued :
         ofSteps.contains(process) ? std::vector{ofSteps.at(process)} : part.issued) {
      const Lane rows = rowsTouching(trace.calls, lane, issued);
      for (Row row = rows.first; row < rows.last; ++row) {
        if (!isSyncOfProgram(row, process) || elsewhere.contains(trace.calls.start[row])) continue;
        Syncs& own = found[trace.calls.info[row].stack];
        ++own.counts[process];
        own.waited += trace.calls.time(row).clippedTo(issued).length();
      }
    }
  }
  return found;
}

/// The stacks that one entry lists, or that none does.
using Listed = std::map<StackId, Syncs>;

Syncs sumOf(const Listed& stacks) {
  Syncs sum;
  for (const auto& [stack, own] : stacks) {
    for (const auto& [process, count] : own.counts) sum.counts[process] += count;
  }
  return sum;
}

/// What each entry lists, and then what none does. A sync goes to an entry without a limit, or else to the
/// one that names it most closely.
std::vector<Listed> sortIntoEntries(const Listed& stacks, std::span<const AllowedSite> entries,
                                    const Trace& trace, SourceFinder& sources) {
  const auto claimOf = [&](std::size_t i) {
    return std::pair(!entries[i].isCounted() && !goesByText(entries[i]), entries[i].where.size());
  };
  std::vector<Listed> listedBy(entries.size() + 1);
  for (const auto& [stack, syncs] : stacks) {
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if ((!best || claimOf(i) > claimOf(*best)) && allows(entries[i], trace, stack, sources)) best = i;
    }
    const StackId line = trace.sites.of(stack).line;
    if (!best && line != StackId::None) requireText(entries, trace, trace.stacks[line], sources);
    listedBy[best.value_or(entries.size())][stack] = syncs;
  }
  return listedBy;
}

StackId placeOfSite(const Trace& trace, StackId stack) {
  return trace.sites.placeOf(trace.sites.of(stack).line);
}

/// Empty if the entry allows them all. Without a count, a text allows as many lines as it is listed times.
std::string excessOver(const AllowedSite& entry, std::span<const AllowedSite> all, const Listed& stacks,
                       const Analysis& judged) {
  std::set<StackId> lines;
  for (const auto& [stack, own] : stacks) lines.insert(placeOfSite(*judged.part()->trace, stack));
  const double count = sumOf(stacks).most(judged);
  const auto steps = static_cast<double>(judged.stepCount());
  const std::string name = readableName(entry.text());
  constexpr double kRounding = 1e-9;
  // A sync in every tenth step comes twice in 23 steps, or three times.
  if (entry.perStep && count > std::ceil((*entry.perStep * steps) - kRounding)) {
    return fmt::format("“{}” has {:.3g} a step, and {} allowed", name, count / steps, *entry.perStep);
  }
  if (entry.total && count > *entry.total) {
    return fmt::format("“{}” has {} in all, and {} allowed", name, count, *entry.total);
  }
  const auto times = std::ranges::count(all, entry.text(), &AllowedSite::text);
  if (entry.isCounted() || !goesByText(entry) || std::ssize(lines) <= times) return {};
  return fmt::format("“{}” is on {} lines, and {} allowed", name, lines.size(), times);
}

void addSites(const Listed& stacks, const std::string& excess, const Trace& trace, SourceFinder& sources,
              std::vector<SyncSite>& all) {
  std::map<StackId, SyncSite> sites;
  for (const auto& [stack, syncs] : stacks) {
    const StackId line = trace.sites.of(stack).line;
    SyncSite& site = sites[placeOfSite(trace, stack)];
    site = {line == StackId::None ? Frame{} : trace.stacks[line], siteWordsOf(trace, stack, sources),
            site.count, site.waited + syncs.waited, excess};
    for (const auto& [process, count] : syncs.counts) site.count += count;
  }
  for (auto& [place, site] : sites) all.push_back(std::move(site));
}

/// Its text outlives an edit elsewhere, unlike its number.
AllowedSite entryFor(const Frame& site, const Trace& trace, SourceFinder& sources) {
  if (site.line == 0) return {site.file.empty() ? site.binary : site.file, site.function};
  const std::string text = sources.lineOf(trace, site);
  return {site.file,
          text.find('(') == std::string::npos ? std::to_string(site.line) : std::string(trimmed(text))};
}

}  // namespace

std::optional<std::string> whySyncsAreHidden(const Analysis& judged) {
  const Part& part = *judged.part();
  const Trace& trace = *part.trace;
  const std::vector<bool> waits = namesOfSyncs(trace);
  // Our tracer has every sync if it has any call. Another tool can have been told to trace only some calls.
  const bool isOurs = judged.file()->source.empty();
  std::set<std::uint32_t> showing;
  for (const HostSpan& call : trace.calls.info) {
    if (isOurs || waits[number(call.name)]) showing.insert(trace.threads[call.thread].process);
  }
  // What was issued before the recording began comes first in its stream.
  std::set<StreamId> begun;
  std::uint64_t lost = 0;
  for (const Row row : part.operations) {
    if (!showing.contains(trace.streamOf(row).process)) {
      return isOurs ? "this has no calls. Record without --light"
                    : "this file has no sync anywhere, so its tool may not have traced them. Record with "
                      "`overlapse record`";
    }
    const StreamId stream = trace.operations.info[row].stream;
    if (!trace.lostItsCall(row)) begun.insert(stream);
    lost += static_cast<std::uint64_t>(trace.lostItsCall(row) && begun.contains(stream));
  }
  if (lost == 0) return std::nullopt;
  return fmt::format("{} missing, so a sync can be too. Record with `overlapse record`",
                     formatCount(lost, "launch call is", "launch calls are"));
}

std::vector<SyncSite> syncsOutside(std::span<const AllowedSite> allowed, const Analysis& judged,
                                   SourceFinder& sources) {
  const Trace& trace = *judged.part()->trace;
  const std::vector<Listed> listedBy = sortIntoEntries(syncsByStack(judged), allowed, trace, sources);
  std::vector<SyncSite> found;
  addSites(listedBy.back(), "", trace, sources, found);
  for (std::size_t i = 0; i < allowed.size(); ++i) {
    const std::string excess = excessOver(allowed[i], allowed, listedBy[i], judged);
    if (!excess.empty()) addSites(listedBy[i], excess, trace, sources, found);
  }
  std::ranges::stable_sort(found, std::greater(), &SyncSite::waited);
  return found;
}

std::optional<std::vector<AllowedSite>> syncsToAllow(const Analysis& judged, SourceFinder& sources) {
  const Trace& trace = *judged.part()->trace;
  const auto stacks = syncsByStack(judged);
  std::vector<AllowedSite> entries;
  for (const auto& [stack, syncs] : stacks) {
    const StackId line = trace.sites.of(stack).line;
    if (line == StackId::None || trace.stacks[line].function.empty()) return std::nullopt;
    AllowedSite entry = entryFor(trace.stacks[line], trace, sources);
    (judged.isSteady() ? entry.perStep : entry.total) = 0;
    if (std::ranges::count(entries, entry.text(), &AllowedSite::text) == 0) {
      entries.push_back(std::move(entry));
    }
  }
  // A function's entry also lists what that calls, so they are counted as they will be checked.
  const std::vector<Listed> listedBy = sortIntoEntries(stacks, entries, trace, sources);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const double count = sumOf(listedBy[i]).most(judged);
    if (entries[i].total) entries[i].total = count;
    if (entries[i].perStep) {
      entries[i].perStep = std::ceil(100 * count / static_cast<double>(judged.stepCount())) / 100;
    }
  }
  return entries;
}

}  // namespace overlapse
