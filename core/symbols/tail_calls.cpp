#include "core/symbols/tail_calls.h"

#include <algorithm>

#include "core/symbols/binary.h"
#include "core/trace/names/call_kinds.h"
#include "core/trace/stacks/function_names.h"
#include "core/trace/stacks/machine_code.h"

namespace overlapse::symbols {
namespace {

/// Without what marks a version, or a part that the compiler has split off.
std::string_view plainSymbol(std::string_view symbol) {
  return symbol.substr(0, symbol.find_first_of(".@"));
}

/// The addresses of jumps, the outermost first.
using Jumps = std::vector<std::uint64_t>;

/// Which function of one binary jumps to which.
class JumpGraph {
public:
  /// Its start is 0 if it is another binary's.
  struct Target {
    std::string_view symbol;
    std::uint64_t start = 0;
  };

  explicit JumpGraph(const std::string& path) : code_(machineCodeOf(path)) {
    for (const auto& [start, function] : code_.functions) starts_.try_emplace(function.symbol, start);
  }

  /// Empty if there is none.
  [[nodiscard]] std::string_view symbolAt(std::uint64_t address) const {
    const auto next = code_.functions.upper_bound(address);
    if (next == code_.functions.begin()) return {};
    const auto& [start, function] = *std::prev(next);
    return address - start < function.size ? plainSymbol(function.symbol) : "";
  }

  [[nodiscard]] std::optional<Target> functionNamed(std::string_view symbol) const {
    const auto found = starts_.find(symbol);
    return found == starts_.end() ? std::nullopt : std::optional(Target{symbol, found->second});
  }

  /// Of the call that ends at that address. Its symbol is empty if it goes through a pointer.
  [[nodiscard]] std::optional<Target> calleeAt(std::uint64_t last) const {
    const auto call = callBefore(code_.bytesAt(last + 1 - kLongestCall, kLongestCall), last + 1);
    if (!call) return std::nullopt;
    if (call->kind == CallInstruction::Kind::Direct) return targetAt(call->address);
    return call->kind == CallInstruction::Kind::ThroughSlot ? importAt(call->address).value_or(Target{})
                                                            : Target{};
  }

  /// Two at most, which is enough to know that there is no one way.
  template <typename Fits>
  std::vector<Jumps> waysFrom(std::uint64_t start, const Fits& fits) {
    std::vector<Jumps> ways;
    std::set<std::uint64_t> seen{start};
    std::vector<std::pair<std::uint64_t, Jumps>> open{{start, {}}};
    while (!open.empty() && ways.size() < 2) {
      const auto [function, soFar] = std::move(open.back());
      open.pop_back();
      for (const auto& [from, to] : jumpsOf(function)) {
        Jumps way = soFar;
        way.push_back(from);
        if (fits(to.symbol)) {
          ways.push_back(way);
        } else if (to.start != 0 && seen.insert(to.start).second) {
          open.emplace_back(to.start, way);
        }
      }
    }
    return ways;
  }

  [[nodiscard]] bool jumpsAway(std::uint64_t start) { return !jumpsOf(start).empty(); }

  /// From any function but the one that nvcc makes of the kernel itself.
  std::vector<Jumps> waysToStub(std::string_view stub) {
    for (const auto& [start, function] : code_.functions) jumpsOf(start);
    // The stub's symbol has the kernel's in it.
    const auto isKernel = [&](std::string_view symbol) {
      return symbol == stub || stub.find("__device_stub_" + std::string(symbol)) != std::string_view::npos;
    };
    std::vector<Jumps> ways;
    for (const auto& [start, jumps] : jumps_) {
      for (const auto& [from, to] : jumps) {
        if (isKernel(to.symbol) && to.start != 0 && !isKernel(symbolAt(start))) ways.push_back({from});
      }
    }
    return ways;
  }

private:
  [[nodiscard]] std::optional<Target> importAt(std::uint64_t slot) const {
    const auto found = code_.imports.find(slot);
    if (found == code_.imports.end()) return std::nullopt;
    // A library calls its own functions this way too.
    return functionNamed(found->second).value_or(Target{found->second});
  }

  [[nodiscard]] std::optional<Target> targetAt(std::uint64_t address) const {
    if (code_.functions.contains(address)) return Target{symbolAt(address), address};
    const auto slot = slotOfStub(code_.bytesAt(address, kLongestStub), address);
    return slot ? importAt(*slot) : std::nullopt;
  }

  const std::vector<std::pair<std::uint64_t, Target>>& jumpsOf(std::uint64_t start) {
    const auto [known, isNew] = jumps_.try_emplace(start);
    if (!isNew) return known->second;
    for (const auto& [from, to] : jumpsOutOf(code_.bytesAt(start, code_.functions.at(start).size), start)) {
      const std::optional<Target> target = targetAt(to);
      if (target && target->symbol != symbolAt(start)) known->second.emplace_back(from, *target);
    }
    return known->second;
  }

  MachineCode code_;
  std::map<std::string_view, std::uint64_t> starts_;
  std::map<std::uint64_t, std::vector<std::pair<std::uint64_t, Target>>> jumps_;
};

class Restorer {
public:
  Restorer(const Stacks& stacks, const std::set<std::string>& binaries)
      : stacks_(&stacks), binaries_(&binaries) {}

