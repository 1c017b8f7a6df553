#include "core/storage/capture_file.h"
#include "tests/core/import/import_test.h"

namespace overlapse::test {
namespace {

using testing::ElementsAre;

// Process 5 has the global id 83886080, and its thread 6 has 83886086. Process 7 reuses its correlation ids.
constexpr const char* kNsys = R"(
  CREATE TABLE StringIds(id, value);
  INSERT INTO StringIds VALUES (1, 'void ns::step<(int)4>(float *)'), (2, 'cudaLaunchKernel_v7000'), (3, 'cudaStreamWaitEvent_v3020'),
    (4, 'epoch'), (5, '/home/someone/secret'), (6, 'cudaEventRecord_v3020');
  CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(demangledName, [end], start, globalPid, deviceId, contextId, streamId, correlationId, gridX, blockX);
  INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1, 300, 100, 83886080, 0, 1, 13, 10, 8, 64), (1, 450, 250, 83886080, 0, 1, 14, 13, 8, 64),
    (1, 900, 800, 117440512, 1, 1, 7, 10, 1, 1);
  CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, [end], globalPid, deviceId, contextId, streamId, bytes, copyKind, srcKind, dstKind);
  INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (400, 500, 83886080, 0, 1, 13, 4096, 1, 0, 2), (120, 130, 83886080, 0, 0, 0, 65536, 11, 4, 4);
  CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, [end], globalTid, nameId, correlationId);
  INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (-20, 5, 83886086, 2, 10), (6, 7, 83886086, 6, 11), (8, 9, 83886086, 3, 12), (40, 50, 83886086, 2, 13),
    (20, 30, 117440519, 2, 10);
  CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT(globalPid, deviceId, contextId, streamId, correlationId, eventId);
  INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (83886080, 0, 1, 13, 11, 1);
  CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION(globalPid, deviceId, contextId, streamId, correlationId, eventId, syncType);
  INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (83886080, 0, 1, 14, 12, 1, 4);
  CREATE TABLE NVTX_EVENTS(start, [end], globalTid, eventType, text, textId);
  INSERT INTO NVTX_EVENTS VALUES (10, 60, 83886086, 59, NULL, 4), (10, NULL, 83886086, 59, 'never closed', NULL);
  CREATE TABLE TARGET_INFO_CUDA_STREAM(processId, contextId, streamId, flag, priority);
  INSERT INTO TARGET_INFO_CUDA_STREAM VALUES (5, 1, 13, 2, -1), (7, 1, 7, 3, 0);
  CREATE TABLE TARGET_INFO_GPU(id, name, smCount);
  INSERT INTO TARGET_INFO_GPU VALUES (3, 'Second', 20), (4, 'First', 10), (5, 'Unused', 30);
  CREATE TABLE TARGET_INFO_CUDA_DEVICE(gpuId, cudaId);
  INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (4, 0), (3, 1);
  CREATE TABLE TARGET_INFO_SYSTEM_ENV(name, value);
  INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('SoftwarePlatform', 'L4X'), ('SoftwareReleaseVersion', '5.15-microsoft-standard'), ('NvDriverVersion', '5156501');
  CREATE TABLE META_DATA_CAPTURE(name, value);
  INSERT INTO META_DATA_CAPTURE VALUES ('P:ENVIRONMENT_VARIABLE', 'CUDA_LAUNCH_BLOCKING="1"'), ('P:ENVIRONMENT_VARIABLE', 'USER=someone'))";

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

TEST_F(Import, NsightGivesOperationsByDeviceAndKeepsMigrationsApart) {
  const Capture capture = open(database(kNsys));
  EXPECT_THAT(statsOf(capture), ElementsAre(DeviceStats{0, 2, 1, 0, Nanos(400), Nanos(400), Nanos(350),
                                                        Nanos(100), Nanos(50), Nanos(50), 1},
                                            DeviceStats{1, 1, 0, 0, Nanos(100), Nanos(100), Nanos(100)}));
  const Trace& trace = traceOf(capture);
  EXPECT_EQ(trace.shownName(trace.shapeOf(0).name), "step<4>");
  EXPECT_EQ(trace.names[trace.shapeOf(1).name], "Memcpy HtoD (pageable)");
  EXPECT_EQ(trace.streamOf(0).kind, StreamKind::NonBlocking);
  EXPECT_EQ(trace.streamOf(3).kind, StreamKind::Default);
}

TEST_F(Import, NsightJoinsCallsRangesAndWaitsWithinTheirProcess) {
  const Capture capture = open(database(kNsys));
  const Trace& trace = traceOf(capture);
  EXPECT_EQ(trace.operations.start[0] - trace.issuedAt(0), Nanos(120));
  EXPECT_EQ(trace.operations.start[3] - trace.issuedAt(3), Nanos(780));
  EXPECT_THAT(statsOf(capture, "epoch"), ElementsAre(testing::Field(&DeviceStats::kernels, 1)));
  EXPECT_EQ(trace.ranges.size(), 1);
  EXPECT_EQ(trace.syncs.at(1).kind, SyncKind::StreamWaitEvent);
  EXPECT_EQ(trace.syncs.at(1).recording, 11);
}

TEST_F(Import, NsightsPlatformIsKeptAndNothingPersonal) {
  const Capture capture = open(database(kNsys));
  EXPECT_EQ(platformLabel(capture.platform), "First · Second · WSL2 · driver 515.65.01");
  EXPECT_THAT(capture.platform.variables, ElementsAre(testing::Pair("CUDA_LAUNCH_BLOCKING", "1")));
  EXPECT_THAT(namesOf(capture), testing::Each(testing::Not(testing::HasSubstr("someone"))));
}

TEST_F(Import, AnImportSavesAsACaptureWithNothingLost) {
  const Capture imported = open(database(kNsys));
  saveCapture(imported, path("saved"));
  const Capture saved = openCapture(path("saved"));
  EXPECT_EQ(statsOf(saved), statsOf(imported));
  EXPECT_EQ(saved.platform, imported.platform);
  EXPECT_EQ(saved.source, "Nsight Systems");
  EXPECT_EQ(traceOf(saved).migrations.info, traceOf(imported).migrations.info);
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
