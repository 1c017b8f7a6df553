#pragma once

#include <memory>
#include <optional>

#include "core/base/process/process.h"

namespace overlapse {

/// A process and all that it starts, none of which outlives this object. It has no input, and its output and
/// errors come here.
class Child {
public:
  /// Throws RunError if it cannot be started.
  explicit Child(const Command& command);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  void askToEnd() const;
  void kill() const;

  /// Of the first process; nothing while it runs.
  [[nodiscard]] std::optional<Ending> ending() const;

  /// Appends what arrives within the wait, and returns whether anything did.
  bool read(std::string& text, std::chrono::milliseconds wait);

private:
  struct Handles;

  std::unique_ptr<Handles> handles_;
};

}  // namespace overlapse
