#include "kernels/runner/tracer_link.h"

#include "core/base/system.h"
#include "core/storage/ovl/spool_protocol.h"

namespace overlapse::runner {

TracerLink::TracerLink() {
  const std::string path = variable(kInjectionVariable);
  if (path.empty() || variable(kSpoolVariable).empty()) return;
  spool_ = variable(kSpoolVariable);
  const SharedLibrary tracer(path);
  flush_ = tracer.find<decltype(overlapseFlush)>("overlapseFlush");
  if (auto* const finish = tracer.find<decltype(overlapseFinish)>("overlapseFinish")) onRequestToEnd(finish);
}

}  // namespace overlapse::runner
