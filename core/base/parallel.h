#pragma once

#include <algorithm>
#include <deque>
#include <future>
#include <thread>

namespace overlapse {

/// How many threads to keep busy. More would mostly wait for memory.
inline std::size_t coreCount() {
  constexpr unsigned kMost = 16;
  static const std::size_t kCount = std::clamp(std::thread::hardware_concurrency(), 1U, kMost);
  return kCount;
}

/// Calls `take(make(i))` for each i in order, on this thread, while other threads make the next few.
template <typename Make, typename Take>
void inParallel(std::size_t count, const Make& make, const Take& take, std::size_t atOnce = coreCount()) {
  // With both policies, work for which no thread can be had is done here.
  const std::launch policy = count > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
  std::deque<std::future<std::invoke_result_t<Make, std::size_t>>> running;
  std::size_t started = 0;
  const auto startMore = [&] {
    for (; started < count && running.size() < atOnce; ++started) {
      running.push_back(std::async(policy, std::cref(make), started));
    }
  };
  for (startMore(); !running.empty();) {
    auto result = running.front().get();
    running.pop_front();
    startMore();
    take(std::move(result));
  }
}

}  // namespace overlapse
