#include "core/explain/knowledge/activities.h"

#include "core/explain/fixes/remedy_table.h"

namespace overlapse::explain {

bool Activities::Found::goesWhole() const {
  return known != nullptr && infoOf(known->remedy).line == RemedyInfo::Line::OfActivity;
}

PlaceId Activities::Found::place() const {
  return static_cast<PlaceId>(known - knowledge().activities.data() + 1);
}

const KnownActivity& activityAt(PlaceId place) {
  return knowledge().activities.at(number(place) - 1);
}

std::vector<bool> preparingStacksOf(const Stacks& stacks) {
  const Activities activities(stacks);
  std::vector<bool> preparing;
  for (std::uint32_t i = 0; i < stacks.size(); ++i) {
    const KnownActivity* known = activities.of(StackId{i}).known;
    preparing.push_back(known != nullptr &&
                        (known->remedy == Remedy::CompileOnce || known->remedy == Remedy::TuneOnce));
  }
  return preparing;
}

Activities::Activities(const Stacks& stacks) {
  // There are far fewer frames than stacks, and most fit no pattern.
  std::vector<std::vector<std::pair<const KnownActivity*, const CallPattern*>>> ofFrame;
  for (const Frame& frame : stacks.frames()) {
    auto& own = ofFrame.emplace_back();
    for (const KnownActivity& activity : knowledge().activities) {
      for (const CallPattern& pattern : activity.frames) {
        if (pattern.frame.fits(frame)) own.emplace_back(&activity, &pattern);
      }
    }
  }
  for (std::uint32_t i = 1; i < stacks.size(); ++i) {
    const StackId stack{i};
    Found found = of(stacks.callerOf(stack));
    for (const auto& [activity, pattern] : ofFrame[number(stacks.topOf(stack))]) {
      if (found.known == nullptr && pattern->fits(stacks, stack)) found = {activity, stack};
    }
    found_.push_back(found);
  }
}

}  // namespace overlapse::explain
