#include <set>

#include <fmt/core.h>

#include "core/import/json_slices.h"
#include "core/output/chrome_export.h"
#include "core/output/csv_export.h"
#include "core/storage/capture_file.h"
#include "tests/core/import/import_test.h"

namespace overlapse::test {
namespace {

using testing::ElementsAre;

constexpr const char* kKineto =
    R"json({"deviceProperties": [{"id": 3, "name": "A GPU", "numSms": 80}], "traceEvents": [
  {"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#1", "pid": 1, "tid": 2, "ts": 1700000000000000, "dur": 5},
  {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 1, "tid": 2, "ts": 1700000000000001, "dur": 1, "args": {"correlation": 4}},
  {"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 0, "ts": 1700000000000010.001, "dur": 2.002,
   "args": {"device": 3, "stream": 7, "correlation": 4, "grid": [2, 3, 4], "block": [32, 1, 1]}},
  {"ph": "X", "cat": "Kernel", "name": "ncclDevKernel_AllReduce(x)", "ts": 1700000000000012, "dur": 1, "args": {"device": 3, "stream": 20}},
  {"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy DtoH (Device -> Pageable)", "ts": 1700000000000020, "dur": 0, "args": {"device": 3, "stream": 7, "bytes": 4}},
  {"ph": "X", "cat": "gpu_user_annotation", "name": "no work", "ts": 1700000000000010, "dur": 90, "args": {"device": 3, "stream": 7}},
  {"ph": "X", "cat": "cuda_sync", "name": "Stream Sync", "ts": 1700000000000010, "dur": 90, "args": {"device": 3, "stream": 7}}]})json";

constexpr const char* kNvprofCsv = R"csv(it said "hello
==31== Profiling result:
"Start","Duration","Grid X","Size","SrcMemType","Device","Context","Stream","Name"
ms,us,,KB,,,,,
1.500000,250.000000,,2.000000,"Pinned","A GPU (1)","1","13","[CUDA memcpy HtoD]"
1.600000,500.500000,4,,,"A GPU (1)","1","14","sum(long*, int) [12]"
)csv";

constexpr const char* kNsysCsv =
    R"csv(Start (ns),Duration (ns),CorrId,GrdX,Bytes (MB),SrcMemKd,Device,Ctx,Strm,Name
1500000,250000,11,None,0.002,Pinned,A GPU (1),1,13,[CUDA memcpy Host-to-Device]
1600000,500500,12,4,None,None,A GPU (1),1,14,"sum(long*, int)"
)csv";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

TEST_F(Import, PyTorchsFractionsOfAMicrosecondAreExact) {
  const Capture capture = open(kKineto);
  EXPECT_THAT(
      statsOf(capture),
      ElementsAre(DeviceStats{
          3, 2, 1, 0, Nanos(9999), Nanos(2999), Nanos(2999), {}, Nanos(3), {}, 0, Nanos(1000), Nanos(3)}));
  EXPECT_EQ(statsOf(capture, "ProfilerStep#1").at(0).kernels, 1);
  EXPECT_EQ(traceOf(capture).shapeOf(0).grid, (Dim3{2, 3, 4}));
  EXPECT_EQ(traceOf(capture).shapeOf(1).destination, MemoryKind::Pageable);
  EXPECT_EQ(capture.platform.gpus.at(0).smCount, 80);
  EXPECT_EQ(statsOf(open(gzipped(std::string("\xef\xbb\xbf") + kKineto))), statsOf(capture));
}

TEST(JsonSlices, OnlyEventsAreCutOutWhereverThePiecesEnd) {
  const std::string text =
      R"({"a": [1, 2], "b": {"traceEvents": [3, 4]}, "traceEvents" : [{"n": "\"],["},[5, 6],{}], "c": [7, 8]})";
  for (std::size_t length = 1; length <= text.size(); ++length) {
    std::string_view rest = text;
    const auto next = [&] {
      const std::string_view piece = rest.substr(0, length);
      rest.remove_prefix(piece.size());
      return piece;
    };
    std::vector<std::string> slices;
    EXPECT_EQ(import::sliceEvents(
                  next, [&](std::string slice) { slices.push_back(std::move(slice)); }, 0),
              R"({"a": [1, 2], "b": {"traceEvents": [3, 4]}, "traceEvents" : [{}], "c": [7, 8]})");
    EXPECT_THAT(slices, ElementsAre(R"([{"n": "\"],["}])", "[[5, 6]]"));
  }
}

