#include "core/run/call_times.h"

#include <map>

#include "core/base/overloaded.h"
#include "core/scenario/plan.h"
#include "core/scenario/step_fields.h"

namespace overlapse {
namespace {

CallTimes describe(const Step& step, const Action& action, const Plan& plan) {
  constexpr auto kAllocators = spellings("cudaMalloc", "cudaMallocHost", "cudaMallocAsync", "Reuse");
  constexpr auto kReleasers = spellings("cudaFree", "cudaFreeHost", "cudaFreeAsync", "Keep");
  const auto memory = [&] { return static_cast<std::size_t>(plan.allocations[action.slot].memory); };
  using Named = std::pair<std::string_view, CallRole>;
  const auto [call, role] = std::visit(
      Overloaded{[](const step::CreateEvents& s) {
                   return Named(s.api == Api::Driver ? "cuEventCreate" : "cudaEventCreateWithFlags",
                                CallRole::CreateEvent);
                 },
                 [&](const step::Allocate&) { return Named(kAllocators.at(memory()), CallRole::Allocate); },
                 [&](const step::Free&) { return Named(kReleasers.at(memory()), CallRole::Free); },
                 [&](const auto&) { return Named(kindOf(step).label, CallRole::Other); }},
      step.work);
  return {action.step + 1U, std::string(call), role};
}

}  // namespace

std::vector<CallTimes> callTimesOf(const Scenario& scenario, const message::BatchTimes& measured) {
  if (measured.times.empty()) return {};
  const Plan plan = planOf(concrete(scenario));
  std::map<std::uint16_t, CallTimes> bySteps;
  for (std::size_t i = 0; i < measured.times.size() && !plan.batches.empty(); ++i) {
    const Plan::Batch& batch = plan.batches[i % plan.batches.size()];
    const Action& action = plan.actions[batch.first];
    CallTimes& times = bySteps[action.step];
    if (times.batches.empty()) times = describe(scenario.steps[action.step], action, plan);
    times.batches.push_back({batch.last - batch.first, measured.times[i],
                             batch.level + (times.role == CallRole::CreateEvent ? 0 : measured.memoryInUse)});
  }
  std::vector<CallTimes> steps;
  steps.reserve(bySteps.size());
  for (auto& [step, times] : bySteps) steps.push_back(std::move(times));
  return steps;
}

}  // namespace overlapse
