#include "core/run/spool.h"

#include <set>

#include "core/storage/ovl/record_reader.h"
#include "core/storage/ovl/spool_protocol.h"

namespace overlapse {

Command Spool::traced(Command command, const fs::path& tracer) const {
  command.variables[kInjectionVariable] = tracer.string();
  command.variables["NVTX_INJECTION64_PATH"] = tracer.string();
  command.variables[kSpoolVariable] = folder_.path().string();
  command.listensForEnd = true;
  return command;
}

Spool::Contents Spool::collect() const {
  std::set<fs::path> paths(fs::directory_iterator(folder_.path()), {});
  const auto sentencesIn = [&](const char* ending) {
    std::set<std::string> sentences;
    for (const fs::path& path : paths) {
      if (path.extension() == ending && !fs::is_empty(path)) {
        sentences.insert(printable(readFile(path, kMiB)));
      }
    }
    return sentences;
  };
  std::set<std::string> errors = sentencesIn(kErrorEnding);
  std::set<std::string> notes = sentencesIn(kNoteEnding);
  std::erase_if(paths, [](const fs::path& path) { return path.extension() != kSpoolEnding; });
  if (paths.empty()) return {.errors = std::move(errors)};
  Records records;
  bool complete = true;
  for (const fs::path& path : paths) {
    if (fs::is_empty(path)) {
      complete = false;
      continue;
    }
    try {
      ovl::BlockReader file(path);
      ovl::readRecords(file, file.blocks(), records);
      complete = complete && file.finished();
    } catch (const ovl::Damage&) {
      complete = false;  // A write that failed part way; what came before it is sound.
    }
  }
  return {std::move(records), complete, std::move(errors), std::move(notes)};
}

std::vector<BlockReport> Spool::blockReports(std::size_t position) const {
  const fs::path path = folder_.path() / (std::to_string(position) + kBlockReportsEnding);
  if (!fs::exists(path)) return {};
  std::vector<BlockReport> reports(fs::file_size(path) / sizeof(BlockReport));
  openInput(path).read(reinterpret_cast<char*>(reports.data()),
                       static_cast<std::streamsize>(std::span(reports).size_bytes()));
  return reports;
}

}  // namespace overlapse
