#pragma once

#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

namespace overlapse::tracer {

/// Joins a stream's wait for a value in memory to the stream's write that ends it, in whichever order the two
/// are issued. What kernels, copies and the host write there is not seen.
class ValueJoins {
public:
  struct Wait {
    std::uint64_t value = 0;
    /// Of CUstreamWaitValue_flags.
    unsigned flags = 0;
    bool isWide = false;

    [[nodiscard]] bool endsAt(std::uint64_t found) const;
  };

  /// A small number that stands for it.
  std::uint32_t idOf(std::uint64_t address) { return at(address).id; }

  // These return the ids that join them. `unused` is the one to take where there is none yet.
  std::uint64_t wait(std::uint64_t address, std::uint32_t stream, Wait wait, std::uint64_t unused);
  /// One for each earlier wait that it ends, and else one for those to come.
  std::vector<std::uint64_t> write(std::uint64_t address, std::uint64_t value, std::uint64_t unused);

private:
  struct Write {
    std::uint64_t value = 0;
    std::uint64_t join = 0;
    /// The streams that have waited for it.
    std::vector<std::uint32_t> waiters;
  };

  struct OpenWait {
    Wait wait;
    std::uint32_t stream = 0;
    std::uint64_t join = 0;
  };

  struct Address {
    std::uint32_t id = 0;
    // The latest of each.
    std::deque<Write> writes;
    std::deque<OpenWait> open;
  };

  Address& at(std::uint64_t address);

  std::unordered_map<std::uint64_t, Address> addresses_;
  std::uint32_t lastId_ = 0;
};

}  // namespace overlapse::tracer
