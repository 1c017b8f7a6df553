#pragma once

#include "core/analysis/analysis.h"
#include "core/base/text_table.h"
#include "core/statistics/headline.h"

namespace overlapse {

// What people are told of steps. Each takes the analysis that is shown, and every share in it is of that
// one's time.

/// "Step 66.3 ms (mean of 8; median 66.1 ms, slowest 67.0 ms; by “train_step”), GPU idle 12% of that". Of a
/// long capture, one for the whole run comes before that of its stretch. Empty without steps.
std::vector<std::string> stepLinesOf(const Analysis& shown, const fs::path& sourceFolder = {});

/// "Before it: 1.2 s of start-up and 600 ms of first-time work. After it: 30 ms."
std::string wordsOn(const Phases& phases, const Steps& steps);

/// Each loop with its steps. It has no rows unless there are several.
TextTable loopsTableOf(const Analysis& shown, const fs::path& sourceFolder = {});

/// "backward", or "train.py:87".
std::string labelOf(const StepPiece& piece, const Trace& trace);
/// The mean time of each of stepPieces(), with its line.
TextTable stepTableOf(const Analysis& shown, const fs::path& sourceFolder = {});

/// One of stepPieces() in the bar of the GPU or of the host. Both bars have one scale, from 0 to 1.
struct StepBox {
  std::size_t piece = 0;
  bool onHost = false;
  /// Whether the host only waits for the GPU in it.
  bool waits = false;
  double start = 0;
  double width = 0;
  std::string label;
  std::string time;
  StackId line = StackId::None;
};
std::vector<StepBox> stepBoxesOf(const Analysis& shown);

/// The step's time and the GPU's idle share, if the part is one step or the steady ones. Of a long capture
/// also the whole run's step.
std::vector<Figure> stepFiguresOf(const Analysis& shown);

/// As figuresOf(device), but in steps the GPU is busy for a share of the steps' time, of which the span
/// misses the end.
std::vector<Figure> figuresOf(const DeviceStats& device, const Analysis& shown);

}  // namespace overlapse
