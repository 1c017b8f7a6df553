#include "core/statistics/loops.h"

#include <numeric>

#include "core/statistics/period.h"

namespace overlapse {
namespace {

constexpr std::size_t kFewestPasses = 3;

/// A call that issued operations.
struct LaunchCall {
  /// Of its first operation, in the launches.
  std::uint32_t position = 0;
  StackId stack = StackId::None;
  bool computes = false;
  bool uploads = false;
  /// Whether another thread went on to launch for its line, as autograd's does in a backward pass.
  bool handsOver = false;
};

/// Positions in some calls: where each pass begins, and then where the last one ends.
using Passes = std::vector<std::size_t>;

/// What one frame has called, or one line of that frame.
struct Branch {
  StackId stack = StackId::None;
  /// How many different stacks launch under it. That measures its code, however often that runs.
  std::size_t code = 0;
  std::size_t calls = 0;
  /// How often the program came to it from another branch.
  std::size_t visits = 0;
  /// Its first and its last call.
  std::size_t first = 0;
  std::size_t last = 0;
};

/// The place where the stacks of some calls part.
struct Fork {
  std::span<const LaunchCall> calls;
  StackId common = StackId::None;
  /// In order of their first call. There is one if all calls have the same stack.
  std::vector<Branch> branches;
  /// For each call.
  std::vector<std::uint32_t> branchOf;
  /// Of all branches together.
  std::size_t code = 0;
  /// Whether the branches are lines of functions of one name.
  bool oneFunction = true;
  /// How many modules' forward() it lies in.
  std::size_t modules = 0;
};

struct Candidate {
  Loop loop;
  std::size_t code = 0;
  /// What its passes would take if each were as the median one, which leaves first-time work out.
  Nanos time{};
  /// Whether most passes upload their input or run a backward pass. A model's layers do neither.
  bool takesBatches = false;
  bool mayBeLayers = false;
  /// Whether most passes run a backward pass.
  bool trains = false;

