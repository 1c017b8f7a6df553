#include "app/gui/export/export_request.h"

#include "app/gui/export/plots_picture.h"
#include "core/output/answer_output.h"
#include "core/output/chrome_export.h"
#include "core/output/html/html_report.h"
#include "core/scenario/cuda_export/cuda_source.h"

namespace overlapse::gui {
namespace {

using Content = ExportRequest::Content;

Answer chosenPlots(const ExportRequest& request, Answer answer) {
  choosePlot(answer, request.plot);
  return answer;
}

Report chosenReport(const ExportRequest& request, const ExportSource& source) {
  const auto& stretch = request.stretch;
  if (!stretch) return *source.report;
  const Part& part = *source.report->part;
  return reportOn(*source.point, sliceOf(part, stretch->time, part.label + ", " + stretch->label));
}

}  // namespace

std::function<void(const Watch&)> prepareExport(const ExportRequest& request, const ExportSource& source) {
  std::shared_ptr<const PlotsPicture> plots;
  if (request.content == Content::PlotsPicture) {
    plots = std::make_shared<const PlotsPicture>(*source.whole, chosenPlots(request, *source.answer),
                                                 request.picture);
  }
  return [request, source, plots](const Watch& watch) {
    const fs::path& path = request.path;
    switch (request.content) {
      case Content::Timeline:
        exportPicture(*source.point, chosenReport(request, source), request.picture, path, source.rows);
        break;
      case Content::Page: {
        Stats stats(*source.whole, source.number, std::nullopt, watch);
        if (!stats.overview) stats.report = chosenReport(request, source);
        replaceFile(path, htmlReport(stats, request.picture.theme));
        break;
      }
      case Content::Table:
        exportCsv(*source.point, chosenReport(request, source), request.table, path, watch);
        break;
      case Content::ChromeTrace:
        exportChromeTrace(*source.point, chosenReport(request, source), path, watch);
        break;
      case Content::PlotsPicture: plots->write(path); break;
      case Content::PlotsTable: replaceFile(path, plotsCsv(chosenPlots(request, *source.answer))); break;
      case Content::PointsTable: replaceFile(path, pointsCsv(*source.whole, *source.answer)); break;
      case Content::Code:
        replaceFile(
            path, cudaSourceOf(parseScenario(source.point->scenario.value_or(""), "The capture's scenario")));
        break;
    }
  };
}

}  // namespace overlapse::gui
