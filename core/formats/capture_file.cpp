#include "core/formats/capture_file.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/version.h"
#include "core/formats/json.h"
#include "core/formats/ovl/record_reader.h"
#include "core/formats/ovl/record_writer.h"

namespace overlapse {
namespace {

using ovl::Block;
using ovl::Tag;

constexpr std::uint64_t kMaxUnpackedBytes = 16 * kGiB;

Json infoOf(const Capture& capture) {
  Json json{{"writer", version()},
            {"title", capture.title},
            {"recorded_at", capture.recordedAt},
            {"complete", capture.complete},
            {"platform", toJson(capture.platform)},
            {"notes", toJson(capture.notes)}};
  if (capture.scenario) json["scenario"] = *capture.scenario;
  return json;
}

Capture captureFrom(const Json& json) {
  Capture capture{.title = json.at("title"),
                  .recordedAt = json.at("recorded_at"),
                  .platform = platformFromJson(json.at("platform")),
                  .complete = json.at("complete")};
  if (json.contains("scenario")) capture.scenario = json.at("scenario").get<std::string>();
  for (const Json& note : json.at("notes")) {
    const auto severity = fromSpelling<Severity>(note.at("severity").get<std::string>());
    capture.notes.push_back({severity.value_or(Severity::Warning), note.at("text")});
  }
  return capture;
}

Json headerOf(const Run& run) {
  Json json{{"traced", run.trace != nullptr}, {"results", spell(run.results)}, {"repeats", Json::array()}};
  for (const Repeat& repeat : run.repeats) {
    json["repeats"].push_back({{"wall_ns", repeat.wall.count()}, {"issue_ns", repeat.issue.count()}});
  }
  return json;
}

/// `blocks` is a Run block and those up to the next.
Run readRun(ovl::BlockReader& file, std::span<const Block> blocks, const Watch& watch) {
  const Json json = parseJson(file.payload(blocks.front()));
  Run run;
  run.results =
      fromSpelling<ResultCheck>(json.at("results").get<std::string>()).value_or(ResultCheck::NotChecked);
  for (const Json& repeat : json.at("repeats")) {
    run.repeats.push_back(
        {Nanos(repeat.at("wall_ns").get<std::int64_t>()), Nanos(repeat.at("issue_ns").get<std::int64_t>())});
    if (run.repeats.back().wall <= Nanos{}) throw ovl::Damage("a repeat took no time");
  }
  if (json.at("traced").get<bool>()) {
    Records records;
    ovl::readRecords(file, blocks, records, watch);
    watch.report(1, "Indexing records");
    run.trace = indexRecords(std::move(records), watch);
  }
  return run;
}

void requireWithinLimits(const fs::path& path, std::span<const Block> blocks) {
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  for (const Block& block : blocks) {
    rows += block.rows;
    bytes += block.rawSize;
  }
  if (rows > kMaxCaptureRecords || bytes > kMaxUnpackedBytes) {
    throw InputError(fmt::format(
        "{} holds {} records in {}, but Overlapse opens at most {} records in {}. Record a shorter run.",
        path.string(), formatCount(rows), formatBytes(bytes), formatCount(kMaxCaptureRecords),
        formatBytes(kMaxUnpackedBytes)));
  }
}

Capture readInfo(ovl::BlockReader& file, const fs::path& path) {
  const std::span blocks(file.blocks());
  if (blocks.empty()) {
    throw InputError(
        fmt::format("{} is cut off before its first block, so there is nothing to show.", path.string()));
  }
  if (blocks.front().tag != Tag::Info) throw ovl::Damage("it does not begin with its description");
  return captureFrom(parseJson(file.payload(blocks.front())));
}

Capture readCapture(ovl::BlockReader& file, const fs::path& path, const Watch& watch) {
  const std::span blocks(file.blocks());
  requireWithinLimits(path, blocks);
  Capture capture = readInfo(file, path);
  for (auto run = std::ranges::find(blocks, Tag::Run, &Block::tag); run != blocks.end();) {
    const auto next = std::ranges::find(run + 1, blocks.end(), Tag::Run, &Block::tag);
    capture.runs.push_back(readRun(file, {run, next}, watch));
    run = next;
  }

  if (file.finished()) {
    file.payload(blocks.back());
  } else {
    capture.complete = false;
    capture.notes.push_back(
        {Severity::Warning, "The file is cut off. It is shown up to its last whole block."});
  }
  const auto unknown = std::ranges::count_if(blocks.subspan(1), [](const Block& block) {
    return block.tag != Tag::Run && block.tag != Tag::End && !ovl::holdsRecords(block.tag);
  });
  if (unknown > 0) {
    capture.notes.push_back(
        {Severity::Warning, "A newer Overlapse put more into this file than this one can show or save."});
  }
  return capture;
}

template <typename Read>
Capture namingDamage(const fs::path& path, const Read& read) {
  const auto damaged = [&](std::string_view cause) {
    return InputError(
        fmt::format("{} is damaged: {}. Copy it again from where it was recorded.", path.string(), cause));
  };
  try {
    ovl::BlockReader file(path);
    return read(file);
  } catch (const ovl::Damage& damage) {
    throw damaged(damage.what());
  } catch (const Json::exception&) {
    throw damaged("its description cannot be read");
  }
}

}  // namespace

bool isScenarioFile(const fs::path& path) {
  return !ovl::hasSignature(path) && lowerCase(path.extension().string()) != ".ovl";
}

Capture loadCapture(const fs::path& path, const Watch& watch) {
  return namingDamage(path, [&](ovl::BlockReader& file) { return readCapture(file, path, watch); });
}

Capture loadCaptureInfo(const fs::path& path) {
  return namingDamage(path, [&](ovl::BlockReader& file) { return readInfo(file, path); });
}

void saveCapture(const Capture& capture, const fs::path& path, const Watch& watch) {
  replaceFile(path, [&](OutputFile& file) {
    ovl::BlockWriter blocks(file);
    blocks.write(Tag::Info, 0, toText(infoOf(capture)));
    for (const Run& run : capture.runs) {
      blocks.write(Tag::Run, 0, toText(headerOf(run)));
      if (run.trace) ovl::RecordWriter(blocks).write(*run.trace, watch);
    }
    blocks.write(Tag::End, 0, {});
  });
}

}  // namespace overlapse
