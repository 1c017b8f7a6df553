#include "core/compare/comparison.h"

#include <future>

#include <fmt/core.h>

#include "core/compare/overlay.h"
#include "core/compare/sentences.h"

namespace overlapse {
namespace {

std::shared_ptr<const Stats> statsOf(const Capture& capture, std::size_t side,
                                     std::optional<std::size_t> point, const CompareOptions& options,
                                     const Watch& watch) {
  try {
    return std::make_shared<const Stats>(capture, point,
                                         Scope{options.scope.range, options.scope.steps, true}, watch);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} ({}): {}", kSideNames.at(side), printable(capture.title), error.what()));
  }
}

/// The judged part, and then as many other repeats as are quickly done.
std::vector<Profile> profilesOf(const Stats& stats, const Classes& classes, std::size_t side,
                                bool withRepeats) {
  constexpr std::size_t kMostRepeats = 15;
  constexpr std::size_t kMostOperations = 3'000'000;
  const Part& part = *stats.report.part;
  std::vector<Profile> profiles{profileOf(part, classes, side)};
  const auto [choices, judged] = partChoicesOf(stats.point);
  for (std::size_t i = 0; i < std::min(choices.size(), kMostRepeats) && withRepeats; ++i) {
    // Classes go by the shapes of one trace, and repeats of a cold start have one each.
    if (i == judged || choices[i].ranges.empty() || choices[i].trace != part.trace ||
        profiles.size() * part.operations.size() > kMostOperations) {
      continue;
    }
    profiles.push_back(profileOf(choices[i].collect(), classes, side));
  }
  return profiles;
}

void addNotes(Comparison& comparison) {
  for (const std::size_t side : {0U, 1U}) {
    const Stats& stats = *comparison.sides.at(side);
    const auto note = [&](Severity severity, std::string_view text) {
      comparison.notes.push_back({severity, fmt::format("{}{}", kSideNames.at(side), text)});
    };
    if (!stats.point.complete) {
      note(Severity::Warning, " is incomplete, so it may lack work that the other has.");
    }
    if (stats.report.part && stats.report.devices.empty()) {
      note(Severity::Warning, " has no kernel, copy or memset.");
    }
    if (!stats.report.part && comparison.part(1 - side) != nullptr) {
      note(Severity::Warning, " has no timeline.");
    }
    for (const Note& own : stats.report.notes) {
      if (own.severity != Severity::Info) note(own.severity, ": " + own.text);
    }
  }
}

std::string matchSentence(const Matching& matching) {
  const auto& [a, b] = matching.alone;
  if (a.empty() && b.empty()) {
    return matching.matched == 1 ? "Their one operation matches."
                                 : fmt::format("All {} operations match.", formatCount(matching.matched));
  }
  return fmt::format("{}; {} only in A, and {} only in B.",
                     formatCount(matching.matched, "operation matches", "operations match"),
                     formatCount(a.size()), formatCount(b.size()));
}

/// Returns why their records are not of the same work, if so.
std::optional<std::string> compareParts(Comparison& comparison, const Scope& scope,
                                        std::vector<std::string>& causes, const Watch& watch) {
  const Both<const Part*> parts{comparison.part(0), comparison.part(1)};
  const Classes classes = classesOf(parts);
  const bool withRepeats = !scope.narrows();
  auto both = std::async(std::launch::async, [&] {
    return Both<std::vector<Profile>>{profilesOf(*comparison.sides[0], classes, 0, withRepeats),
                                      profilesOf(*comparison.sides[1], classes, 1, withRepeats)};
  });
  comparison.matching = matchOperations(parts, classes, watch);
  const auto profiles = both.get();
  comparison.differences = differencesOf(profiles, classes);
  const Both<const Profile*> judged{profiles[0].data(), profiles[1].data()};
  // Sums over different numbers of steps say nothing of where the time went.
  const bool sameCount =
      !scope.steps || comparison.sides[0]->steps->spread.count == comparison.sides[1]->steps->spread.count;
  if (sameCount) causes = whereTheTimeWent(judged, classes);
  std::ranges::move(findingSentences({comparison.explanations[0].get(), comparison.explanations[1].get()}),
                    std::back_inserter(comparison.sentences));
  if (const auto migrations = migrationSentence(parts)) comparison.sentences.push_back(*migrations);
  if (!parts[0]->operations.empty() || !parts[1]->operations.empty()) {
    comparison.sentences.push_back(matchSentence(comparison.matching));
  }
  return scope.steps && classes.related ? std::nullopt : unlikeRecords(judged, classes);
}

void leaveUnmatched(Comparison& comparison) {
  for (const std::size_t side : {0U, 1U}) {
    if (comparison.part(side) == nullptr) continue;
    comparison.matching.alone.at(side) = comparison.part(side)->operations;
    std::ranges::sort(comparison.matching.alone.at(side));
  }
}

}  // namespace

