#pragma once

#include <string>

#include "core/import/builder.h"
#include "core/import/database.h"
#include "core/import/unpack.h"

// One function for each format. They throw Unreadable.
namespace overlapse::import {

void readNsys(Database& database, Builder& out);
void readNvprof(Database& database, Builder& out);
void readVisualProfiler(std::string xml, Builder& out);
void readChromeTrace(const Pieces& text, Builder& out);
void readCsv(std::string_view text, Builder& out);

/// Whether a table of GPU operations begins within this text.
bool hasTraceHeader(std::string_view beginning);

}  // namespace overlapse::import
