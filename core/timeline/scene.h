#pragma once

#include <memory>

#include "core/explain/explanation.h"
#include "core/timeline/colouring.h"
#include "core/timeline/layout.h"
#include "core/timeline/viewport.h"

namespace overlapse {

/// All that decides what a timeline looks like, whoever paints it.
struct Scene {
  std::shared_ptr<const Part> part;
  Palette palette{};
  Colouring colours;
  Layout layout;
  Viewport viewport;
  /// The instant that the ruler calls zero, if that is not the part's.
  std::optional<Nanos> zero;
  /// Operations to underline, by row. Its owner outlives the scene.
  std::span<const Row> marked;
  /// Null while there is none.
  std::shared_ptr<const Explanation> explanation;
  /// Whether the trace is the overview of a long capture, in which a span stands for many.
  bool isOverview = false;

  [[nodiscard]] Nanos origin() const { return zero.value_or(part->origin); }
  [[nodiscard]] const Trace& trace() const { return *part->trace; }
};

}  // namespace overlapse