TEST_F(Import, ATraceOfManySlicesIsTheSameAndShowsProgress) {
  const std::string spread = replaced(kKineto, "},\n", "}" + std::string(kMiB, ' ') + ",\n");
  const Capture whole = open(kKineto);
  for (const std::string& bytes :
       {spread, gzipped(spread), spread.substr(0, spread.size() - 1).substr(spread.find("[\n"))}) {
    replaceFile(path(), bytes);
    std::set<double> progress;
    const Capture sliced =
        openCapture(path(), {{}, [&](double fraction, std::string_view) { progress.insert(fraction); }});
    EXPECT_EQ(statsOf(sliced), statsOf(whole));
    EXPECT_EQ(statsOf(sliced, "ProfilerStep#1"), statsOf(whole, "ProfilerStep#1"));
    EXPECT_EQ(namesOf(sliced), namesOf(whole));
    EXPECT_GE(progress.size(), 6);
  }
  EXPECT_THAT(opening(spread.substr(0, spread.size() - 9)), refuses("cut off", "line 9"));
}

TEST_F(Import, ARangeHasOnlyWhatItsOwnProcessIssuedInIt) {
  const auto event = [](const char* category, const char* name, int pid, int start, int correlation,
                        int device = 0) {
    return fmt::format(
        R"({{"ph":"X","cat":"{}","name":"{}","pid":{},"ts":{},"dur":5,"args":{{"correlation":{},"device":{}}}}},)",
        category, name, pid, start, correlation, device);
  };
  const Capture capture = open(
      "[" + event("kernel", "issued before recording", 0, 11, 1) + event("kernel", "without times", 0, 0, 2) +
      event("kernel", "a", 0, 20, 2) + event("kernel", "b", 1, 50, 2, 1) +
      event("user_annotation", "first", 7, 10, 0) + event("cuda_runtime", "cudaLaunchKernel", 7, 12, 2) +
      event("cuda_runtime", "cudaFree", 8, 12, 1000) + event("user_annotation", "second", 8, 40, 0) +
      event("cuda_runtime", "cudaLaunchKernel", 8, 42, 2) + "{}]");
  EXPECT_THAT(statsOf(capture, "first"),
              ElementsAre(DeviceStats{0, 1, 0, 0, Nanos(5000), Nanos(5000), Nanos(5000)}));
  EXPECT_EQ(statsOf(capture, "second").at(0).id, 1);
  EXPECT_EQ(summariseNames(*judgedPart(capture, "first")).size(), 2);
  EXPECT_EQ(traceOf(capture).dropped, 1);
}

TEST_F(Import, WarningsAreKept) {
  Capture capture = open(std::string(kNvprofCsv) + "==31== Warning: 5 records have invalid timestamps\n");
  capture.complete = false;
  exportChromeTrace(capture, reportOn(capture, judgedPart(capture)), path("chrome"));
  EXPECT_FALSE(openCapture(path("chrome")).complete);
  EXPECT_THAT(openCapture(path("chrome")).notes,
              ElementsAre(Note{Severity::Warning, "nvprof said: 5 records have invalid timestamps"}));
}

