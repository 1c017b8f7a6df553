#pragma once

#include "core/explain/fixes/remedy.h"

namespace overlapse {

namespace explain {
struct Fixing;
}

struct Advice {
  std::string_view fix;
  /// A line or two; empty if there is none to give.
  std::string_view code;
};

/// All that there is to know of one remedy, but for the rule that picks it.
struct RemedyInfo {
  /// Which line its finding names.
  enum class Line : std::uint8_t {
    /// That of its longest waits. It is applied everywhere at once, unless its rule gives it a place.
    OfWait,
    /// Each line that issues a waiting operation gets a finding of its own.
    OfEachOperation,
    /// Likewise each line that blocks, with those that the wait would move to.
    OfEachCall,
    /// The launch of the kernel that is in the way.
    OfBlocker,
    /// The one that most of its waits are under: launches all over a model are captured where it is called.
    OfCommonCaller,
    /// The one that calls into a known activity. Each activity is one finding, wherever it is called.
    OfActivity,
    /// None: it strikes wherever the thread happens to be, and no change there would help.
    OfNothing,
  };

  /// A variable of the environment that makes the whole fix, so that it can be measured.
  struct Setting {
    std::string_view variable;
    std::string_view value;
  };

  Remedy remedy = Remedy::None;
  /// What it changes in the graph. Null if the advice is to change nothing.
  void (*edit)(const explain::Fixing&) = nullptr;
  Line line = Line::OfWait;
  /// The one that it ends, if any.
  std::optional<HostActivity> activity;
  /// It saves calls, and so also what tracing them costs.
  bool savesCalls = false;
  std::optional<Setting> setting;
  /// Empty where the cause's says it.
  std::string_view title;
  /// What its gain rests on that no trace can confirm.
  std::string_view assumes;
  /// In CUDA's terms. It has to be safe to follow as written.
  Advice advice;
};

const RemedyInfo& infoOf(Remedy remedy);

}  // namespace overlapse
