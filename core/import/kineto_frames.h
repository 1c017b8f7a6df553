#pragma once

#include "core/import/chrome_event.h"
#include "core/import/nested_frames.h"

namespace overlapse::import {

/// Reads the operators, modules and Python functions of PyTorch's profiler.
class KinetoFrames {
public:
  explicit KinetoFrames(Builder& out) : out_(&out) {}

  void addOperator(const ChromeEvent& event, ThreadId thread);
  void addPython(const ChromeEvent& event, ThreadId thread);
  void finish() && { std::move(nested_).moveInto(out_->records(), NestedFrames::Calls::GetTheirStacks); }

private:
  struct Known {
    FrameId frame{};
    std::optional<ThreadState> state;
  };

  const Known& pythonFrame(std::string_view name);

  Builder* out_;
  NestedFrames nested_;
  std::map<std::string, Known, std::less<>> python_;
};

}  // namespace overlapse::import