  /// The frames that are missing below `caller`. Without a `callee`, the driver's were left out there.
  const std::vector<Frame>& framesBetween(FrameId caller, std::optional<FrameId> callee) {
    const auto [known, isNew] = found_.try_emplace({caller, callee});
    if (isNew) {
      known->second = find(stacks_->frames()[caller], callee ? &stacks_->frames()[*callee] : nullptr);
    }
    return known->second;
  }

private:
  JumpGraph* graphOf(const std::string& binary) {
    return binaries_->contains(binary) ? &graphs_.try_emplace(binary, binary).first->second : nullptr;
  }

  std::string symbolOf(const Frame& frame) {
    if (const JumpGraph* graph = graphOf(frame.binary)) return std::string(graph->symbolAt(frame.address));
    const auto [known, isNew] = symbols_.try_emplace(frame.binary);
    if (isNew) {
      std::set<std::uint64_t> sorted;
      for (const Frame& other : stacks_->frames()) {
        if (other.binary == frame.binary) sorted.insert(other.address);
      }
      const std::vector addresses(sorted.begin(), sorted.end());
      const std::vector<Locations> found = lookUp(frame.binary, addresses, false);
      for (std::size_t i = 0; i < found.size(); ++i) {
        if (!found[i].empty()) known->second[addresses[i]] = plainSymbol(found[i].front().function);
      }
    }
    return known->second[frame.address];
  }

  static std::vector<Frame> framesOf(const std::vector<Jumps>& ways, const std::string& binary,
                                     bool matters) {
    if (ways.size() != 1) {
      return matters ? std::vector{Frame{.function = std::string(kLostCaller)}} : std::vector<Frame>();
    }
    std::vector<Frame> frames;
    for (const std::uint64_t jump : ways.front()) frames.push_back({.binary = binary, .address = jump});
    return frames;
  }

  std::vector<Frame> find(const Frame& caller, const Frame* callee) {
    JumpGraph* graph = graphOf(caller.binary);
    std::optional<JumpGraph::Target> called =
        graph == nullptr ? std::nullopt : graph->calleeAt(caller.address);
    if (!called || isApiCall(called->symbol)) return {};
    const std::string* binary = &caller.binary;
    if (called->start == 0) {
      graph = callee == nullptr ? nullptr : graphOf(callee->binary);
      if (graph == nullptr) return {};
      binary = &callee->binary;
      // Nothing calls a kernel's stub through a pointer, but a lambda or a virtual function can end with it.
      if (const std::string stub = symbolOf(*callee); called->symbol.empty() && isLaunchStub(stub)) {
        const std::vector<Jumps> ways = graph->waysToStub(stub);
        return framesOf(ways, *binary, !ways.empty());
      }
      called = graph->functionNamed(called->symbol);
    }
    if (!called || !graph->jumpsAway(called->start)) return {};
    if (callee == nullptr) {
      const auto ways = graph->waysFrom(called->start, [](std::string_view symbol) {
        return isApiCall(symbol) && !symbol.starts_with("cuda");
      });
      return framesOf(ways, *binary, !ways.empty());
    }
    const std::string wanted = symbolOf(*callee);
    if (wanted.empty() || wanted == called->symbol) return {};
    return framesOf(graph->waysFrom(called->start, [&](std::string_view symbol) { return symbol == wanted; }),
                    *binary, isLaunchStub(wanted) || isApiCall(wanted));
  }

  const Stacks* stacks_;
  const std::set<std::string>* binaries_;
  std::map<std::string, JumpGraph> graphs_;
  /// Of the other binaries, by address.
  std::map<std::string, std::map<std::uint64_t, std::string>> symbols_;
  std::map<std::pair<FrameId, std::optional<FrameId>>, std::vector<Frame>> found_;
};

}  // namespace

Table<StackId, StackId> restoreTailCalls(Records& records, const std::set<std::string>& binaries) {
  const Stacks old = std::exchange(records.stacks, {});
  Table<FrameId, FrameId> ids;
  for (const Frame& frame : old.frames()) ids.add(records.stacks.intern(frame));
  std::vector<bool> calls(old.size());
  for (std::uint32_t i = 1; i < old.size(); ++i) calls[number(old.callerOf(StackId{i}))] = true;

  Restorer restorer(old, binaries);
  const auto pushMissing = [&](StackId stack, StackId caller, std::optional<FrameId> callee) {
    if (caller == StackId::None || !binaries.contains(old[caller].binary)) return stack;
    for (const Frame& frame : restorer.framesBetween(old.topOf(caller), callee)) {
      stack = records.stacks.push(stack, frame);
    }
    return stack;
  };
  Table<StackId, StackId> renewed;
  renewed.add(StackId::None);
  for (std::uint32_t i = 1; i < old.size(); ++i) {
    const StackId caller = old.callerOf(StackId{i});
    const FrameId top = old.topOf(StackId{i});
    const StackId stack = records.stacks.push(pushMissing(renewed[caller], caller, top), ids[top]);
    renewed.add(calls[i] ? stack : pushMissing(stack, StackId{i}, std::nullopt));
  }
  for (GraphNode& node : records.graphNodes) node.stack = renewed[node.stack];
  return renewed;
}

}  // namespace overlapse::symbols
