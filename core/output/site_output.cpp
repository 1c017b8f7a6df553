#include "core/output/site_output.h"

#include <fmt/core.h>

#include "core/statistics/loop_line.h"
#include "core/trace/names/call_kinds.h"
#include "core/trace/stacks/callees.h"
#include "core/trace/stacks/function_names.h"

namespace overlapse {
namespace {

Json textOrNull(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

SiteWords wordsOnLine(const Trace& trace, const Frame& frame, SourceFinder& sources) {
  if (frame.line == 0) return {fmt::format("{} ({})", functionLabel(frame), placeLabel(frame))};
  const std::string code = sources.lineOf(trace, frame);
  return {placeLabel(frame),
          code.empty() ? "in " + functionLabel(frame) : shortened(code, kLongestShownName)};
}

/// The innermost Python function with a name in the library that the line calls. Where that goes on into
/// Python's own library says little.
StackId inCalledLibrary(StackId stack, StackId line, const Stacks& stacks) {
  const auto libraryOf = [&](StackId own) {
    return std::string_view(stacks[own].file).substr(0, stacks[own].file.find('/'));
  };
  const std::vector<StackId> path = stacks.pathTo(stack);
  StackId found = StackId::None;
  for (const StackId own : std::span(std::ranges::find(path, line) + 1, path.end())) {
    if (stacks[own].kind != FrameKind::Python) continue;
    if (found == StackId::None ||
        (libraryOf(own) == libraryOf(found) && !stacks[own].function.ends_with('>'))) {
      found = own;
    }
  }
  return found;
}

/// The frame of a library in which it happened: the innermost of a package, else of Python, else the native
/// function that a sample was in, or that led from a line of C++ to CUDA.
StackId throughOf(const Finding& finding, const Trace& trace) {
  const Site& site = trace.sites.of(finding.stack);
  if (site.line == StackId::None || site.inPackage != StackId::None) return site.inPackage;
  StackId through = inCalledLibrary(finding.stack, site.line, trace.stacks);
  if (through != StackId::None) return through;
  for (StackId stack = finding.stack; stack != site.line; stack = trace.stacks.callerOf(stack)) {
    const Frame& frame = trace.stacks[stack];
    const bool isOfCuda =
        isApiCall(frame.function) || isLaunchStub(frame.function) ||
        isLaunchStubOf(trace.stacks[trace.stacks.calleeTowards(stack, finding.stack)].function,
                       frame.function);
    if (isOfCuda) through = StackId::None;
    if (frame.kind == FrameKind::Native && !isOfCuda && !frame.function.empty() &&
        frame.function != kLostCaller) {
      through = stack;
    }
  }
  if (finding.example.isSampled()) return libraryCallIn(trace.stacks, trace.sites, finding.stack);
  return trace.stacks[site.line].kind == FrameKind::Native ? through : StackId::None;
}

/// Whether the function that its line calls has left no frame.
bool isOfCaller(StackId stack, const Trace& trace) {
  const StackId line = trace.sites.of(stack).line;
  for (; stack != line; stack = trace.stacks.callerOf(stack)) {
    if (trace.stacks[stack].function == kLostCaller) return true;
  }
  return false;
}

}  // namespace

Json frameJson(const Frame& frame) {
  return {{"file", textOrNull(frame.file)},
          {"line", frame.line == 0 ? Json() : Json(frame.line)},
          {"function", textOrNull(frame.function)}};
}

SiteWords siteWordsOf(const Trace& trace, StackId stack, SourceFinder& sources) {
  const Site& site = trace.sites.of(stack);
  if (site.line == StackId::None) {
    return {site.operatorFrame == StackId::None ? "" : functionLabel(trace.stacks[site.operatorFrame])};
  }
  return wordsOnLine(trace, trace.stacks[site.line], sources);
}

Frame lineOf(const Finding& finding, const Trace& trace, SourceFinder& sources) {
  if (finding.body) {
    const Frame& first = trace.stacks[finding.body->first];
    const SourceText* text = sources.find(trace, first.file);
    if (text != nullptr && text->match != SourceText::Match::Changed) {
      if (auto header = loopAround(first, trace.stacks[finding.body->second].line, *text)) return *header;
    }
  }
  const StackId line = trace.sites.of(finding.stack).line;
  return line == StackId::None ? Frame{} : trace.stacks[line];
}

SiteWords siteWordsOf(const Trace& trace, const Finding& finding, SourceFinder& sources) {
  return finding.body ? wordsOnLine(trace, lineOf(finding, trace, sources), sources)
                      : siteWordsOf(trace, finding.stack, sources);
}

std::vector<std::string> siteRemarksOn(const Finding& finding, const Trace& trace, SourceFinder& sources) {
  std::vector<std::string> remarks;
  const Site& site = trace.sites.of(finding.stack);
  if (site.line == StackId::None) return remarks;
  std::vector<std::string> through;
  const StackId library = throughOf(finding, trace);
  if (library != StackId::None) {
    const Frame& frame = trace.stacks[library];
    through.push_back(fmt::format("{} ({})", functionLabel(frame), placeLabel(frame)));
  }
  if (site.operatorFrame != StackId::None) through.push_back(functionLabel(trace.stacks[site.operatorFrame]));
  if (!through.empty()) remarks.push_back(fmt::format("That line goes through {}.", listed(through)));
  if (const std::string code = library == StackId::None ? "" : sources.lineOf(trace, trace.stacks[library]);
      !code.empty()) {
    remarks.push_back(fmt::format("The library's line: {}", shortened(code, kLongestShownName)));
  }
  if (isOfCaller(finding.stack, trace)) {
    remarks.emplace_back(
        "That line is the caller's: the function that it calls ends with a jump, which leaves no frame. "
        "Building "
        "with -Xcompiler -fno-optimize-sibling-calls gives the line itself.");
  }
  for (const StackId other : finding.otherLines) {
    // Several lines of a package can lie behind one of the user's.
    const Site& own = trace.sites.of(other);
    const bool sameLine = trace.sites.placeOf(own.line) == trace.sites.placeOf(site.line);
    if (sameLine && own.inPackage == StackId::None) continue;
    const Frame& inPackage = trace.stacks[sameLine ? own.inPackage : own.line];
    remarks.push_back(sameLine
                          ? fmt::format("The gain also needs a change in {} ({}).", functionLabel(inPackage),
                                        placeLabel(inPackage))
                          : "The gain also needs a change at " + siteWordsOf(trace, other, sources).joined());
  }
  const Frame& frame = trace.stacks[site.line];
  const SourceText* text = frame.line == 0 ? nullptr : sources.find(trace, frame.file);
  if (text != nullptr && text->match == SourceText::Match::Changed) {
    remarks.push_back(fmt::format("{} has changed since the recording, so that line may have moved.",
                                  readableName(frame.file)));
  }
  return remarks;
}

Json lineJsonOf(const Trace& trace, StackId stack, SourceFinder& sources) {
  Json json = frameJson(trace.stacks[stack]);
  json["source"] = textOrNull(sources.lineOf(trace, trace.stacks[stack]));
  return json;
}

Json siteJsonOf(const Finding& finding, const Trace& trace, SourceFinder& sources) {
  if (finding.stack == StackId::None && !finding.range) return {};
  const Site& site = trace.sites.of(finding.stack);
  const auto frameOf = [&](StackId stack) { return stack == StackId::None ? Frame{} : trace.stacks[stack]; };
  const Frame line = lineOf(finding, trace, sources);
  Json json = frameJson(line);
  json.update(
      {{"operator", textOrNull(frameOf(site.operatorFrame).function)},
       {"range", finding.range ? Json(trace.names[*finding.range]) : Json()},
       {"module", site.module == StackId::None ? Json() : Json(moduleLabel(trace.stacks[site.module]))},
       {"source", textOrNull(sources.lineOf(trace, line))},
       {"through", Json()},
       {"other_lines", Json::array()},
       {"stack", Json::array()}});
  if (const StackId library = throughOf(finding, trace); library != StackId::None) {
    json["through"] = lineJsonOf(trace, library, sources);
  }
  for (const StackId other : finding.otherLines) {
    json["other_lines"].push_back(frameJson(frameOf(trace.sites.of(other).line)));
  }
  for (const StackId level : trace.stacks.pathTo(finding.stack)) {
    const Frame& frame = trace.stacks[level];
    json["stack"]
        .emplace_back(frameJson(frame))
        .update({{"binary", textOrNull(frame.binary)},
                 {"kind", spell(frame.kind)},
                 {"owner", spell(frame.owner)}});
  }
  return json;
}

}  // namespace overlapse
