#include "app/gui/export/capture_export.h"

#include "app/gui/export/picture.h"
#include "app/gui/export/plots_picture.h"

namespace overlapse::gui {

Writer prepareExport(const ExportRequest& request, const ExportSource& source) {
  if (!isPicture(request.content)) return [=](const Watch& watch) { writeExport(request, source, watch); };
  if (request.content == ExportRequest::Content::Timeline) {
    return [=](const Watch&) {
      exportPicture(*source.point, chosenReport(request, source), request.picture, request.path, source.rows);
    };
  }
  return [plots = std::make_shared<const PlotsPicture>(*source.whole, chosenPlots(request, source),
                                                       request.picture),
          path = request.path](const Watch&) { plots->write(path); };
}

}  // namespace overlapse::gui
