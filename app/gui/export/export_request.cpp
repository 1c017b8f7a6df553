#include "app/gui/export/export_request.h"

#include "core/base/overloaded.h"

namespace overlapse::gui {

void carryOut(const ExportRequest& request, const Capture& capture, const Report& report,
              const Watch& watch) {
  const auto& stretch = request.stretch;
  const Report chosen = stretch ? reportOn(capture, sliceOf(*report.part, stretch->time,
                                                            report.part->label + ", " + stretch->label))
                                : report;
  watch.throwIfStopped();
  std::visit(Overloaded{[&](const PictureOptions& options) {
                          exportPicture(capture, chosen, options, request.path);
                        },
                        [&](CsvTable table) { exportCsv(capture, chosen, table, request.path, watch); }},
             request.content);
}

}  // namespace overlapse::gui
