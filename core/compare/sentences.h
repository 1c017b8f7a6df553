#pragma once

#include "core/compare/profile.h"

namespace overlapse {

/// A span is the kernels' time and the transfers', less what ran side by side, plus idle time. This names
/// those of the four that make up its change.
std::vector<std::string> whereTheTimeWent(const Both<const Profile*>& profiles, const Classes& classes);

/// Nothing unless only one of them has page migrations.
std::optional<std::string> migrationSentence(const Both<const Part*>& parts);

}  // namespace overlapse
