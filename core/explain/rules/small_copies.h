#pragma once

#include "core/explain/model/model.h"

namespace overlapse::explain {

/// Runs of tiny uploads or downloads that a process issued one after the other, or with only a few short
/// kernels between them, and could have made one.
class SmallCopies {
public:
  explicit SmallCopies(const Model& model);

  /// For a copy in such a run that is not its first, the operation before it. Else kNoNode.
  [[nodiscard]] NodeIndex before(NodeIndex operation) const {
    return before_.empty() || operation == kNoNode ? kNoNode : before_[operation].operation;
  }

  /// Likewise the copy before it.
  [[nodiscard]] NodeIndex copyBefore(NodeIndex operation) const {
    return before(operation) == kNoNode ? kNoNode : before_[operation].copy;
  }

  struct Before {
    NodeIndex operation = kNoNode;
    NodeIndex copy = kNoNode;
  };

private:
  std::vector<Before> before_;
};

}  // namespace overlapse::explain
