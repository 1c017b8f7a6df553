#include "core/scenario/reference.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "core/base/overloaded.h"

namespace overlapse {
namespace {

/// The bytes of its stream's buffer that an action touches.
std::uint64_t reachOf(const Scenario& scenario, const Action& action) {
  return std::visit(
      Overloaded{
          [&](const step::Launch& s) { return sizeOf(s, s.kernels[action.slot]).elements * sizeof(float); },
          [](const step::Copy& s) { return s.size; }, [](const step::Memset& s) { return s.size; },
          [](const auto&) { return std::uint64_t{0}; }},
      scenario.steps[action.step].work);
}

bool racesWithItsStream(const Step& step, const Scenario& scenario) {
  const bool async =
      std::visit(Overloaded{[](const step::Copy& s) { return s.async; },
                            [](const step::Memset& s) { return s.async; }, [](const auto&) { return true; }},
                 step.work);
  return !async && !scenario.streams.blocking && step.on.kind != Target::Kind::Default;
}

std::vector<Sample> pickSamples(StreamNumber stream, const std::set<std::uint64_t>& reaches) {
  std::set<std::uint64_t> elements;
  for (const std::uint64_t reach : reaches) {
    if (const std::uint64_t count = reach / sizeof(float); count > 0) {
      elements.insert({0, count * 5 / 13, count - 1});
    }
  }
  for (const std::uint64_t reach : reaches) {
    if (reach % sizeof(float) != 0) elements.erase(reach / sizeof(float));  // It is written in part.
  }
  std::vector<Sample> samples;
  samples.reserve(elements.size());
  for (const std::uint64_t element : elements) {
    samples.push_back({stream, element, std::bit_cast<float>(0x01010101U * kInitialByte)});
  }
  return samples;
}

void apply(const Work& work, const Action& action, Sample& sample) {
  std::visit(Overloaded{[&](const step::Launch& s) {
                          sample.onDevice =
                              traitsOf(s.kernels[action.slot]).reference(sample.onDevice, s.iterations);
                        },
                        [&](const step::Copy& s) {
                          if (s.direction == Direction::Upload) {
                            sample.onDevice = uploadedValue(sample.element);
                          }
                          if (s.direction == Direction::Download) {
                            sample.downloaded.at(static_cast<std::size_t>(s.memory)) = sample.onDevice;
                          }
                        },
                        [&](const step::Memset&) { sample.onDevice = 0; }, [](const auto&) {}},
             work);
}

}  // namespace

std::vector<Sample> expectedSamples(const Scenario& scenario, const Plan& plan) {
  if (std::ranges::any_of(scenario.steps,
                          [&](const Step& step) { return racesWithItsStream(step, scenario); })) {
    return {};
  }

  std::vector<std::set<std::uint64_t>> reaches(plan.buffers.size());
  for (const Action& action : plan.actions) reaches[action.stream].insert(reachOf(scenario, action));
  std::vector<std::vector<Sample>> byStream;
  byStream.reserve(reaches.size());
  for (const auto& reach : reaches) {
    byStream.push_back(pickSamples(static_cast<StreamNumber>(byStream.size()), reach));
  }

  for (const Action& action : plan.actions) {
    const std::uint64_t count = reachOf(scenario, action) / sizeof(float);
    for (Sample& sample : byStream[action.stream]) {
      if (sample.element < count) apply(scenario.steps[action.step].work, action, sample);
    }
  }
  std::vector<Sample> samples;
  for (const auto& ofStream : byStream) samples.insert(samples.end(), ofStream.begin(), ofStream.end());
  return samples;
}

bool sameResult(float a, float b) {
  return std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b) ||
         (std::isnan(a) && std::isnan(b));
}

}  // namespace overlapse