  /// Its claim against a loop beside it. In a short recording an evaluation easily takes longer than the
  /// training that people came for.
  [[nodiscard]] Nanos weight() const { return trains ? time : time / 10; }
  [[nodiscard]] bool hasBranch(StackId stack) const {
    return std::ranges::binary_search(loop.branches, stack);
  }
  [[nodiscard]] std::size_t passes() const { return loop.bounds.size() - 1; }
  [[nodiscard]] bool overlaps(std::size_t first, std::size_t last) const {
    return first < loop.bounds.back() && loop.bounds.front() <= last;
  }
  /// Too few to judge a program by.
  [[nodiscard]] bool hasFewPasses() const { return passes() < 5; }
};

// Epochs and steps nest just as steps and layers do, and what a loop does in every tenth pass looks like an
// outer loop. So the outer loop is the step, unless there is a reason for the inner one.
bool isBetterStep(const Candidate& inner, const Candidate& outer) {
  if (inner.mayBeLayers || inner.passes() <= outer.passes() || inner.time < outer.time / 4) return false;
  if (outer.hasFewPasses()) return true;
  if (inner.takesBatches) return 3 * inner.code >= outer.code;
  return !outer.takesBatches && 10 * inner.code >= 9 * outer.code;
}

/// `branch` is where it runs, in the fork of the other.
bool beats(const Candidate& candidate, StackId branch, const std::optional<Candidate>& other) {
  if (!other) return true;
  const std::vector<std::size_t>& bounds = candidate.loop.bounds;
  const bool weighsMore = candidate.weight() > other->weight();
  if (!other->overlaps(bounds.front(), bounds.back() - 1)) return weighsMore;
  if (other->hasBranch(branch)) return isBetterStep(candidate, *other);
  // They take turns, as training and evaluation do.
  return weighsMore && !candidate.mayBeLayers && (other->hasFewPasses() || 3 * candidate.code >= other->code);
}

void keepWeightier(std::optional<Candidate>& best, std::optional<Candidate> other) {
  if (other && (!best || other->weight() > best->weight())) best = std::move(other);
}

/// For each branch, how many of the times between two visits of that one it comes in.
std::vector<std::size_t> turnsWith(const Fork& fork, const Branch& own) {
  std::vector<std::size_t> turns(fork.branches.size());
  std::vector<std::size_t> lastTurn(fork.branches.size());
  std::size_t turn = 0;
  for (std::size_t i = own.first; i < own.last; ++i) {
    const std::uint32_t branch = fork.branchOf[i];
    if (&fork.branches[branch] == &own) ++turn;
    if (std::exchange(lastTurn[branch], turn) != turn) ++turns[branch];
  }
  return turns;
}

/// The branches that take turns with one, and are come to at least as often.
struct Body {
  std::vector<std::uint32_t> branches;
  /// A pass begins at the first of them, once the last of those that come once in a pass has been reached.
  std::uint32_t head = 0;
  std::uint32_t tail = 0;
  std::size_t code = 0;
  std::size_t end = 0;
};

/// Marks as `taken` the branches that come about as often as `rarest`.
Body bodyAround(const Fork& fork, const Branch& rarest, std::vector<bool>& taken) {
  Body body;
  std::size_t most = 0;
  const std::vector<std::size_t> turns = turnsWith(fork, rarest);
  for (std::uint32_t i = 0; i < fork.branches.size(); ++i) {
    const Branch& branch = fork.branches[i];
    if (branch.visits < rarest.visits || (2 * turns[i]) + 1 < rarest.visits) continue;
    body.branches.push_back(i);
    body.code += branch.code;
    body.end = std::max(body.end, branch.last + 1);
    if (branch.visits > rarest.visits + 1 + (rarest.visits / 10)) continue;
    taken[i] = true;
    most = std::max(most, branch.visits);
    if (branch.visits + 1 >= most) body.tail = i;
  }
  body.head = body.branches.front();
  return body;
}

Passes passesThrough(const Body& body, const Fork& fork) {
  Passes passes;
  bool ended = true;
  for (std::size_t i = fork.branches[body.head].first; i < body.end; ++i) {
    const std::uint32_t branch = fork.branchOf[i];
    if (i > 0 && branch == fork.branchOf[i - 1]) continue;
    if (branch == body.head && std::exchange(ended, false)) passes.push_back(i);
    ended = ended || branch == body.tail;
  }
  // A pass that ends in the branch in which the next begins, as `(a @ b).relu() @ c` does, has to keep its
  // end.
  const auto isHead = [&](std::uint32_t branch) { return branch == body.head; };
  const auto rest = std::span(fork.branchOf).subspan(passes.back(), body.end - passes.back());
  if (passes.size() > 1 && std::ranges::all_of(rest, isHead)) {
    passes.pop_back();
    for (std::size_t& first : std::span(passes).subspan(1)) {
      if (std::ranges::all_of(std::span(fork.branchOf).subspan(first, rest.size() + 1), isHead)) {
        first += rest.size();
      }
    }
  }
  passes.push_back(body.end);
  return passes;
}

class LoopFinder {
public:
  LoopFinder(const Trace& trace, std::span<const Launch> launches)
      : trace_(&trace), launches_(launches), branchOfStack_(trace.stacks.size(), kNoRow) {}

  [[nodiscard]] std::optional<Candidate> find() {
    std::optional<Candidate> best;
    for (const std::vector<LaunchCall>& calls : callsByThread()) keepWeightier(best, bestIn(calls, 0));
    return best;
  }

private:
  /// Only those with a line. A line belongs to the first thread that launches from it.
  [[nodiscard]] std::vector<std::vector<LaunchCall>> callsByThread() const {
    std::vector<std::vector<LaunchCall>> byThread(trace_->threads.size());
    std::vector<std::optional<ThreadId>> owners(trace_->stacks.size());
    Row previous = kNoRow;
    for (std::uint32_t i = 0; i < launches_.size(); ++i) {
      const Row row = trace_->issuingCall[launches_[i].row];
      if (row == kNoRow || std::exchange(previous, row) == row) continue;
      const HostSpan& call = trace_->calls.info[row];
      const StackId line = trace_->sites.of(call.stack).line;
      if (line == StackId::None) continue;
      std::optional<ThreadId>& owner = owners[number(line)];
      owner = owner.value_or(call.thread);
      std::vector<LaunchCall>& calls = byThread[number(*owner)];
      if (owner != call.thread) {
        calls.back().handsOver = true;
        continue;
      }
      const Shape& shape = trace_->shapeOf(launches_[i].row);
      const bool computes =
          shape.kind == OperationKind::Kernel || shape.kind == OperationKind::Graph || shape.graphNode;
      calls.push_back({i, call.stack, computes, shape.direction == CopyDirection::HostToDevice});
    }
    return byThread;
  }