std::string Comparison::heading(std::size_t side) const {
  const Capture& capture = ofSweeps ? *captures.at(side) : sides.at(side)->point;
  const std::string judged =
      ofSweeps || capture.scenario || part(side) == nullptr ? "" : " · " + part(side)->label;
  return printable(fmt::format("{}: {}{} · {}", kSideNames.at(side), captureLabel(capture), judged,
                               platformLabel(capture.platform)));
}

Answer Comparison::answer() const {
  Answer all{.conclusion = sentences, .plots = plots};
  all.conclusion.insert(all.conclusion.begin(), verdict.sentence);
  return all;
}

Comparison compareCaptures(const Both<std::shared_ptr<const Capture>>& captures,
                           const CompareOptions& options, const Watch& watch) {
  const Both<const Capture*> wholes{captures[0].get(), captures[1].get()};
  const bool sweeps = wholes[0]->isSweep() && wholes[1]->isSweep();
  Comparison comparison{.captures = captures,
                        .ofSweeps = sweeps && !options.point && !options.scope.narrows()};
  const auto ownPoint = [&](std::size_t side) {
    return wholes.at(side)->isSweep() || !wholes.at(1 - side)->isSweep() ? options.point : std::nullopt;
  };
  comparison.sides[0] = statsOf(*wholes[0], 0, ownPoint(0), options, watch);
  const auto partner = sweeps ? partnerPoint(wholes, comparison.sides[0]->index) : std::nullopt;
  comparison.sides[1] =
      statsOf(*wholes[1], 1, partner ? std::optional(*partner + 1) : ownPoint(1), options, watch);
  const Both<const Capture*> points{&comparison.sides[0]->point, &comparison.sides[1]->point};
  addNotes(comparison);

  const auto explained = [&](std::size_t side) {
    const Stats& stats = *comparison.sides.at(side);
    return stats.report.part ? std::make_shared<const Explanation>(
                                   explainPart(stats.report.part, stats.point.platform, {watch.stop}))
                             : nullptr;
  };
  auto explanationOfB = std::async(std::launch::async, explained, 1);
  comparison.explanations = {explained(0), explanationOfB.get()};

  std::vector<std::string> causes;
  std::optional<std::string> obstacle;
  if (comparison.part(0) != nullptr && comparison.part(1) != nullptr) {
    obstacle = compareParts(comparison, options.scope, causes, watch);
  } else {
    leaveUnmatched(comparison);
  }
  if (points[0]->scenario && points[1]->scenario) obstacle = unlikeScenarios(points);
  if (const auto untraced = untracedDifference(points);
      untraced && options.scope.range.value_or(kMeasuredRange) == kMeasuredRange) {
    comparison.differences.insert(comparison.differences.begin(), *untraced);
  }
  if (options.scope.steps) {
    comparison.differences.insert(
        comparison.differences.begin(),
        stepDifference({&*comparison.sides[0]->steps, &*comparison.sides[1]->steps}));
  }
  const auto time = std::ranges::find(comparison.differences, Difference::Group::Time, &Difference::group);
  comparison.verdict =
      verdictOn(time == comparison.differences.end() ? std::nullopt : std::optional(*time), obstacle);
  if (comparison.verdict.kind >= SpeedVerdict::Kind::Faster) {
    comparison.sentences.insert(comparison.sentences.begin(), causes.begin(), causes.end());
  }
  if (comparison.ofSweeps) {
    comparison.verdict = verdictOnSweeps(wholes);
    comparison.sentences.clear();
  }

  comparison.environment = environmentsOf(comparison.ofSweeps ? wholes : points);
  comparison.sentences.push_back(comparabilitySentence(comparison.environment));
  comparison.plots = overlaid({&comparison.sides[0]->answer.plots, &comparison.sides[1]->answer.plots});
  comparison.verdict.gaps = gapsOf({captures[0].get(), captures[1].get()});
  return comparison;
}

}  // namespace overlapse
