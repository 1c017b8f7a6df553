#pragma once

#include "core/analysis/long_run.h"
#include "core/analysis/selection.h"
#include "core/analysis/step_pieces.h"
#include "core/explain/explanation.h"
#include "core/statistics/phases.h"
#include "core/sweep/answer.h"

namespace overlapse {

/// Whose figures and findings people are shown: those of the steady steps, of a program's work, or of all
/// that was selected.
enum class Leads : std::uint8_t { Steady, GpuWork, Whole };
template <>
inline constexpr auto kSpellings<Leads> = spellings("steady", "work", "whole");

/// All that is known of one part of a capture. Every output formats one of these, so no two can disagree.
///
/// Making one resolves the selection to its part. All else is computed when it is first asked for, and kept.
/// Copies are cheap and share what is kept, and any thread may use them. What a method returns lives as long
/// as any copy does.
class Analysis {
public:
  /// Throws InputError if there is no such point, range, stretch, steps, loop or work. A long capture is read
  /// through once and analysed at its slowest stretch, unless the selection names another.
  explicit Analysis(std::shared_ptr<const Capture> file, const Selection& selection = {},
                    const Watch& watch = {});
  explicit Analysis(Capture file, const Selection& selection = {}, const Watch& watch = {});

  /// Another part of the same file. What is known of the file as a whole is not computed again.
  [[nodiscard]] Analysis select(const Selection& selection, const Watch& watch = {}) const;
  /// What this part has within that time. It keeps these steps.
  [[nodiscard]] Analysis slice(Interval time, std::string label) const;
  /// One of steps()->all.
  [[nodiscard]] Analysis ofStep(std::size_t step) const;

  [[nodiscard]] const Selection& selection() const;
  /// With all its points.
  [[nodiscard]] const std::shared_ptr<const Capture>& file() const;
  /// The selected point, as a capture of its own.
  [[nodiscard]] const std::shared_ptr<const Capture>& capture() const;
  /// From 0.
  [[nodiscard]] std::size_t pointIndex() const;
  /// Whether the file is a sweep of which no point or part was asked for.
  [[nodiscard]] bool isOfSweep() const;
  /// Of the whole file.
  [[nodiscard]] const Answer& answer(const Watch& watch = {}) const;
  /// Null unless a stretch of a long capture was chosen by reading all of it.
  [[nodiscard]] const LongRun* longRun() const;

  /// Null if nothing was traced.
  [[nodiscard]] const std::shared_ptr<const Part>& part() const;
  [[nodiscard]] const Report& report() const;
  /// This is the slow one. Null if nothing was traced.
  [[nodiscard]] const std::shared_ptr<const Explanation>& explanation(const Watch& watch = {}) const;

  /// The steps of each loop in the selected run, range or stretch. The main one is first.
  [[nodiscard]] const std::vector<Steps>& loops() const;
  /// Which of those is selected, from 0.
  [[nodiscard]] std::size_t loopIndex() const;
  /// Those of that loop.
  [[nodiscard]] const std::optional<Steps>& steps() const;
  /// The same, but with longRun() every step of the whole run. These are the ones to judge a run by.
  [[nodiscard]] const std::optional<Steps>& stepsOfRun() const;
  /// Of the steady steps, which can be this one. Null without steps.
  [[nodiscard]] const Analysis* steady() const;
  /// From a program's first operation to its last, which can be this one. Null if it has steps that lead,
  /// and for a scenario, a range or a stretch.
  [[nodiscard]] const Analysis* work() const;
  [[nodiscard]] Leads leads() const;
  /// steady(), work() or this one, as leads() says.
  [[nodiscard]] const Analysis& leading() const;

  /// Whether the part is the steady steps, and how many steps a time of the part is divided by: their count,
  /// or else 1.
  [[nodiscard]] bool isSteady() const;
  [[nodiscard]] std::size_t stepCount() const;
  /// Which of steps()->all the part is, if it is one.
  [[nodiscard]] std::optional<std::size_t> step() const;
  /// What the run did outside the steady steps. Nothing without steps.
  [[nodiscard]] const std::optional<Phases>& phases() const;
  /// The main parts of the steady steps, or of the one step that this is. Empty for any other part, and if
  /// there is only one.
  [[nodiscard]] const std::vector<StepPiece>& stepPieces() const;
  /// A sentence or two on what the part that leads leaves out. Empty if that is nothing.
  [[nodiscard]] std::string leftOut() const;
  /// Why that step, or else the slowest steady one, was slow. Empty if it was not.
  [[nodiscard]] const std::string& slowStep(const Watch& watch = {}) const;

private:
  struct File;
  struct Selected;
  struct State;

  /// The stretch that `atHand` holds is not read again. It may be null.
  Analysis(const std::shared_ptr<File>& file, const Selection& selection, const Capture* atHand,
           const Watch& watch);
  explicit Analysis(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

/// Has it explained, under that watch. Throws InputError if nothing was traced.
void requireExplanation(const Analysis& analysis, const Watch& watch);

}  // namespace overlapse
