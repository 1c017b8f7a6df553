#pragma once

#include "core/commands/export_options.h"
#include "core/run/installation.h"

namespace overlapse {

/// For any format but a picture. It returns the capture's notes where the file has no place for them.
std::vector<Note> exportFile(const ExportOptions& options, const Installation& installation,
                             const Watch& watch = {});

}  // namespace overlapse