  [[nodiscard]] Fork forkOf(std::span<const LaunchCall> calls) {
    const Stacks& stacks = trace_->stacks;
    Fork fork{calls, calls.front().stack};
    std::vector<StackId> distinct;
    for (const LaunchCall& call : calls) {
      if (std::exchange(branchOfStack_[number(call.stack)], 0) == kNoRow) distinct.push_back(call.stack);
    }
    for (const StackId stack : distinct) fork.common = stacks.commonCallerOf(fork.common, stack);
    fork.code = distinct.size();
    std::map<StackId, std::uint32_t> numbers;
    for (const StackId stack : distinct) {
      const StackId callee = stacks.calleeTowards(fork.common, stack);
      const auto [known, isNew] = numbers.try_emplace(callee, static_cast<std::uint32_t>(numbers.size()));
      if (isNew) fork.branches.push_back({callee});
      ++fork.branches[known->second].code;
      branchOfStack_[number(stack)] = known->second;
      fork.oneFunction =
          fork.oneFunction && stacks[callee].function == stacks[fork.branches[0].stack].function;
    }
    fork.branchOf.reserve(calls.size());
    for (std::size_t i = 0; i < calls.size(); ++i) {
      Branch& branch = fork.branches[fork.branchOf.emplace_back(branchOfStack_[number(calls[i].stack)])];
      if (branch.calls++ == 0) branch.first = i;
      if (branch.calls == 1 || branch.last + 1 < i) ++branch.visits;
      branch.last = i;
    }
    for (const StackId stack : distinct) branchOfStack_[number(stack)] = kNoRow;
    for (StackId module = trace_->sites.of(fork.oneFunction ? fork.branches[0].stack : fork.common).module;
         module != StackId::None; module = trace_->sites.of(stacks.callerOf(module)).module) {
      ++fork.modules;
    }
    return fork;
  }

  /// Nothing for a loop that only copies, as in loading a model, that deals out one piece of work to several
  /// streams, or whose passes are only what another loop does now and then.
  [[nodiscard]] std::optional<Candidate> candidateOf(const Fork& fork, const Passes& passes, std::size_t code,
                                                     std::optional<LoopBody> body) const {
    if (passes.size() <= kFewestPasses) return std::nullopt;
    // What a package uploads in a loop of its own is seldom the program's input.
    const bool isUsers = trace_->sites.of(fork.common).inPackage == StackId::None && fork.modules == 0;
    Candidate candidate{.loop = {.scope = fork.common}, .code = code, .mayBeLayers = fork.modules > 1};
    std::ranges::transform(fork.branches, std::back_inserter(candidate.loop.branches), &Branch::stack);
    std::ranges::sort(candidate.loop.branches);
    if (!candidate.mayBeLayers) candidate.loop.body = std::move(body);
    std::vector<Nanos> lengths;
    std::size_t computing = 0;
    std::size_t batches = 0;
    std::size_t backward = 0;
    std::size_t inNextStream = 0;
    std::size_t interrupted = 0;
    const auto& operations = trace_->operations;
    for (std::size_t i = 1; i < passes.size(); ++i) {
      const auto pass = fork.calls.subspan(passes[i - 1], passes[i] - passes[i - 1]);
      if (std::ranges::any_of(pass, &LaunchCall::computes)) ++computing;
      if (std::ranges::any_of(pass,
                              [&](LaunchCall own) { return own.handsOver || (isUsers && own.uploads); })) {
        ++batches;
      }
      if (std::ranges::any_of(pass, &LaunchCall::handsOver)) ++backward;
      const Launch& first = launches_[candidate.loop.bounds.emplace_back(pass.front().position)];
      if (i + 1 == passes.size()) break;
      const Launch& next = launches_[fork.calls[passes[i]].position];
      lengths.push_back(operations.start[next.row] - operations.start[first.row]);
      if (operations.info[next.row].stream != operations.info[first.row].stream) ++inNextStream;
      if (next.stretch != first.stretch) ++interrupted;
    }
    candidate.loop.bounds.push_back(fork.calls[passes.back() - 1].position + std::size_t{1});
    if (2 * computing < candidate.passes() || 2 * std::max(inNextStream, interrupted) > lengths.size()) {
      return std::nullopt;
    }
    const auto median = lengths.begin() + ((std::ssize(lengths) - 1) / 2);
    std::ranges::nth_element(lengths, median);
    candidate.time = scaled(*median, static_cast<double>(candidate.passes()));
    candidate.takesBatches = 3 * batches >= 2 * candidate.passes();
    candidate.trains = 2 * backward >= candidate.passes();
    return candidate;
  }

