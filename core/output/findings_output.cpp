#include "core/output/findings_output.h"

#include <fmt/core.h>

#include "core/base/text_table.h"
#include "core/base/units.h"
#include "core/explain/wording.h"
#include "core/output/csv_export.h"

namespace overlapse {
namespace {

Json itemJson(const Part& part, Item item) {
  if (item.row == kNoRow) return {};
  const Trace& trace = *part.trace;
  return {{"kind", kindLabel(trace, item)},
          {"name", trace.names[trace.nameOf(item)]},
          {"start_ns", (trace.timeOf(item).start - part.origin).count()},
          {"duration_ns", trace.timeOf(item).length().count()}};
}

}  // namespace

std::string headingOf(const Finding& finding, const Part& part) {
  return fmt::format("{} · {} of the time · {}", titleOf(finding.cause()),
                     formatShare(ratio(finding.held, part.timeInside())), spell(finding.example.confidence));
}

std::string findingsText(const Explanation& explanation) {
  std::string text = fmt::format("{}, {}: {}\n", printable(explanation.part->label),
                                 formatDuration(explanation.part->timeInside()), explanation.verdict);
  std::size_t rank = 0;
  for (const Finding& finding : explanation.findings) {
    text += fmt::format("\n{}. {} ({})\n{}", ++rank, headingOf(finding, *explanation.part),
                        spell(finding.cause()), wrappedText({finding.summary, "Fix: " + finding.fix}));
    for (const std::string_view line : split(finding.code, '\n')) text += fmt::format("      {}\n", line);
  }
  return explanation.limits.empty() ? text : text + "\n" + wrappedText(explanation.limits);
}

Json toJson(const Explanation& explanation) {
  const Part& part = *explanation.part;
  Json json{{"part", part.label},
            {"window_ns", part.window.length().count()},
            {"inside_ns", part.timeInside().count()},
            {"healthy", explanation.healthy},
            {"verdict", explanation.verdict},
            {"findings", Json::array()},
            {"limits", explanation.limits}};
  for (const Finding& finding : explanation.findings) {
    const Wait& wait = finding.example;
    json["findings"].push_back({{"cause", spell(wait.cause)},
                                {"held_ns", finding.held.count()},
                                {"confidence", spell(wait.confidence)},
                                {"summary", finding.summary},
                                {"fix", finding.fix},
                                {"code", finding.code},
                                {"waits", finding.waits},
                                {"limit", wait.cause == Cause::GpuFull ? Json(spell(wait.limit)) : Json()},
                                {"example",
                                 {{"start_ns", (wait.time.start - part.origin).count()},
                                  {"duration_ns", wait.time.length().count()},
                                  {"operation", itemJson(part, {SpanKind::Operation, wait.operation})},
                                  {"blocker", itemJson(part, wait.blocker)}}}});
  }
  return json;
}

std::string findingsCsv(const Explanation& explanation) {
  std::string text =
      csvRow({"cause", "held_ns", "window_ns", "confidence", "waits", "summary", "fix", "inside_ns"});
  for (const Finding& f : explanation.findings) {
    text += csvRow({std::string(spell(f.cause())), std::to_string(f.held.count()),
                    std::to_string(explanation.part->window.length().count()),
                    std::string(spell(f.example.confidence)), std::to_string(f.waits), csvText(f.summary),
                    csvText(f.fix), std::to_string(explanation.part->timeInside().count())});
  }
  return text;
}

}  // namespace overlapse
