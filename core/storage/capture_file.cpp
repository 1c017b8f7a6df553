#include "core/storage/capture_file.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/storage/capture_json.h"
#include "core/storage/ovl/record_reader.h"
#include "core/storage/ovl/record_writer.h"

namespace overlapse {
namespace {

using ovl::Block;
using ovl::Tag;

constexpr std::uint64_t kMaxUnpackedBytes = 16 * kGiB;

/// `blocks` is a Run block and those up to the next.
Run readRun(ovl::BlockReader& file, std::span<const Block> blocks, const Capture& capture,
            const Watch& watch) {
  const Json json = parseJson(file.payload(blocks.front()));
  Run run = runFromHeader(json, capture);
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
  return captureFromInfo(parseJson(file.payload(blocks.front())));
}

Capture readCapture(ovl::BlockReader& file, const fs::path& path, const Watch& watch) {
  const std::span blocks(file.blocks());
  requireWithinLimits(path, blocks);
  Capture capture = readInfo(file, path);
  for (auto run = std::ranges::find(blocks, Tag::Run, &Block::tag); run != blocks.end();) {
    const auto next = std::ranges::find(run + 1, blocks.end(), Tag::Run, &Block::tag);
    capture.runs.push_back(readRun(file, {run, next}, capture, watch));
    run = next;
  }

  if (file.finished()) {
    file.payload(blocks.back());
  } else {
    capture.complete = false;
    capture.notes.push_back(
        {Severity::Warning, "The file is cut off. It is shown up to its last whole block."});
    const std::size_t reached = capture.runs.empty() ? 0 : capture.runs.back().point;
    for (std::size_t i = reached; i < capture.points.size(); ++i) {
      if (capture.points[i].obstacle.empty()) capture.points[i].obstacle = "The file is cut off here.";
    }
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

Capture loadCapture(const fs::path& path, const Watch& watch) {
  Capture capture =
      namingDamage(path, [&](ovl::BlockReader& file) { return readCapture(file, path, watch); });
  capture.file = path.filename().string();
  return capture;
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
