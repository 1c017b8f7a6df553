#pragma once

#include "core/statistics/loop_line.h"
#include "core/statistics/repeats.h"
#include "core/statistics/warm_up.h"

namespace overlapse {

/// The iterations of a program. One runs from its first operation on the GPU to the first of the next.
struct Steps {
  enum class Source : std::uint8_t { ProfilerSteps, Range, Loop, Launches };

  Source source = Source::Launches;
  /// Of the ranges, if they are the source.
  std::string name;
  /// Only if a loop is the source.
  std::optional<LoopBody> loop;
  /// In order, and each begins where the one before ends. The last iteration has no next one to end it, so it
  /// is left out where two others remain.
  std::vector<Interval> all;
  /// How many of the first are left out of the figures.
  std::size_t warmUp = 0;
  /// Of the steady ones. They are judged by their mean, since that is what a run costs.
  Spread spread;
  /// Whose they are.
  std::uint32_t process = 0;
  /// The times that belong to the program's other loops, and so to none of these steps. Sorted and apart.
  std::vector<Interval> pauses;

  /// Without the pauses.
  [[nodiscard]] Nanos lengthOf(Interval time) const;
  [[nodiscard]] Nanos lengthOf(std::size_t step) const { return lengthOf(all[step]); }

  [[nodiscard]] std::span<const Interval> steady() const { return std::span(all).subspan(warmUp); }
  [[nodiscard]] Interval steadyTime() const { return {all[warmUp].start, all.back().end}; }
  /// Positions in `all`, of steady steps.
  [[nodiscard]] std::size_t medianStep() const { return firstTaking(spread.median); }
  [[nodiscard]] std::size_t slowestStep() const { return firstTaking(spread.most); }
  /// Whether the program itself says where they begin.
  [[nodiscard]] bool areMarked() const { return source == Source::ProfilerSteps || source == Source::Range; }
  [[nodiscard]] bool isGuess() const { return source == Source::Launches; }
  /// Whether they say more of the program than its whole run does. A few launches can repeat by chance.
  [[nodiscard]] bool lead() const {
    return areMarked() || spread.count >= (source == Source::Loop ? 3U : 4U);
  }
  /// Whether it took a fifth longer than the median one.
  [[nodiscard]] bool isSlow(std::size_t step) const {
    return lengthOf(step) > spread.median + (spread.median / 5);
  }

private:
  [[nodiscard]] std::size_t firstTaking(Nanos length) const;
};

template <>
inline constexpr auto kSpellings<Steps::Source> = spellings("profiler-steps", "range", "loop", "launches");

/// From profiler steps, a repeated range or a loop in the stacks, else from the period of the launches, of
/// the process with most operations. Nothing if the part does not repeat, or is of a scenario, which has
/// repeats instead.
///
/// `preparing` says by StackId where a library compiles or autotunes, and can be empty. Its trial launches
/// are no loop of the program's.
std::optional<Steps> findSteps(const Capture& capture, const Part& part,
                               const std::vector<bool>& preparing = {});
/// Those, and then the steps of each other loop in the stacks, such as an evaluation, in order of their
/// first.
std::vector<Steps> findLoops(const Capture& capture, const Part& part, const std::vector<bool>& preparing);

/// Some libraries put a range around each of their own calls, however many of those a step makes.
bool isRangeOfLibrary(std::string_view range);
/// What the ranges that mark one loop's steps have in common: their name without a number at the end.
std::string stepNameOf(std::string_view range);

/// Adds the iteration whose operations take that time, and ends the one before.
void addIteration(Steps& steps, Interval operations);

/// Settles which of `steps.all` are warm-up, and the spread of the others. Nothing if they take no time.
std::optional<Steps> withFigures(Steps steps, FirstTimeWork work);

/// When the process first issued one of its operations that start at that instant or later. Nothing if there
/// is none.
std::optional<Nanos> firstIssueFrom(const Trace& trace, std::uint32_t process, Nanos instant);

/// All steady steps, and one of all steps, as parts of the part that they were found in, without the pauses.
Part steadyPart(const Part& part, const Steps& steps);
Part stepPart(const Part& part, const Steps& steps, std::size_t step);

}  // namespace overlapse
