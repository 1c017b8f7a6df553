#include "core/analysis/step_pieces.h"

#include <algorithm>
#include <map>

#include "core/explain/knowledge/framework.h"
#include "core/statistics/step_times.h"

namespace overlapse {
namespace {

/// By StackId: the known piece that a stack is in, and the stack at which that begins.
struct NamedStack {
  const KnownPiece* known = nullptr;
  StackId from = StackId::None;
};

/// Of the GPU's time or of the host's, whichever is more.
double shareOf(const StepTimes& own, const StepTimes& all) {
  return std::max(ratio(own.gpu, std::max(all.gpu, Nanos(1))),
                  ratio(own.host + own.waiting, std::max(all.host + all.waiting, Nanos(1))));
}

std::vector<KnownPiece> knownPiecesOf(const Trace& trace) {
  const Framework framework = frameworkOf(trace);
  std::vector<KnownPiece> all = knowledge().pieces;
  std::erase_if(all, [&](const KnownPiece& own) {
    return own.framework != Framework::Cuda && own.framework != framework;
  });
  return all;
}

const KnownPiece* knownPieceAt(const Stacks& stacks, StackId stack, std::span<const KnownPiece> all) {
  const auto found = std::ranges::find_if(all, [&](const KnownPiece& piece) {
    return std::ranges::any_of(piece.frames,
                               [&](const CallPattern& call) { return call.fits(stacks, stack); });
  });
  return found == all.end() ? nullptr : &*found;
}

std::string nameOfRange(const std::string& range, std::span<const KnownPiece> all) {
  const Frame frame{.function = range};
  for (const KnownPiece& piece : all) {
    const auto fits = [&](const CallPattern& call) { return !call.caller && call.frame.fits(frame); };
    if (std::ranges::any_of(piece.frames, fits)) return piece.name;
  }
  return stepNameOf(range);
}

/// Decides which piece each stack of the steps belongs to.
class StackPieces {
public:
  /// Where the loop is a package's, its lines are the step's.
  StackPieces(const Trace& trace, const TimesByPlace& times, std::span<const KnownPiece> known,
              bool inPackage)
      : trace_(&trace),
        inPackage_(inPackage),
        under_(trace.stacks.size()),
        named_(trace.stacks.size()),
        lines_(trace.stacks.size()) {
    for (const auto& [place, own] : times) {
      if (place.first != StackId::None) under_[number(place.first)] += own;
    }
    // A caller's id is lower than its callee's.
    for (std::uint32_t i = trace.stacks.size(); i-- > 1;) under_[callerOf(i)] += under_[i];
    findNames(known);
    findLines();
  }

  [[nodiscard]] const NamedStack& nameOf(StackId stack) const { return named_[number(stack)]; }
  /// As Sites::placeOf() has it.
  [[nodiscard]] StackId lineOf(StackId stack) const { return trace_->sites.placeOf(lines_[number(stack)]); }

private:
  [[nodiscard]] std::uint32_t callerOf(std::uint32_t stack) const {
    return number(trace_->stacks.callerOf(StackId{stack}));
  }

  void findNames(std::span<const KnownPiece> all) {
    for (std::uint32_t i = 1; i < named_.size(); ++i) {
      NamedStack& own = named_[i] = named_[callerOf(i)];
      if (under_[i].total() == Nanos{} || (own.known != nullptr && !own.known->callsBack)) continue;
      const KnownPiece* known = knownPieceAt(trace_->stacks, StackId{i}, all);
      if (known != nullptr && (own.known == nullptr || known->name != own.known->name)) {
        own = {known, StackId{i}};
      }
    }
  }

  // A line that has most of the step, or a known piece further down, is only the way to the step's own lines.
  void findLines() {
    std::vector<bool> leadsOn(lines_.size());
    for (std::uint32_t i = trace_->stacks.size(); i-- > 1;) {
      if (named_[i].from == StackId{i} || leadsOn[i]) leadsOn[callerOf(i)] = true;
    }
    std::vector<bool> settled(lines_.size());
    for (std::uint32_t i = 1; i < lines_.size(); ++i) {
      const StackId stack{i};
      const Site& site = trace_->sites.of(stack);
      const bool isLine =
          !settled[callerOf(i)] && (site.line == stack || (inPackage_ && site.inPackage == stack));
      lines_[i] = isLine ? stack : lines_[callerOf(i)];
      settled[i] = settled[callerOf(i)] || (isLine && !leadsOn[i] && shareOf(under_[i], under_[0]) < 0.75);
    }
  }

