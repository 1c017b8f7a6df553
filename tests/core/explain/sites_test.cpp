#include "core/commands/opening.h"
#include "tests/support/environment.h"

// Recordings of the programs beside them in tests/fixtures/sites.
namespace overlapse::test {
namespace {

std::shared_ptr<const Explanation> explained(const std::string& name) {
  return Analysis(openPaths({fixture("sites/" + name + ".ovl")}, {})).leading().explanation();
}

/// In a short program, starting CUDA outweighs all else.
const Finding& firstAfterStartUp(const Explanation& explanation) {
  return explanation.findings.at(explanation.findings.at(0).cause() == Cause::StartUp ? 1 : 0);
}

std::string lineOf(const Explanation& explanation, const Finding& finding) {
  const Trace& trace = *explanation.part->trace;
  const StackId line = trace.sites.of(finding.stack).line;
  return line == StackId::None ? "" : placeLabel(trace.stacks[line]);
}

TEST(Sites, TheFirstFindingOfEachMistakeNamesItsLine) {
  const std::vector<std::tuple<std::string, Remedy, std::string>> mistakes{
      {"loader", Remedy::LoadDataAhead, "train.py:19"},
      {"logging", Remedy::ReadLater, "train.py:44"},
      {"collector", Remedy::CollectLess, "train.py:53"},
      {"gil", Remedy::FreeTheGil, "train.py:60"},
      {"mesh", Remedy::MoveHostWork, "mesh.cu:17"},
      {"scratch", Remedy::ReuseMemory, "streams.cu:15"},
      {"callback", Remedy::HandOffHostFunction, "streams.cu:40"}};
  for (const auto& [name, remedy, line] : mistakes) {
    const auto explanation = explained(name);
    const Finding& first = firstAfterStartUp(*explanation);
    EXPECT_EQ(spell(first.remedy()), spell(remedy)) << name;
    EXPECT_EQ(lineOf(*explanation, first), line) << name;
    EXPECT_GT(first.gain, Nanos{}) << name;
  }
}

TEST(Sites, ANodeOfAGraphHasTheLineThatCapturedIt) {
  const auto explanation = explained("chain");
  const Finding& first = firstAfterStartUp(*explanation);
  EXPECT_EQ(first.remedy(), Remedy::BranchGraph);
  EXPECT_EQ(lineOf(*explanation, first), "streams.cu:41");
}

TEST(Sites, EachFunctionOfTheHostsWorkIsAFindingAndATailCallHasItsLine) {
  const auto explanation = explained("mesh");
  EXPECT_THAT(explanation->findings.at(0).summary, testing::HasSubstr("ran countEdges"));
  EXPECT_THAT(explanation->findings.at(1).summary, testing::HasSubstr("ran area (mesh.cu:23)"));
  const Trace& trace = *explanation->part->trace;
  EXPECT_EQ(placeLabel(trace.stacks[trace.sites.of(trace.stackOf(0)).line]), "mesh.cu:31");
}

TEST(Sites, SleepIsToldFromComputing) {
  EXPECT_THAT(explained("logging")->findings.at(1).summary,
              testing::HasSubstr("slept in logging (train.py:45)"));
}

TEST(Sites, LaunchesOfTheAutogradThreadBelongToBackward) {
  const auto trace = explained("logging")->part->trace;
  const ThreadId main = trace->calls.info[trace->issuingCall.front()].thread;
  std::set<std::string> lines;
  for (const Row call : trace->issuingCall) {
    if (trace->calls.info[call].thread == main) continue;
    lines.insert(placeLabel(trace->stacks[trace->sites.of(trace->calls.info[call].stack).line]));
  }
  EXPECT_THAT(lines, testing::ElementsAre("train.py:31"));
}

}  // namespace
}  // namespace overlapse::test
