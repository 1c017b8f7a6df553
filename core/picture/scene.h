#pragma once

#include <memory>

#include "core/picture/colouring.h"
#include "core/picture/layout.h"
#include "core/picture/viewport.h"

namespace overlapse {

/// All that decides what a timeline looks like, whoever paints it.
struct Scene {
  std::shared_ptr<const Part> part;
  Palette palette{};
  Colouring colours;
  Layout layout;
  Viewport viewport;

  [[nodiscard]] const Trace& trace() const { return *part->trace; }
};

}  // namespace overlapse
