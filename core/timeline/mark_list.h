#pragma once

#include <map>
#include <vector>

#include "core/timeline/draw_list.h"

namespace overlapse {

/// Lists event records and waits one by one, with the arrows between them, while they are few enough to read.
class MarkLister {
public:
  explicit MarkLister(const Scene& scene) : scene_(&scene) {}

  /// Returns false, having added nothing, if the strip has too many to tell apart.
  bool fill(DrawList::Strip& strip);

  /// Those into all strips that were filled; none if they would be a thicket.
  std::vector<DrawList::Arrow> arrows() &&;

private:
  const Band* marksOf(StreamId stream);

  const Scene* scene_;
  std::map<StreamId, const Band*> bands_;
  std::vector<DrawList::Arrow> arrows_;
};

}  // namespace overlapse
