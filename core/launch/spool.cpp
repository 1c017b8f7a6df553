#include "core/launch/spool.h"

#include <set>

#include "core/formats/ovl/record_reader.h"
#include "core/launch/spool_protocol.h"

namespace overlapse {

Command Spool::traced(Command command, const fs::path& tracer) const {
  command.variables[kInjectionVariable] = tracer.string();
  command.variables["NVTX_INJECTION64_PATH"] = tracer.string();
  command.variables[kSpoolVariable] = folder_.path().string();
  return command;
}

Spool::Contents Spool::collect() const {
  const std::set<fs::path> paths(fs::directory_iterator(folder_.path()), {});
  if (paths.empty()) return {};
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
  return {indexRecords(std::move(records)), complete};
}

}  // namespace overlapse
