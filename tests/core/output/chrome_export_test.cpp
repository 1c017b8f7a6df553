#include "core/output/chrome_export.h"

#include "core/import/open.h"
#include "core/storage/json.h"
#include "tests/support/environment.h"
#include "tests/support/properties.h"

namespace overlapse::test {
namespace {

TEST(ChromeExport, KeepsDomainsAndTheCopiesOfABatch) {
  const TemporaryFolder folder;
  TraceBuilder builder;
  Records& records =
      builder.range("reduce", 0, 50).call("cudaMemcpyBatchAsync", 1, 5).copy(1, 10, 20).records();
  records.shapes[ShapeId{0}].copies = 32;
  records.ranges.info[0].domain = records.names.intern("a \"library\"");
  const Capture capture = builder.capture();
  exportChromeTrace(capture, reportOn(capture, judgedPart(capture)), folder.path() / "trace.json");
  const auto trace = openCapture(folder.path() / "trace.json").runs.at(0).trace;
  EXPECT_EQ(trace->shapeOf(0).copies, 32);
  EXPECT_EQ(trace->names[trace->ranges.info.at(0).domain], "a \"library\"");
}

TEST(ChromeExport, KeepsEveryRangeAndNestsTheSlicesOfEachTrack) {
  const TemporaryFolder folder;
  checkProperty([&] {
    TraceBuilder builder;
    builder.kernel(1, 0, 200);
    const std::int64_t ranges = anyOf(1, 12);
    for (std::int64_t i = 0; i < ranges; ++i) {
      const std::int64_t start = anyOf(0, 100);
      builder.range("range", start, start + anyOf(1, 60)).call("cudaMalloc", 10 * i, (10 * i) + anyOf(1, 9));
    }
    const Capture capture = builder.capture();
    exportChromeTrace(capture, reportOn(capture, judgedPart(capture)), folder.path() / "trace.json");

    std::map<std::string, std::vector<Interval>> tracks;
    std::int64_t kept = 0;
    const Json trace = parseJson(contentsOf(folder.path() / "trace.json"));
    for (const Json& event : trace.at("traceEvents")) {
      if (event.at("ph") != "X") continue;
      const auto time = [&](const char* key) {
        return Nanos(std::llround(event.at(key).get<double>() * 1000));
      };
      tracks[event.at("pid").dump() + "/" + event.at("tid").dump()].push_back(
          {time("ts"), time("ts") + time("dur")});
      kept += event.at("name") == "range" ? 1 : 0;
    }
    RC_ASSERT(kept == ranges);
    for (const auto& [name, slices] : tracks) {
      for (const Interval& a : slices) {
        const auto crosses = [&](Interval b) {
          return a.start < b.start && b.start < a.end && a.end < b.end;
        };
        RC_ASSERT(std::ranges::none_of(slices, crosses));
      }
    }
  });
}

}  // namespace
}  // namespace overlapse::test
