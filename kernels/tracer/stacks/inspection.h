#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/trace/records.h"
#include "kernels/tracer/stacks/address.h"

// What the system tells a process about itself. None of it stops or signals a thread, or needs a privilege.
namespace overlapse::tracer {

/// Returns false, and does not crash, if any of those bytes cannot be read.
bool copyIfReadable(Address from, std::span<char> to);

/// A program or library in this process.
struct Binary {
  std::string path;
  AddressRange range;
  /// An address less this is the one that the file's symbols have.
  Address bias = 0;
  /// Linux: where its .eh_frame_hdr is, or 0.
  Address unwindIndex = 0;
};

std::vector<Binary> loadedBinaries();

/// How many libraries have come and gone. The addresses of one that has gone can be another's.
struct LoaderCounts {
  std::uint64_t loads = 0;
  std::uint64_t unloads = 0;

  bool operator==(const LoaderCounts&) const = default;
};

LoaderCounts loaderCounts();

/// One that CPython exports, or null. Its library then stays loaded.
void* pythonSymbol(const char* name);
/// Empty where the system does not know its size.
AddressRange extentOfSymbol(void* symbol);

/// The system's id of the thread that Python knows by `ident`.
std::optional<std::uint32_t> threadIdOfPython(std::uint64_t ident);
/// Empty unless it has a name of its own. The first thread of a process is "main".
std::string nameOfThread(std::uint32_t id);
/// All the time in which it has been ready to run and had no core. Nothing if the system does not say.
std::optional<Nanos> timeWithoutCore(std::uint32_t thread);
/// That the calling thread may run on.
std::optional<std::uint32_t> allowedCores();

/// Tells what one thread is doing, from one look to the next.
class ThreadProbe {
public:
  explicit ThreadProbe(std::uint32_t id) : id_(id) {}

  /// Nothing if it waits and the system does not say what for. A wait for a lock in `gil` is one for the GIL.
  std::optional<ThreadState> look(AddressRange gil);

private:
  std::uint32_t id_;
  /// Linux: whether /proc lacks the file of its system call. Windows: the cycles that it had run.
  std::uint64_t remembered_ = 0;
};

}  // namespace overlapse::tracer
