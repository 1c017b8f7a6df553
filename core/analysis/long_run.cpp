#include "core/analysis/long_run.h"

#include "core/base/sort_runs.h"
#include "core/explain/knowledge/activities.h"
#include "core/statistics/step_scan.h"

namespace overlapse {
namespace {

std::vector<Row> inOrderOfStart(const SpanTimes& times) {
  struct Start {
    Nanos time;
    Row row;
  };
  std::vector<Start> starts;
  starts.reserve(times.size());
  for (Row row = 0; row < times.size(); ++row) starts.push_back({times.start[row], row});
  sortRuns(starts, &Start::time);
  std::vector<Row> rows(starts.size());
  std::ranges::transform(starts, rows.begin(), &Start::row);
  return rows;
}

/// The slowest step among the `count` in a row that take longest. So many steps that are a little slow
/// outweigh one that is slower.
std::size_t worstStepOf(const Steps& steps, std::size_t count) {
  const std::span<const Interval> steady = steps.steady();
  count = std::min(count, steady.size());
  const auto lengthFrom = [&](std::size_t i) { return steady[i + count - 1].end - steady[i].start; };
  std::size_t first = 0;
  for (std::size_t i = 1; i + count <= steady.size(); ++i) {
    if (lengthFrom(i) > lengthFrom(first)) first = i;
  }
  const auto row = steady.subspan(first, count);
  return steps.warmUp + first +
         static_cast<std::size_t>(std::ranges::max_element(row, {}, &Interval::length) - row.begin());
}

Interval slowestStretchOf(const Steps& steps, std::size_t count, Interval run) {
  // With fewer before it, the slow step could pass for the stretch's warm-up.
  constexpr std::size_t kLeastReach = 5;
  const std::size_t worst = worstStepOf(steps, count);
  const std::size_t reach = std::max(count / 2, kLeastReach);
  return {worst > reach ? steps.all[worst - reach].start : run.start,
          worst + reach < steps.all.size() ? steps.all[worst + reach].end : run.end};
}

/// `ofSample` are the steps of `sample`, a stretch of the run.
LongRun readThrough(const Capture& capture, const Part& sample, const std::optional<Steps>& ofSample,
                    std::size_t ranks, const Watch& watch) {
  const LongCapture& file = *capture.onDisk;
  const Interval whole = file.extent();
  const std::unique_ptr<StepScan> scan = ofSample ? scanFor(*ofSample, sample) : nullptr;
  OverlapSweep sweep(*sample.trace);
  EventTally events(sample.trace->names);
  std::map<std::uint32_t, std::uint64_t> migrations;
  std::optional<Nanos> latest;
  Interval pause = {sample.window.start, sample.window.start};
  const auto add = [&](const Records& batch) {
    const std::vector<Row> rows = inOrderOfStart(batch.operations);
    for (const Row row : rows) {
      const Interval time = batch.operations.time(row);
      sweep.add(batch.operations.info[row], time);
      if (latest && time.start - *latest > pause.length()) pause = {*latest, time.start};
      latest = time.start;
    }
    for (Row row = 0; row < batch.calls.size(); ++row) {
      events.add(batch.calls.info[row].name, batch.calls.time(row).length());
    }
    for (const Migration& migration : batch.migrations.info) ++migrations[number(migration.device)];
    if (scan) scan->add(batch, rows);
  };
  file.forEachBatch(events.isNeeded() || (scan && scan->needsHost()), add, watch);

  LongRun run{
      reportOn(capture,
               Part{.trace = sample.trace, .label = "Whole run", .window = whole, .origin = whole.start}),
      scan ? scan->finish() : std::nullopt};
  run.report.devices = sweep.devices();
  for (DeviceStats& device : run.report.devices) device.migrations = migrations[device.id];
  run.report.events = events.summary();
  run.slowest = file.stretchAround(pause.start).joinedWith(file.stretchAround(pause.end));
  if (!run.steps) return run;
  run.slowest = slowestStretchOf(*run.steps, ofSample->all.size(), whole);
  constexpr double kMostRecords = 20'000'000;
  if (file.recordsIn(run.slowest) * static_cast<double>(ranks) > kMostRecords) {
    run.slowest = file.stretchAround(run.steps->all[worstStepOf(*run.steps, ofSample->all.size())].start);
  }
  return run;
}

}  // namespace

LongRun longRunOf(const Capture& capture, const Watch& watch, std::size_t ranks) {
  const Part middle = judgedPart(capture).value();
  const std::optional<Steps> steps =
      findSteps(capture, middle, explain::preparingStacksOf(middle.trace->stacks));
  LongRun run = readThrough(capture, middle, steps, ranks, watch);
  if (steps) return run;
  // The middle can lie outside the loop. The steps around the pause would then pass for all there are.
  const Part paused = wholePart(capture.onDisk->read(run.slowest, watch), "");
  if (const auto around = findSteps(capture, paused, explain::preparingStacksOf(paused.trace->stacks))) {
    run = readThrough(capture, paused, around, ranks, watch);
  }
  return run;
}

}  // namespace overlapse
