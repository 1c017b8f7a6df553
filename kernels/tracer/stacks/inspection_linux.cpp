#include <array>
#include <bit>
#include <charconv>
#include <filesystem>

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "core/base/system.h"
#include "core/base/text.h"
#include "kernels/tracer/stacks/inspection.h"
#include "kernels/tracer/stacks/task_files_linux.h"

namespace overlapse::tracer {
namespace {

/// `text` is its number and then its arguments: "202 0x7f3a5c0 0x80 …".
ThreadState stateInSystemCall(std::string_view text, AddressRange gil) {
  const std::vector<std::string_view> words = split(text, ' ');
  long call = -1;
  std::from_chars(words[0].begin(), words[0].end(), call);
  const Address first = words.size() > 1 ? numberAtStart(words[1]) : 0;
  switch (call) {
    case SYS_futex: return gil.contains(first) ? ThreadState::WaitingForGil : ThreadState::Waiting;
    case SYS_nanosleep:
    case SYS_clock_nanosleep: return ThreadState::Sleeping;
#ifdef SYS_select
    case SYS_select:
#endif
    // Until 3.10, time.sleep() is a select() on no files.
    case SYS_pselect6: return first == 0 ? ThreadState::Sleeping : ThreadState::InIo;
    case SYS_wait4:
    case SYS_waitid: return ThreadState::Waiting;
    // It is in no call, as in a page fault, or in one that only works on memory.
    case -1:
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mprotect:
    case SYS_madvise:
    case SYS_brk:
    case SYS_sched_yield: return ThreadState::Running;
    default: return ThreadState::InIo;
  }
}

/// Where the C library keeps a thread's id in what pthread_self() points to.
std::optional<std::size_t> offsetOfThreadId() {
  constexpr std::size_t kFurthest = 2048;
  for (std::size_t offset = 0; offset < kFurthest; offset += sizeof(std::uint32_t)) {
    std::array<char, sizeof(std::uint32_t)> bytes{};
    if (!copyIfReadable(pthread_self() + offset, bytes)) break;
    if (std::bit_cast<std::uint32_t>(bytes) == threadId()) return offset;
  }
  return std::nullopt;
}

int addBinary(dl_phdr_info* info, std::size_t /*size*/, void* binaries) {
  AddressRange range{~Address{0}, 0};
  Address unwindIndex = 0;
  for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    if (segment.p_type == PT_GNU_EH_FRAME) unwindIndex = info->dlpi_addr + segment.p_vaddr;
    if (segment.p_type != PT_LOAD) continue;
    range.start = std::min(range.start, info->dlpi_addr + segment.p_vaddr);
    range.end = std::max(range.end, info->dlpi_addr + segment.p_vaddr + segment.p_memsz);
  }
  static_cast<std::vector<Binary>*>(binaries)->push_back(
      {info->dlpi_name, range, info->dlpi_addr, unwindIndex});
  return 0;
}

}  // namespace

bool copyIfReadable(Address from, std::span<char> to) {
  const iovec here{to.data(), to.size()};
  const iovec there{reinterpret_cast<void*>(from), to.size()};  // NOLINT(performance-no-int-to-ptr)
  return std::cmp_equal(process_vm_readv(gettid(), &here, 1, &there, 1, 0), to.size());
}

std::vector<Binary> loadedBinaries() {
  std::vector<Binary> binaries;
  dl_iterate_phdr(addBinary, &binaries);
  for (Binary& binary : binaries) {
    std::error_code ignored;
    binary.path = binary.path.empty() ? std::filesystem::read_symlink("/proc/self/exe", ignored)
                                      : std::filesystem::absolute(binary.path, ignored);
  }
  return binaries;
}

LoaderCounts loaderCounts() {
  LoaderCounts counts;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* result) {
        *static_cast<LoaderCounts*>(result) = {info->dlpi_adds, info->dlpi_subs};
        return 1;
      },
      &counts);
  return counts;
}

void* pythonSymbol(const char* name) {
  // The loader then counts its library as one that the tracer needs.
  return dlsym(RTLD_DEFAULT, name);
}

AddressRange extentOfSymbol(void* symbol) {
  Dl_info info{};
  void* entry = nullptr;
  if (dladdr1(symbol, &info, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr) return {};
  const auto start = reinterpret_cast<Address>(symbol);
  return {start, start + static_cast<const ElfW(Sym)*>(entry)->st_size};
}

// pthread_getcpuclockid would tell too, and crash on a thread that has just ended.
std::optional<std::uint32_t> threadIdOfPython(std::uint64_t ident) {
  static const std::optional<std::size_t> offset = offsetOfThreadId();
  std::array<char, sizeof(std::uint32_t)> bytes{};
  if (!offset || !copyIfReadable(ident + *offset, bytes)) return std::nullopt;
  const auto id = std::bit_cast<std::int32_t>(bytes);
  return id > 0 ? std::optional(static_cast<std::uint32_t>(id)) : std::nullopt;
}

// A new thread has the name of the one that started it.
std::string nameOfThread(std::uint32_t id) {
  if (id == processId()) return "main";
  const std::string name = beginningOfTaskFile(id, "comm");
  return name.empty() || name == beginningOfTaskFile(processId(), "comm") ? "" : name;
}

std::optional<Nanos> timeWithoutCore(std::uint32_t thread) {
  // Its time on a core, its time in the queue for one, and its turns.
  const std::string text = beginningOfTaskFile(thread, "schedstat");
  const std::vector<std::string_view> sums = split(text, ' ');
  return sums.size() < 2 ? std::nullopt : std::optional(Nanos(numberAtStart(sums[1])));
}

std::optional<std::uint32_t> allowedCores() {
  cpu_set_t cores{};
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return std::nullopt;
  return static_cast<std::uint32_t>(CPU_COUNT(&cores));
}

std::optional<ThreadState> ThreadProbe::look(AddressRange gil) {
  if (remembered_ == 0) {
    const std::string call = beginningOfTaskFile(id_, "syscall");
    if (!call.empty()) return call == "running" ? ThreadState::Running : stateInSystemCall(call, gil);
    remembered_ = 1;
  }
  // Sandboxes such as gVisor have only this.
  const std::string status = beginningOfTaskFile(id_, "stat");
  const bool runs = status.empty() || status.substr(status.rfind(')') + 1).starts_with(" R");
  return runs ? std::optional(ThreadState::Running) : std::nullopt;
}

}  // namespace overlapse::tracer
