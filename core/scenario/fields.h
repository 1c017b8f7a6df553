#pragma once

#include <string_view>
#include <vector>

#include "core/scenario/field.h"
#include "core/scenario/scenario.h"

namespace overlapse {

/// A table of the scenario file.
struct Section {
  std::string key;  ///< Empty for the top level.
  std::string_view label;
  std::vector<Field> fields;
};

/// Everything but the steps. The fields refer to `scenario`.
std::vector<Section> sectionsOf(Scenario& scenario);

}  // namespace overlapse
