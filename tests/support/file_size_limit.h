#pragma once

#include <csignal>
#include <cstdint>
#include <utility>

#include <sys/resource.h>

namespace overlapse::test {

/// While it exists, this process and its children can write only so much to any file, as on a full disk.
class FileSizeLimit {
public:
  explicit FileSizeLimit(std::uint64_t bytes) : before_(exchange(bytes)) {
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  }
  ~FileSizeLimit() { exchange(before_); }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;

private:
  static std::uint64_t exchange(std::uint64_t bytes) {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const std::uint64_t before = std::exchange(limit.rlim_cur, bytes);
    setrlimit(RLIMIT_FSIZE, &limit);
    return before;
  }

  std::uint64_t before_;
};

}  // namespace overlapse::test