  [[nodiscard]] LoopBody linesOf(const Fork& fork, StackId head, StackId tail) const {
    // The loop can be a framework's, which calls the user's code.
    const auto lineOf = [&](StackId stack) {
      const StackId line = trace_->sites.of(stack).line;
      return line == StackId::None ? trace_->sites.of(fork.calls.back().stack).line : line;
    };
    LoopBody body = loopBodyOf(trace_->stacks, lineOf(head), lineOf(tail));
    // Layers take turns in a package's forward() too, where the loop is the user's.
    if (head != tail && fork.modules == 0 && trace_->sites.of(head).inPackage == head) {
      body.libraryFunction = trace_->stacks[head].function;
    }
    return body;
  }

  /// Where one stack launches several kernels in turn, only their names tell the passes apart.
  [[nodiscard]] std::optional<Candidate> byPeriod(const Fork& fork) const {
    std::vector<NameId> names;
    names.reserve(fork.calls.size());
    for (const LaunchCall& call : fork.calls) {
      names.push_back(trace_->launchNameOf(launches_[call.position].row));
    }
    const Passes passes = iterationsOf(names, trace_->names.size());
    if (passes.empty()) return std::nullopt;
    const bool eachCall = passes.size() > fork.calls.size();
    return candidateOf(fork, passes, fork.code,
                       eachCall ? std::optional(linesOf(fork, fork.common, fork.common)) : std::nullopt);
  }

  /// A compiler writes a function anew for each shape, into a file of its own. Such code has no loop, so a
  /// pass ends where the program goes back in it.
  [[nodiscard]] std::optional<Candidate> byVersions(const Fork& fork) const {
    const auto frameOf = [&](const Branch& branch) -> const Frame& { return trace_->stacks[branch.stack]; };
    const auto isElsewhere = [&](const Branch& own) {
      return frameOf(own).file != frameOf(fork.branches[0]).file;
    };
    // Lambdas and the top levels of files all have one name, such as <lambda>.
    if (!fork.oneFunction || frameOf(fork.branches[0]).function.ends_with('>') ||
        trace_->sites.of(fork.common).line == StackId::None ||
        frameOf(fork.branches[0]).kind != FrameKind::Python ||
        std::ranges::none_of(fork.branches, isElsewhere)) {
      return std::nullopt;
    }
    Passes passes{0};
    for (std::size_t i = 1; i < fork.calls.size(); ++i) {
      if (fork.branchOf[i] == fork.branchOf[i - 1]) continue;
      const Frame& before = frameOf(fork.branches[fork.branchOf[i - 1]]);
      const Frame& now = frameOf(fork.branches[fork.branchOf[i]]);
      if (now.line < before.line || now.file != before.file) passes.push_back(i);
    }
    passes.push_back(fork.calls.size());
    return candidateOf(fork, passes, fork.code, linesOf(fork, fork.common, fork.common));
  }

