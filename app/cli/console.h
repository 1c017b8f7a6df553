#pragma once

// What terminal.h needs of the system.
namespace overlapse::cli {

/// Has the console take UTF-8 and escape sequences until the program ends.
void prepareConsole();

/// Whether standard error is a terminal.
bool showsProgress();

}  // namespace overlapse::cli
