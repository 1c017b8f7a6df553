#include "core/explain/fixes/advice.h"

#include "core/explain/fixes/remedy_table.h"
#include "core/explain/knowledge/activities.h"

namespace overlapse::explain {
namespace {

/// What advice goes by.
struct AdvisedProgram {
  const Records& records;
  const Platform& platform;
  Framework framework;
};

/// The least counts: advice for a frame, and of those the outermost, since its library has the setting that
/// the user can reach. Then that of the framework, and last that for CUDA itself. Within each, advice that
/// rests on evidence goes first.
using Closeness = std::pair<std::size_t, bool>;

/// Nothing if the advice is not for that stack or that framework.
std::optional<Closeness> closenessOf(const KnownAdvice& advice, std::span<const StackId> path,
                                     const AdvisedProgram& program) {
  for (std::size_t depth = 0; depth < path.size(); ++depth) {
    for (const CallPattern& pattern : advice.frames) {
      if (pattern.fits(program.records.stacks, path[depth])) {
        return Closeness(pattern.caller ? depth - 1 : depth, advice.already.empty());
      }
    }
  }
  if (!advice.frames.empty()) return std::nullopt;
  if (advice.framework == program.framework) return Closeness(path.size(), advice.already.empty());
  if (advice.framework == Framework::Cuda) return Closeness(path.size() + 1, advice.already.empty());
  return std::nullopt;
}

/// Null if no file has any.
const Words* knownWordsFor(Remedy remedy, StackId stack, const AdvisedProgram& program) {
  const std::vector<StackId> path = program.records.stacks.pathTo(stack);
  const auto isShown = [&](const Evidence& evidence) {
    return evidence.isIn(program.records, program.platform);
  };
  const Words* words = nullptr;
  Closeness best;
  for (const KnownAdvice& advice : knowledge().advice) {
    if (!advice.remedies[indexOf(remedy)]) continue;
    const std::optional<Closeness> own = closenessOf(advice, path, program);
    if (!own || (words != nullptr && *own >= best)) continue;
    if (advice.already.empty() || std::ranges::any_of(advice.already, isShown)) {
      words = &advice.words;
      best = *own;
    }
  }
  return words;
}

Words wordsFor(Remedy remedy, const Wait& wait, const AdvisedProgram& program) {
  const RemedyInfo& info = infoOf(remedy);
  const Words* known = knownWordsFor(remedy, wait.stack, program);
  if (known == nullptr && info.line == RemedyInfo::Line::OfActivity) known = &activityAt(wait.place).words;
  Words words = known == nullptr ? Words() : *known;
  if (words.title.empty()) words.title = info.title;
  if (words.assumes.empty()) words.assumes = info.assumes;
  if (words.fix.empty()) std::tie(words.fix, words.code) = std::tie(info.advice.fix, info.advice.code);
  return words;
}

}  // namespace

void addAdvice(Finding& finding, const Records& records, const Platform& platform, Framework framework) {
  const AdvisedProgram program{records, platform, framework};
  const Words words = wordsFor(finding.remedy(), finding.example, program);
  if (!words.title.empty()) finding.title = words.title;
  std::tie(finding.fix, finding.code, finding.assumes) = std::tie(words.fix, words.code, words.assumes);
  if (const auto& wait = finding.lateness ? finding.lateness->wait : std::nullopt;
      wait && wait->remedy != Remedy::FewerLaunches && infoOf(wait->remedy).edit != nullptr) {
    const Words own = wordsFor(wait->remedy, *wait, program);
    std::tie(finding.fix, finding.code) = std::pair("On the late rank: " + own.fix, own.code);
  }
  std::string_view link = " The wait would then move to the next call, so also: ";
  for (const PlacedRemedy& other : everywhere(finding.alongWith)) {
    const Words own = wordsFor(other.remedy, finding.example, program);
    // A library's setting can end both.
    if (own.fix == words.fix) continue;
    (finding.fix += std::exchange(link, " ")) += own.fix;
    (finding.assumes += " ") += own.assumes;
  }
}

}  // namespace overlapse::explain