  /// Of the loops whose lines are the fork's branches.
  [[nodiscard]] std::optional<Candidate> byTurns(const Fork& fork) const {
    std::vector<std::size_t> order(fork.branches.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return fork.branches[i].visits; });
    std::vector<bool> taken(order.size());
    std::optional<Candidate> best;
    for (const std::size_t rarest : order) {
      if (taken[rarest] || fork.branches[rarest].visits < kFewestPasses) continue;
      const Body body = bodyAround(fork, fork.branches[rarest], taken);
      if (body.branches.size() < 2) continue;
      auto next = candidateOf(fork, passesThrough(body, fork), body.code,
                              linesOf(fork, fork.branches[body.head].stack, fork.branches[body.tail].stack));
      if (!next) continue;
      next->loop.branches.clear();
      for (const std::uint32_t i : body.branches) next->loop.branches.push_back(fork.branches[i].stack);
      std::ranges::sort(next->loop.branches);
      if (beats(*next, fork.branches[rarest].stack, best)) best = std::move(next);
      // What repeats within one call of a model is its layers.
      if (fork.modules > 0) break;
    }
    return best;
  }

  [[nodiscard]] std::optional<Candidate> bestAt(const Fork& fork) const {
    if (fork.branches.size() == 1) return byPeriod(fork);
    if (auto versions = byVersions(fork)) return versions;
    auto turns = byTurns(fork);
    if (!turns || fork.modules == 0 || fork.oneFunction) return turns;
    // A container calls all its layers from one line, so each kind of them can come several times in a pass.
    auto period = byPeriod(fork);
    return period && !period->hasFewPasses() && 3 * period->passes() < 2 * turns->passes() ? period : turns;
  }

  // NOLINTNEXTLINE(misc-no-recursion): at most kDeepest calls deep.
  [[nodiscard]] std::optional<Candidate> bestIn(std::span<const LaunchCall> calls, std::size_t depth) {
    constexpr std::size_t kDeepest = 24;
    if (calls.size() < kFewestPasses || depth == kDeepest) return std::nullopt;
    const Fork fork = forkOf(calls);
    std::optional<Candidate> own = bestAt(fork);
    if (fork.branches.size() == 1 || (own && fork.modules > 0)) return own;
    std::vector<std::vector<LaunchCall>> within(fork.branches.size());
    for (std::size_t i = 0; i < within.size(); ++i) {
      const Branch& branch = fork.branches[i];
      const bool cannotWin = own && !own->hasFewPasses() && 3 * branch.code < own->code &&
                             own->overlaps(calls[branch.first].position, calls[branch.last].position);
      if (!cannotWin) within[i].reserve(branch.calls);
    }
    for (std::size_t i = 0; i < calls.size(); ++i) {
      if (auto& list = within[fork.branchOf[i]]; list.capacity() > 0) list.push_back(calls[i]);
    }
    std::optional<Candidate> inner;
    for (std::size_t i = 0; i < within.size(); ++i) {
      auto next = bestIn(within[i], depth + 1);
      if (next && beats(*next, fork.branches[i].stack, own)) keepWeightier(inner, std::move(next));
    }
    return inner ? std::move(inner) : std::move(own);
  }

  const Trace* trace_;
  std::span<const Launch> launches_;
  /// All kNoRow, except while a fork is made.
  std::vector<std::uint32_t> branchOfStack_;
};

}  // namespace

bool Loop::hasInBody(const Stacks& stacks, StackId stack) const {
  return stack != StackId::None && stacks.commonCallerOf(scope, stack) == scope &&
         std::ranges::binary_search(branches, stacks.calleeTowards(scope, stack));
}

std::optional<Loop> mainLoopOf(const Trace& trace, std::span<const Launch> launches) {
  std::optional<Candidate> best = LoopFinder(trace, launches).find();
  if (!best) return std::nullopt;
  // The last call can have issued many operations.
  std::size_t& end = best->loop.bounds.back();
  const Row last = trace.issuingCall[launches[end - 1].row];
  while (end < launches.size() && trace.issuingCall[launches[end].row] == last) ++end;
  return std::move(best->loop);
}

}  // namespace overlapse