TEST_F(Import, BadJsonIsRefusedWithItsPlace) {
  EXPECT_THAT(opening(replaced(kKineto, "gemm", R"(C:\Python\x.py)")), refuses("line 4", "backslash"));
  EXPECT_THAT(opening(std::string(kKineto).substr(0, 400)), refuses("cut off", "line 4"));
  EXPECT_THAT(opening(gzipped(kKineto).substr(0, 100)), refuses("cut off"));
  EXPECT_THAT(opening(R"({"a":)" + std::string(100'000, '[')), refuses("nests deeper than 100"));
  EXPECT_THAT(opening(R"({"name": "package"})"), refuses("no traceEvents"));
  EXPECT_THAT(opening(R"({"traceEvents": []})"), refuses("no GPU work"));
}

TEST_F(Import, WhatUnpacksBeyondAnyTraceIsRefused) {
  const std::string member = gzipped(std::string(4 * kMiB, ' '));
  EXPECT_THAT(opening(gzipped(member)), refuses("Unpack it first"));
  uLongf size = kMiB;
  std::string deflated(size, '\0');
  compress2(reinterpret_cast<Bytef*>(deflated.data()), &size,
            reinterpret_cast<const Bytef*>(std::string(4 * kMiB, ' ').data()), 4 * kMiB, 9);
  std::string bomb;
  // The best compression between gzip's own header and trailer.
  for (int i = 0; i < 2000; ++i) {
    bomb += member.substr(0, 10) + deflated.substr(2, size - 6) + member.substr(member.size() - 8);
  }
  EXPECT_THAT(opening(bomb), refuses("times its size"));
}

TEST_F(Import, BothToolsCsvGiveTheSameOperationsInTheirOwnUnits) {
  const Capture nvprof = open(kNvprofCsv);
  const Capture nsys = open(kNsysCsv);
  EXPECT_THAT(
      statsOf(nvprof),
      ElementsAre(DeviceStats{
          1, 1, 1, 0, Nanos(600'500), Nanos(600'500), Nanos(500'500), Nanos(250'000), {}, Nanos(150'000)}));
  EXPECT_EQ(statsOf(nsys), statsOf(nvprof));
  EXPECT_EQ(traceOf(nvprof).shapeOf(0).bytes, 2048);
  EXPECT_EQ(traceOf(nsys).shapeOf(0).bytes, 2000);
  EXPECT_EQ(traceOf(nvprof).names[traceOf(nvprof).shapeOf(1).name], "sum(long*, int)");
  EXPECT_EQ(traceOf(nvprof).operations.info[1].correlation, Correlation{12});
}

TEST_F(Import, ASpreadsheetsCsvGivesTheSameResult) {
  for (const std::string clean : {kNvprofCsv, kNsysCsv}) {
    const auto expected = statsOf(open(clean));
    for (const std::string& saved :
         {replaced(replaced(clean, ",", ";"), ".", ","), replaced(clean, ",", "\t"),
          "\xef\xbb\xbf" + replaced(clean, "\n", "\r\n"),
          "My run,,,\n\n" + replaced(clean, "\n", "\n,,,,\n\n"), lowerCase(clean),
          replaced(clean, "sum(", "[step] sum("),
          replaced(clean, "it said", "{\"lr\": 1}\n") + "epoch 1, loss 0.3, acc 0.9\n",
          replaced(clean, "\n16", "\nA note\n16") + "\nBy device\nGPU,Count,Bytes\n1,2,3\n",
          replaced(clean, " ", "\u00a0"), replaced(clean, "\n", ",,\n")}) {
      EXPECT_EQ(statsOf(open(saved)), expected) << saved;
    }
  }
}

TEST_F(Import, AnAmbiguousCsvIsRefusedWithTheCause) {
  EXPECT_THAT(opening(replaced(kNsysCsv, "1500000", "\"1,500,000\"")), refuses("1,500,000", "thousands"));
  EXPECT_THAT(opening(replaced(kNsysCsv, "250000", "250.000")), refuses("250.000", "thousands"));
  EXPECT_THAT(opening(replaced(kNsysCsv, "1500000", "1.5E+06")), refuses("lost digits"));
  EXPECT_THAT(opening(replaced(kNsysCsv, "[CUDA memcpy Host-to-Device]", "")), refuses("no name in row 2"));
  EXPECT_THAT(opening(replaced(kNsysCsv, "Strm", "Tid")), refuses("cuda_gpu_trace"));
  EXPECT_THAT(opening(replaced(kNsysCsv, "mcpy Host-to-Device]", "")), refuses("cut off"));
  EXPECT_THAT(opening(replaced(kNsysCsv, "0.002", "0,002")), refuses("decimal commas"));
  EXPECT_THAT(opening(replaced(kNvprofCsv, "ms,us,,KB,,,,,\n", "")), refuses("unit"));
  EXPECT_THAT(opening(std::string(kNsysCsv).substr(0, 180)), refuses("cut off"));
}

TEST_F(Import, ForeignFilesAreRefusedWithWhatWouldDo) {
  EXPECT_THAT(opening(""), refuses("is empty"));
  EXPECT_THAT(opening("\x89PNG\r\n"), refuses("nor a trace that Overlapse imports"));
  EXPECT_THAT(opening("<?xml version='1.0'?><svg/>"), refuses("no session"));
  EXPECT_THAT(opening("\xff\xfeS"), refuses("UTF-16"));
  EXPECT_THAT(opening("NVIDIA Tegra Profiler Report"), refuses("nsys export --type sqlite"));
}

TEST_F(Import, DamagedTextNeverCrashes) {
  for (const char* text : {kKineto, kNvprofCsv, kNsysCsv}) expectNoCrash(text);
}

TEST_F(Import, OurOwnExportsOpenWithTheSameFigures) {
  for (const Capture& capture :
       {loadCapture(fixture("v1/every-step.ovl")), open(replaced(kKineto, "gemm", R"(=cmd|\"<b>\nx)"))}) {
    const Report report = reportOn(capture, judgedPart(capture));
    exportCsv(capture, report, CsvTable::Operations, path("table"));
    exportChromeTrace(capture, report, path("chrome"));
    for (const char* name : {"table", "chrome"}) {
      const Capture again = openCapture(path(name));
      EXPECT_EQ(statsOf(again), report.devices) << name;
      const Trace& before = *report.part->trace;
      EXPECT_THAT(namesOf(again),
                  testing::Contains(before.names[before.shapeOf(report.part->operations.front()).name]))
          << name;
    }
  }
}

}  // namespace
}  // namespace overlapse::test
