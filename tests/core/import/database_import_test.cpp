#include "tests/core/import/import_test.h"
#include "tests/core/import/nsys_sample.h"

namespace overlapse::test {
namespace {

// Its times are beyond 2^53.
constexpr const char* kNvprof = R"(
  CREATE TABLE StringTable(_id_, value);
  INSERT INTO StringTable VALUES (1, '_Z4stepPfi'), (2, 'epoch');
  CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL(start, [end], deviceId, contextId, streamId, correlationId, name);
  INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES (1700000000000000101, 1700000000000000202, 0, 1, 7, 1, 1),
    (1700000000000000199, 1700000000000000300, 0, 1, 14, 2, 1), (0, 0, 0, 1, 14, 3, 1);
  CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, [end], deviceId, contextId, streamId, bytes, copyKind, srcKind, dstKind);
  INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (1700000000000000400, 1700000000000000500, 0, 1, 7, 64, 2, 3, 1);
  CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, [end], processId, threadId, cbid, correlationId);
  INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1700000000000000010, 1700000000000000020, 9, -5, 211, 1);
  CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER(id, flags, timestamp, objectId, name);
  INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES (1, 4, 1700000000000000030, NULL, 0), (1, 2, 1700000000000000005, x'09000000fbffffff', 2))";

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t bit = 0; bit < bytes.size() * 8; bit += 6) {
    const auto byte = [&](std::size_t i) {
      return i < bytes.size() ? unsigned{static_cast<std::uint8_t>(bytes[i])} : 0U;
    };
    text += kDigits[(((byte(bit / 8) << 8U) | byte((bit / 8) + 1)) >> (10 - (bit % 8))) & 63U];
  }
  return text + std::string((4 - (text.size() % 4)) % 4, '=');
}

TEST_F(Import, NvprofKeepsEveryNanosecondAndNamesItsCalls) {
  const Capture capture = open(database(kNvprof));
  const Trace& trace = traceOf(capture);
  EXPECT_EQ(statsOf(capture).at(0).kernelOverlap, Nanos(3));
  EXPECT_EQ(trace.dropped, 1);
  EXPECT_EQ(trace.names[trace.shapeOf(0).name], "step(float*, int)");
  EXPECT_EQ(trace.shapeOf(1).destination, MemoryKind::Pageable);
  EXPECT_EQ(trace.names[trace.calls.info.at(0).name], "cudaLaunchKernel");
  EXPECT_EQ(trace.threads.size(), 1);
  EXPECT_EQ(statsOf(capture, "epoch").at(0).kernels, 1);
}

TEST_F(Import, AVisualProfilerSessionIsItsPiecesJoined) {
  const std::string bytes = database(kNvprof);
  const auto piece = [&](std::size_t from, std::size_t count) {
    return "<split>" + base64(gzipped(bytes.substr(from, count))) + "\n</split>";
  };
  const std::string xml = R"(<?xml version="1.0"?><session><executable file="C:\a.exe"/><timelinepdm><pdm>)" +
                          piece(0, 1000) + piece(1000, bytes.size()) + "</pdm></timelinepdm></session>";
  EXPECT_EQ(statsOf(open(xml)), statsOf(open(bytes)));
  EXPECT_EQ(open(xml).platform.os, Os::Windows);
  EXPECT_THAT(opening(xml.substr(0, 200)), refuses("cut off"));
  expectNoCrash(xml);
}

TEST_F(Import, DatabasesWithoutGpuWorkOrOfOthersAreRefused) {
  EXPECT_THAT(opening(database("CREATE TABLE StringIds(id, value)")),
              refuses("Nsight Systems", "no GPU work"));
  EXPECT_THAT(opening(database("CREATE TABLE places(url)")), refuses("neither Nsight Systems nor nvprof"));
  EXPECT_THAT(opening(database(kNsys).substr(0, 3000)), refuses("cut off"));
  const std::string endless =
      "CREATE TABLE StringIds(id, value); CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS WITH RECURSIVE n(start) "
      "AS (SELECT 1 UNION ALL SELECT start + 1 FROM n) SELECT * FROM n";
  EXPECT_THAT(opening(database(endless)), refuses("no GPU work"));
}

TEST_F(Import, DamagedDatabasesNeverCrash) {
  expectNoCrash(database(kNsys));
  expectNoCrash(database(kNvprof));
}

TEST_F(Import, ADatabaseIsOnlyReadWhateverItsName) {
  const fs::path odd = path("in") / (kOnWindows ? "a #1 é😀%20.db" : "a?mode=rw #1 é%20.db");
  fs::create_directory(path("in"));
  replaceFile(odd, database(kNsys));
  const auto written = fs::last_write_time(odd);
  EXPECT_EQ(statsOf(openCapture(odd)).size(), 2);
  EXPECT_EQ(fs::last_write_time(odd), written);
  EXPECT_EQ(std::distance(fs::directory_iterator(path("in")), {}), 1);
}

}  // namespace
}  // namespace overlapse::test
