#include "app/gui/capture/capture_document.h"

#include "core/scenario/scenario_file.h"

namespace overlapse::gui {

OpenedPoint::OpenedPoint(Capture loaded)
    : capture(std::make_shared<const Capture>(std::move(loaded))),
      choices(partChoicesOf(*capture)),
      report(std::make_shared<const Report>(reportOn(*capture, judgedPart(*capture)))) {}

CaptureDocument::CaptureDocument(OpenedPoint opened, JobMonitor& monitor)
    : opened_(std::move(opened)),
      monitor_(&monitor),
      partJob_(monitor),
      rangeJob_(monitor),
      matchJob_(monitor),
      explainJob_(monitor) {
  explain();
}

void CaptureDocument::explain() {
  findings_ = {};
  emit findingsChanged();
  if (!part()) return;
  explainJob_.start(
      "Looking for causes",
      [capture = capture(), part = part()](const Watch& watch) {
        Findings found{std::make_shared<const Explanation>(explainPart(part, capture->platform, watch))};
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
      });
}

void CaptureDocument::goToWait(const Wait& wait) {
  selectItem(Item{SpanKind::Operation, wait.operation});
  emit waitRequested(wait);
}

void CaptureDocument::chooseRange(NameId name) {
  auto& all = opened_.choices.all;
  const auto& trace = part()->trace;
  PartChoice choice = rangeChoice(trace, trace->names[name]);
  const auto index =
      static_cast<std::size_t>(std::ranges::find(all, choice.ranges, &PartChoice::ranges) - all.begin());
  if (index == all.size()) all.push_back(std::move(choice));
  choosePart(index);
}

void CaptureDocument::choosePart(std::size_t index) {
  emit partChosen(index);
  partJob_.start(
      "Collecting operations",
      [capture = capture(), choice = choices().all.at(index)](const Watch&) {
        return std::make_shared<const Report>(reportOn(*capture, choice.collect()));
      },
      [this](std::shared_ptr<const Report> report) {
        rangeJob_.abandon();
        matchJob_.abandon();
        opened_.report = std::move(report);
        range_.reset();
        rangeReport_.reset();
        item_.reset();
        refilter();
        emit partChanged();
        explain();
        emit itemChanged();
        emit reportChanged();
      });
}

void CaptureDocument::selectRange(std::optional<Interval> range) {
  range_ = range;
  emit rangeChanged();
  if (!range) {
    rangeJob_.abandon();
    if (std::exchange(rangeReport_, nullptr)) emit reportChanged();
    return;
  }
  rangeJob_.start(
      "Working out the selection",
      [capture = capture(), part = part(), time = *range](const Watch&) {
        return std::make_shared<const Report>(reportOn(*capture, sliceOf(*part, time, "Selection")));
      },
      [this](std::shared_ptr<const Report> report) {
        rangeReport_ = std::move(report);
        emit reportChanged();
      });
}

void CaptureDocument::selectItem(std::optional<Item> item) {
  if (std::exchange(item_, item) != item) emit itemChanged();
}

void CaptureDocument::goTo(Item item) {
  selectItem(item);
  emit revealRequested(item);
}

void CaptureDocument::search(const QString& text) {
  searchText_ = text.trimmed().toStdString();
  refilter();
  emit filterChanged();
}

void CaptureDocument::goToNextMatch(bool backwards) {
  matchJob_.start(
      "Searching",
      [part = part(), filter = filter_, from = item_, backwards](const Watch&) {
        return nextMatch(*part, filter, from, backwards);
      },
      [this](std::optional<Item> match) {
        if (match) goTo(*match);
      });
}

void CaptureDocument::refilter() {
  filter_ = NameFilter(part()->trace->names, searchText_);
}

}  // namespace overlapse::gui
