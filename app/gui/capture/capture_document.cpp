#include "app/gui/capture/capture_document.h"

#include "core/explain/program_findings.h"
#include "core/scenario/scenario_file.h"

namespace overlapse::gui {
namespace {

fs::path& firstSourceFolder() {
  static fs::path folder = ".";
  return folder;
}

std::shared_ptr<const Part> overviewPartOf(const std::shared_ptr<const LongCapture>& run) {
  auto trace = run->overview({});
  trace->flames.wait();
  return std::make_shared<const Part>(
      Part{.trace = std::move(trace), .window = run->extent(), .origin = run->extent().start});
}

}  // namespace

OpenedPoint::OpenedPoint(Capture loaded, std::shared_ptr<const Part> known)
    : capture(std::make_shared<const Capture>(std::move(loaded))),
      choices(partChoicesOf(*capture)),
      overview(std::move(known)) {
  std::future<std::shared_ptr<const Part>> reading;
  if (capture->onDisk && !overview) reading = std::async(std::launch::async, overviewPartOf, capture->onDisk);
  ScopedPart scoped = partInScope(*capture, {});
  steps = std::move(scoped.steps);
  if (steps) choices.all.push_back({"Steady steps", scoped.part->trace, {}, steps->steadyTime()});
  if (scoped.stepsLead && !capture->onDisk) {
    choices.judged = choices.all.size() - 1;
    scoped.part = sliceOf(*scoped.part, steps->steadyTime(), choices.all.back().label);
  }
  if (scoped.part && !capture->scenario) {
    std::ranges::move(mainRangeChoices(scoped.part->trace), std::back_inserter(choices.all));
    scoped.part->trace->flames.wait();
  }
  report = std::make_shared<const Report>(reportOn(*capture, std::move(scoped.part)));
  if (reading.valid()) overview = reading.get();
}

CaptureDocument::CaptureDocument(OpenedPoint opened, JobMonitor& monitor)
    : opened_(std::move(opened)),
      monitor_(&monitor),
      sources_(firstSourceFolder()),
      partJob_(monitor),
      rangeJob_(monitor),
      matchJob_(monitor),
      filterJob_(monitor),
      explainJob_(monitor) {
  explain();
}

void CaptureDocument::explain() {
  findings_ = {};
  emit findingsChanged();
  if (!part()) return;
  std::optional<std::size_t> slow = step();
  if (stepsJudged() > 1) slow = steps()->slowestStep();
  if (slow && !steps()->isSlow(*slow)) slow.reset();
  explainJob_.start(
      "Looking for causes",
      [capture = capture(), whole = part(), part = report()->part, steps = slow ? steps() : std::nullopt,
       slow](const Watch& watch) {
        Findings found{std::make_shared<const Explanation>(explainPart(part, capture->platform, watch))};
        if (slow) found.slowStep = whyStepIsSlow(*whole, *steps, *slow, capture->platform, watch);
        if (!part->trace->stacks.empty()) {
          found.costs = costsByStack(*part);
          found.lines = flatBreakdownOf(*part->trace, found.costs, Grouping::Line);
        }
        // A fix is measured on repeats, so it is of no use for what happens in a run's set-up.
        const bool ofRepeat = capture->scenario && !part->processes.empty();
        for (const Finding& finding : found.explanation->findings) {
          found.fixes.push_back(
              ofRepeat ? fixFor(finding, *found.explanation, capture->platform,
                                parseScenario(*capture->scenario, "The capture's scenario").scenario)
                       : std::nullopt);
        }
        return found;
      },
      [this](Findings found) {
        findings_ = std::move(found);
        emit findingsChanged();
        if (item_) return;
        const auto& all = findings_.explanation->findings;
        const auto first = std::ranges::find_if(all, [&](const Finding& finding) {
          return part()->trace->sites.of(finding.stack).line != StackId::None;
        });
        if (first != all.end()) selectStack(first->stack);
        if (stack_ == StackId::None && !findings_.lines.empty()) selectStack(findings_.lines.front().stack);
      });
}

void CaptureDocument::goToWait(const Wait& wait) {
  selectItem(Item{SpanKind::Operation, wait.operation});
  emit waitRequested(wait);
}

void CaptureDocument::chooseRange(NameId name) {
  auto& all = opened_.choices.all;
  const auto& trace = part()->trace;
  PartChoice choice = rangeChoice(trace, std::string(rangeFamilyOf(trace->names[name])));
  const auto index =
      static_cast<std::size_t>(std::ranges::find(all, choice.ranges, &PartChoice::ranges) - all.begin());
  if (index == all.size()) all.push_back(std::move(choice));
  choosePart(index);
}

std::optional<std::size_t> CaptureDocument::step() const {
  if (!steps() || !range_) return std::nullopt;
  const auto found = std::ranges::lower_bound(steps()->all, range_->start, {}, &Interval::start);
  if (found == steps()->all.end() || *found != *range_) return std::nullopt;
  return static_cast<std::size_t>(found - steps()->all.begin());
}

std::size_t CaptureDocument::stepsJudged() const {
  return steps() && report()->part->window == steps()->steadyTime() ? steps()->spread.count : 1;
}

void CaptureDocument::goToStep(std::size_t step) {
  const Interval time = steps()->all.at(step);
  if (!part()->processes.empty() || time.clippedTo(part()->window) != time) {
    choosePart(0, time);
    return;
  }
  selectRange(time);
  emit timeRequested(time);
}

void CaptureDocument::choosePart(std::size_t index, std::optional<Interval> range) {
  emit partChosen(index);
  partJob_.start(
      "Collecting operations",
      [capture = capture(), choice = choices().all.at(index)](const Watch&) {
        return std::make_shared<const Report>(reportOn(*capture, choice.collect()));
      },
      [this, range](std::shared_ptr<const Report> report) {
        rangeJob_.abandon();
        matchJob_.abandon();
        opened_.report = std::move(report);
        range_.reset();
        rangeReport_.reset();
        item_.reset();
        stack_ = StackId::None;
        filter_ = {};
        emit partChanged();
        if (!searchText_.empty()) refilter();
        explain();
        emit itemChanged();
        emit reportChanged();
        selectRange(range);
        if (range) emit timeRequested(*range);
      });
}

void CaptureDocument::selectRange(std::optional<Interval> range) {
  range_ = range;
  emit rangeChanged();
  if (!range) {
    rangeJob_.abandon();
    if (!std::exchange(rangeReport_, nullptr)) return;
    explain();
    emit reportChanged();
    return;
  }
  rangeJob_.start(
      "Working out the selection",
      [capture = capture(), part = part(), time = *range](const Watch&) {
        return std::make_shared<const Report>(reportOn(*capture, sliceOf(*part, time, "Selection")));
      },
      [this](std::shared_ptr<const Report> report) {
        rangeReport_ = std::move(report);
        explain();
        emit reportChanged();
      });
}

void CaptureDocument::selectItem(std::optional<Item> item) {
  if (std::exchange(item_, item) == item) return;
  emit itemChanged();
  if (item) selectStack(part()->trace->stackOf(*item));
}

void CaptureDocument::selectStack(StackId stack) {
  if (stack != StackId::None && std::exchange(stack_, stack) != stack) emit stackChanged();
}

void CaptureDocument::showSource(StackId stack) {
  selectStack(stack);
  if (stack != StackId::None) emit sourceRequested();
}

void CaptureDocument::chooseSourceFolder(const fs::path& folder) {
  setFirstSourceFolder(folder);
  sources_ = SourceFinder(folder);
  emit sourcesChanged();
}

void CaptureDocument::setFirstSourceFolder(const fs::path& folder) {
  firstSourceFolder() = folder;
}

void CaptureDocument::goTo(Item item) {
  selectItem(item);
  emit revealRequested(item);
}

void CaptureDocument::search(const QString& text) {
  searchText_ = text.trimmed().toStdString();
  refilter();
}

void CaptureDocument::goToNextMatch(bool backwards) {
  matchJob_.start(
      "Searching",
      [part = part(), text = searchText_, from = item_, backwards](const Watch&) {
        return nextMatch(*part, NameFilter(part->trace->names, text), from, backwards);
      },
      [this](std::optional<Item> match) {
        if (match) goTo(*match);
      });
}

void CaptureDocument::refilter() {
  if (searchText_.empty()) {
    filterJob_.abandon();
    filter_ = {};
    emit filterChanged();
    emit matchesCounted(std::nullopt);
    return;
  }
  filterJob_.start(
      "Searching",
      [part = part(), text = searchText_](const Watch&) {
        const NameFilter filter(part->trace->names, text);
        return std::pair(filter, countMatches(*part, filter));
      },
      [this](const std::pair<NameFilter, std::uint64_t>& found) {
        filter_ = found.first;
        emit filterChanged();
        emit matchesCounted(found.second);
      });
}

}  // namespace overlapse::gui
