#pragma once

#include <map>

#include "core/analysis/part.h"
#include "core/explain/wait.h"
#include "core/trace/platform.h"

namespace overlapse {

/// All waits of one cause.
struct Finding {
  /// The longest wait behind the name that holds most back.
  Wait example;
  /// The time in which the cause kept anything back: a union, and so never more than the window.
  Nanos held{};
  std::uint64_t waits = 0;
  std::string summary;
  std::string fix;
  /// A line or two of CUDA; empty if there is none to give.
  std::string code;

  [[nodiscard]] Cause cause() const { return example.cause; }
};

/// Why the work of a part did not overlap.
struct Explanation {
  std::shared_ptr<const Part> part;
  /// The one that held most back first. Those of under 2% of the GPU's busy time are left out.
  std::vector<Finding> findings;
  /// Whether none held work back for a tenth of that time.
  bool healthy = true;
  std::string verdict;
  /// False for a table, which has at most the calls that issued work.
  bool hasAllCalls = true;
  /// What this file cannot tell.
  std::vector<std::string> limits;
  /// Of any cause, in order of start. Those that block the host are under their thread, and the others under
  /// their stream.
  std::map<std::pair<SpanKind, std::uint32_t>, std::vector<Wait>> waits;
};

/// It goes by the records and the platform alone. The cost is about linear in the operations.
Explanation explainPart(const std::shared_ptr<const Part>& part, const Platform& platform,
                        const Watch& watch = {});

/// Sentences on what kept one operation from starting sooner.
std::vector<std::string> whyItWaited(const Explanation& explanation, const Platform& platform, Row operation);

}  // namespace overlapse
