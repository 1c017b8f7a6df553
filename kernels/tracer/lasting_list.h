#pragma once

#include <atomic>
#include <utility>

namespace overlapse::tracer {

/// Values that last as long as the process, through all its recorded blocks. It takes no lock, so that a
/// forked child can use it too. Any thread may call it.
template <typename Value>
class LastingList {
public:
  const Value& add(Value value) {
    auto* const link = new Link{std::move(value), newest_};
    while (!newest_.compare_exchange_weak(link->older, link)) {
    }
    return link->value;
  }

  /// The newest that fits, or null.
  template <typename Fits>
  [[nodiscard]] const Value* find(const Fits& fits) const {
    for (const Link* link = newest_; link != nullptr; link = link->older) {
      if (fits(link->value)) return &link->value;
    }
    return nullptr;
  }

private:
  struct Link {
    Value value;
    const Link* older = nullptr;
  };

  std::atomic<const Link*> newest_ = nullptr;
};

}  // namespace overlapse::tracer
