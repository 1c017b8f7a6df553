#include "core/analysis/choices.h"

#include "core/analysis/loop_choice.h"

namespace overlapse {
namespace {

/// The names whose ranges take longest, the longest first.
std::vector<std::string_view> mainRangesOf(const Trace& trace) {
  constexpr std::size_t kMost = 12;
  std::vector<Nanos> byName(trace.names.size());
  for (Row row = 0; row < trace.ranges.size(); ++row) {
    Nanos& total = byName[number(trace.ranges.info[row].name)];
    total += std::min(trace.ranges.time(row).length(), Nanos::max() - total);
  }
  std::map<std::string_view, Nanos> totals;
  std::vector<std::string_view> names;
  for (std::uint32_t i = 0; i < byName.size(); ++i) {
    if (byName[i] == Nanos{}) continue;
    Nanos& own = totals[rangeFamilyOf(trace.names[NameId{i}])];
    own += std::min(byName[i], Nanos::max() - own);
  }
  std::ranges::transform(totals, std::back_inserter(names), [](const auto& entry) { return entry.first; });
  const auto last = names.begin() + static_cast<std::ptrdiff_t>(std::min(kMost, names.size()));
  std::ranges::partial_sort(names, last, {},
                            [&](std::string_view name) { return std::pair(-totals.at(name), name); });
  return {names.begin(), last};
}

/// What stays the same from one choice to the next.
Selection frameOf(const Analysis& analysis) {
  const Selection& selection = analysis.selection();
  return {.from = selection.from, .to = selection.to, .point = analysis.pointIndex() + 1};
}

}  // namespace

std::vector<Choice> choicesOf(const Analysis& analysis, const fs::path& sourceFolder) {
  std::vector<Choice> choices;
  if (!analysis.part()) return choices;
  const auto add = [&](std::string label, bool leads) -> Selection& {
    return choices.emplace_back(Choice{std::move(label), frameOf(analysis), leads}).selection;
  };
  if (const Capture& capture = *analysis.capture(); capture.scenario) {
    const TracedRepeats repeats(capture);
    for (std::size_t i = 0; i < repeats.all.size(); ++i) {
      add(repeats.labelOf(i), i == repeats.median).repeat = i;
    }
    const std::vector<TracedRun> runs = tracedRunsOf(capture);
    for (std::size_t i = 0; i < runs.size(); ++i) add(runs[i].label, choices.empty()).run = i;
    return choices;
  }
  add(analysis.part()->label, analysis.leads() == Leads::Whole).whole = true;
  if (const Analysis* work = analysis.work()) {
    add(work->part()->label, analysis.leads() == Leads::GpuWork).work = true;
  }
  const std::vector<Steps>& loops = analysis.loops();
  for (std::size_t i = 0; i < loops.size(); ++i) {
    std::string label = "Steady steps";
    if (loops.size() > 1 && loops[i].loop) {
      label = "Loop " + loopPlaceOf(*loops[i].loop, *analysis.part()->trace, sourceFolder);
    }
    Selection& own = add(std::move(label), analysis.leads() == Leads::Steady && i == analysis.loopIndex());
    own.steps = true;
    if (i > 0) own.loop = std::to_string(i + 1);
  }
  for (const std::string_view name : mainRangesOf(*analysis.part()->trace)) {
    choices.push_back(rangeChoiceOf(analysis, name));
  }
  return choices;
}

Choice rangeChoiceOf(const Analysis& analysis, std::string_view name) {
  Choice choice{rangeLabelOf(rangeFamilyOf(name)), frameOf(analysis)};
  choice.selection.range = rangeFamilyOf(name);
  return choice;
}

}  // namespace overlapse
