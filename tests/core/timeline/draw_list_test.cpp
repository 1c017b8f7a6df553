#include "core/timeline/draw_list.h"

#include <gmock/gmock.h>

#include "core/output/html/svg.h"
#include "core/timeline/picking.h"
#include "tests/support/properties.h"

namespace overlapse::test {
namespace {

constexpr double kTall = 1e6;

Scene sceneOf(const TraceBuilder& builder, Interval time, double width) {
  const auto part = std::make_shared<const Part>(wholePart(builder.build(), ""));
  const Palette& palette = paletteOf(Theme::Light);
  return {part, palette, Colouring(*part->trace, palette), layoutOf(*part, {}), {time, 0, width}};
}

Scene anyScene() {
  const std::int64_t from = anyOf(0, kRandomTime - 1);
  return sceneOf(builderOf(anyOperations()), TraceBuilder::at(from, anyOf(from + 1, kRandomTime)),
                 static_cast<double>(anyOf(1, 300)));
}

TEST(Svg, HasTheRowsTheRulerAndTheLabelsOfTheWindowsPainter) {
  TraceBuilder builder;
  builder.range("forward", 0, 400'000)
      .call("cudaLaunchKernel", 0, 300'000)
      .kernel(7, 300'000, 1'000'000, "a<b>");
  const std::string svg = timelineSvg(sceneOf(builder, kAt(0, 1'000'000), 1000));
  for (const char* text : {">Stream 7<", ">forward<", ">cudaLaunchKernel<", ">a&#60;b&#62;<", "s</text>"}) {
    EXPECT_THAT(svg, testing::HasSubstr(text));
  }
}

TEST(Load, EqualsBruteForceInEveryColumn) {
  checkProperty([] {
    const Scene scene = anyScene();
    const Trace& trace = scene.trace();
    const auto edges = scene.viewport.columnEdges(static_cast<std::size_t>(scene.viewport.width));
    const Load load = loadOf(trace, trace.operationLanes.lanes, edges);
    for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
      const Interval column{edges[i], edges[i + 1]};
      std::array<Nanos, 2> busy{};
      for (Row row = 0; row < trace.operations.size(); ++row) {
        busy.at(trace.shapeOf(row).kind == OperationKind::Kernel ? 0 : 1) +=
            trace.operations.time(row).clippedTo(column).length();
      }
      RC_ASSERT(std::abs(load.kernels[i] - ratio(busy[0], column.length())) < 1e-4);
      RC_ASSERT(std::abs(load.all[i] - ratio(busy[0] + busy[1], column.length())) < 1e-4);
    }
  });
}

TEST(DrawList, ShowsEveryOperationInViewAndNothingElse) {
  checkProperty([] {
    const Scene scene = anyScene();
    const auto edges = scene.viewport.columnEdges(static_cast<std::size_t>(scene.viewport.width));
    const DrawList list = drawListOf(scene, 0, kTall, 1);
    for (const auto& strip : list.strips) {
      std::vector<bool> expected(edges.size() - 1);
      for (Row row = strip.band->lane.first; row < strip.band->lane.last; ++row) {
        const Interval time = scene.trace().operations.time(row);
        const auto boxes =
            std::ranges::count(strip.boxes, Item{SpanKind::Operation, row}, &DrawList::Box::item);
        RC_ASSERT(boxes <= (scene.viewport.time.touches(time) ? 1 : 0));
        for (std::size_t i = 0; boxes == 0 && i < expected.size(); ++i) {
          expected[i] = expected[i] || Interval{edges[i], edges[i + 1]}.touches(time);
        }
      }
      std::vector<bool> painted(expected.size());
      for (std::size_t i = 0; i < strip.columns.size(); ++i) painted[i] = strip.columns[i] != Colour::None;
      RC_ASSERT(painted == expected);
    }
    RC_ASSERT(list.strips.size() == scene.trace().operationLanes.lanes.size());
  });
}

TEST(DrawList, ConcurrencyAddsUpAllLanesEvenThoseOutOfSight) {
  TraceBuilder builder;
  for (std::uint32_t stream = 0; stream < 40; ++stream) {
    builder.kernel(stream, std::int64_t{stream} * 10, 400);
  }
  const Scene scene = sceneOf(builder, TraceBuilder::at(0, 400), 40);
  const DrawList list = drawListOf(scene, scene.layout.height() - 100, kTall, 1);
  EXPECT_LT(list.strips.size(), 4);
  for (std::size_t column = 0; column < 40; ++column) {
    EXPECT_FLOAT_EQ(list.concurrency.at(0).load.kernels.at(column), static_cast<float>(column + 1));
  }
}

TEST(DrawList, ItsSizeDoesNotGrowWithTheRecords) {
  TraceBuilder builder;
  for (std::int64_t i = 0; i < 50'000; ++i) builder.kernel(1, i * 10, (i * 10) + (i < 25'000 ? 10 : 1));
  const Scene scene = sceneOf(builder, TraceBuilder::at(0, 500'000), 100);
  const auto strip = drawListOf(scene, 0, kTall, 2).strips.at(0);
  EXPECT_TRUE(strip.boxes.empty());
  ASSERT_EQ(strip.columns.size(), 200);
  EXPECT_EQ(number(strip.columns.front()) >> 24U, 255);
  EXPECT_EQ(number(strip.columns.back()) >> 24U, 75);
}

TEST(DrawList, JoinsAWaitToItsRecordWithAnArrow) {
  TraceBuilder builder;
  builder.call("launch", 0, 1)
      .kernel(1, 10, 400)
      .call("record", 2, 3)
      .sync(SyncKind::EventRecord, 1, 1)
      .call("record", 3, 4)
      .sync(SyncKind::EventRecord, 1, 2);
  builder.call("wait", 100, 101)
      .sync(SyncKind::StreamWaitEvent, 2, 1)
      .call("launch", 102, 103)
      .kernel(2, 400, 1000);
  const Scene scene = sceneOf(builder, TraceBuilder::at(0, 1000), 1000);
  const DrawList list = drawListOf(scene, 0, kTall, 1);
  ASSERT_EQ(list.arrows.size(), 1);
  EXPECT_EQ(list.arrows[0].toX, 400);
  EXPECT_LT(list.arrows[0].fromY, list.arrows[0].toY);
  EXPECT_EQ(list.strips.at(2).marks.at(0).count, 2);
  EXPECT_EQ(list.strips.at(4).holds.at(0).left, 100);
}

TEST(DrawList, CountsAPileOfEventsAndMergesACrowd) {
  TraceBuilder builder;
  builder.call("launch", 0, 1).kernel(1, 10, 90'000);
  for (std::int64_t i = 1; i <= 10'000; ++i) {
    builder.call("record", i * 8, (i * 8) + 1)
        .sync(SyncKind::EventRecord, i % 2 == 0 ? 1 : 2, static_cast<std::uint64_t>(i));
  }
  const Scene scene = sceneOf(builder, TraceBuilder::at(0, 100'000), 1000);
  const DrawList list = drawListOf(scene, 0, kTall, 1);
  ASSERT_EQ(list.strips.at(2).marks.size(), 1);
  EXPECT_EQ(list.strips[2].marks[0].count, 5000);
  EXPECT_TRUE(list.strips.at(3).marks.empty());
  EXPECT_FALSE(list.strips[3].columns.empty());
}

TEST(Layout, GroupsStreamsByDeviceAndKeepsBandsApart) {
  TraceBuilder builder;
  builder.onDevice(1)
      .kernel(9, 0, 9)
      .onDevice(0)
      .call("launch", 0, 1)
      .kernel(5, 0, 9)
      .kernel(2, 0, 9)
      .kernel(2, 3, 12);
  for (const double height : {40.0, 300.0, 4000.0}) {
    const Layout layout = fitted(sceneOf(builder, {}, 1).layout, height, 0);
    std::vector<std::string> labels;
    double bottom = 0;
    for (const LayoutRow& row : layout.rows) {
      labels.push_back(row.label);
      for (const Band& band : row.bands) EXPECT_GE(band.top, std::exchange(bottom, band.top + band.height));
    }
    EXPECT_THAT(labels, testing::ElementsAre("Thread 1", "GPU 0", "Stream 2", "Stream 5", "Concurrency",
                                             "GPU 1", "Stream 9", "Concurrency"));
    EXPECT_LE(layout.height(), height + 0.01);
  }
}

TEST(Picking, ReachesWhatIsThinnerThanAPixelAndSnapsToEdges) {
  const Scene scene = sceneOf(TraceBuilder().kernel(1, 0, 30'007).kernel(1, 50'000, 50'001),
                              TraceBuilder::at(0, 100'000), 1000);
  const double y = scene.layout.bandOf({SpanKind::Operation, 0})->middle();
  EXPECT_EQ(itemAt(scene, 100, y), (Item{SpanKind::Operation, 0}));
  EXPECT_EQ(itemAt(scene, 497, y), (Item{SpanKind::Operation, 1}));
  EXPECT_EQ(itemAt(scene, 400, y), std::nullopt);
  EXPECT_EQ(snappedTime(scene, 303, y), TraceBuilder::kEpoch + Nanos(30'007));
  EXPECT_EQ(neighbourOf(scene, {SpanKind::Operation, 1}, false), std::nullopt);
}

TEST(Palette, OurKernelsAndTransfersAllDiffer) {
  std::set<Colour> colours{colourOf({.kind = OperationKind::Memset}, "")};
  for (const auto* name : {"square", "cube", "add", "spin", "memory", "shared", "registers", "empty"}) {
    colours.insert(colourOf({}, name));
  }
  for (const auto direction :
       {CopyDirection::HostToDevice, CopyDirection::DeviceToHost, CopyDirection::DeviceToDevice}) {
    colours.insert(colourOf({.kind = OperationKind::Copy, .direction = direction}, ""));
  }
  colours.insert(colourOf(
      {.kind = OperationKind::Copy, .direction = CopyDirection::HostToDevice, .source = MemoryKind::Pageable},
      ""));
  EXPECT_EQ(colours.size(), 13);
}

}  // namespace
}  // namespace overlapse::test
