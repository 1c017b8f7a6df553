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

// The fields refer to the argument.

/// Everything but the steps, the sweeps and the variants.
std::vector<Section> sectionsOf(Scenario& scenario);
std::vector<Section> sweepSectionsOf(Scenario& scenario);
std::vector<Field> fieldsOf(Scenario::Variant& variant);

}  // namespace overlapse