  const Trace* trace_;
  bool inPackage_;
  // By StackId.
  std::vector<StepTimes> under_;
  std::vector<NamedStack> named_;
  std::vector<StackId> lines_;
};

struct PieceTally {
  StepTimes times;
  std::map<StackId, Nanos> byLine;
};

/// By name, or else by Sites::placeOf() its line. The rest has neither.
using PieceTallies = std::map<std::pair<std::string, StackId>, PieceTally>;

PieceTallies talliesOf(const Trace& trace, const TimesByPlace& times, bool inPackage) {
  const std::vector<KnownPiece> all = knownPiecesOf(trace);
  const StackPieces pieces(trace, times, all, inPackage);
  PieceTallies tallies;
  // What else such a line does, as in loss = f(model(x)), goes with its piece.
  std::map<StackId, std::string> nameOfLine;
  for (const auto& [place, own] : times) {
    const auto [known, from] = pieces.nameOf(place.first);
    if (known == nullptr) continue;
    const StackId line = pieces.lineOf(trace.stacks.callerOf(from));
    PieceTally& tally = tallies[{known->name, StackId::None}];
    tally.times += own;
    tally.byLine[line] += own.total();
    const auto [entry, isNew] = nameOfLine.try_emplace(line, known->name);
    if (line == StackId::None || entry->second != known->name) entry->second.clear();
  }
  for (const auto& [place, own] : times) {
    const auto& [stack, range] = place;
    if (pieces.nameOf(stack).known != nullptr) continue;
    const StackId line = pieces.lineOf(stack);
    const std::string name = range ? nameOfRange(trace.names[*range], all) : nameOfLine[line];
    tallies[{name, name.empty() ? line : StackId::None}].times += own;
  }
  return tallies;
}

}  // namespace

std::vector<StepPiece> piecesOfSteps(const Part& part, const Steps& steps) {
  constexpr std::ptrdiff_t kMostPieces = 8;
  const Trace& trace = *part.trace;

  const auto isOfLibrary = [](std::string_view range) {
    return isRangeOfLibrary(range) || launcherOf(range) != Launcher::Program;
  };
  const PieceTallies tallies = talliesOf(trace, timesOfSteps(part, steps, isOfLibrary),
                                         steps.loop && !steps.loop->libraryFunction.empty());
  std::vector<const PieceTallies::value_type*> kept;
  StepTimes all;
  for (const auto& entry : tallies) all += kept.emplace_back(&entry)->second.times;
  // An optimizer's name is worth a row even where it takes little.
  std::erase_if(kept, [&](const auto* entry) {
    const auto& [name, line] = entry->first;
    const StepTimes& own = entry->second.times;
    return (name.empty() && line == StackId::None) ||
           shareOf(own, all) < (name.empty() || own.gpu == Nanos{} ? 0.02 : 0.002);
  });
  std::ranges::stable_sort(kept, std::greater(),
                           [&](const auto* entry) { return shareOf(entry->second.times, all); });
  kept.erase(kept.begin() + std::min(kMostPieces, std::ssize(kept)), kept.end());
  if (kept.size() < 2) return {};
  std::ranges::stable_sort(kept, {}, [](const auto* entry) {
    const StepTimes& own = entry->second.times;
    return own.gpu == Nanos{} ? -1 : own.lateness / static_cast<double>(own.gpu.count());
  });

  std::vector<StepPiece> pieces;
  StepPiece rest{.gpu = all.gpu, .host = all.host, .waiting = all.waiting};
  for (const auto* entry : kept) {
    const auto& [times, byLine] = entry->second;
    const auto most = std::ranges::max_element(byLine, {}, [](const auto& line) { return line.second; });
    pieces.push_back({entry->first.first, most == byLine.end() ? entry->first.second : most->first, times.gpu,
                      times.host, times.waiting});
    rest.gpu -= times.gpu;
    rest.host -= times.host;
    rest.waiting -= times.waiting;
  }
  if (rest.gpu + rest.host + rest.waiting > Nanos{}) pieces.push_back(rest);
  return pieces;
}

}  // namespace overlapse
