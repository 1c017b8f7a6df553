#include "core/explain/knowledge/knowledge.h"

#include <set>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/explain/fixes/remedy_table.h"
#include "core/scenario/toml_files.h"

namespace overlapse {
namespace {

/// One table of a file, which refuses keys that nobody asks for.
class KnowledgeTable {
public:
  KnowledgeTable(const toml::node& node, std::string_view file, std::initializer_list<std::string_view> keys)
      : table_(node.as_table()), file_(file) {
    if (table_ == nullptr) refuse(node, "This has to be a table, such as [[activity]].");
    for (const auto& [key, value] : *table_) {
      if (std::ranges::count(keys, key.str()) == 0) {
        refuse(value, fmt::format("There is no key {} here, only {}.", readableName(key.str()),
                                  fmt::join(keys, ", ")));
      }
    }
  }

  [[noreturn]] void refuse(std::string_view why) const { refuse(*table_, why); }

  [[nodiscard]] std::string text(std::string_view key) const {
    return table_->contains(key) ? textOf(table_->at(key)) : "";
  }

  [[nodiscard]] bool flag(std::string_view key) const {
    if (table_->contains(key) && !table_->at(key).is_boolean()) {
      refuse(table_->at(key), "This takes true or false.");
    }
    return (*table_)[key].value_or(false);
  }

  [[nodiscard]] std::vector<const toml::node*> list(std::string_view key) const {
    std::vector<const toml::node*> nodes;
    if (!table_->contains(key)) return nodes;
    if (!table_->at(key).is_array()) refuse(table_->at(key), fmt::format("{} takes a list.", key));
    for (const toml::node& node : *table_->at(key).as_array()) nodes.push_back(&node);
    return nodes;
  }

  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const {
    std::vector<std::string> all;
    for (const toml::node* node : list(key)) all.push_back(textOf(*node));
    return all;
  }

  template <typename Enum>
  [[nodiscard]] Enum choice(std::string_view word) const {
    const auto value = fromSpelling<Enum>(word);
    if (!value) {
      refuse(fmt::format(R"("{}" is none of {}.)", readableName(word), fmt::join(kSpellings<Enum>, ", ")));
    }
    return *value;
  }

private:
  [[noreturn]] void refuse(const toml::node& node, std::string_view why) const {
    throw InputError(fmt::format("{}:{}: {}", printable(file_), node.source().begin.line, why));
  }

  [[nodiscard]] std::string textOf(const toml::node& node) const {
    if (!node.is_string() || trimmed(node.as_string()->get()).empty()) {
      refuse(node, "This takes some text, in quotes.");
    }
    return std::string(trimmed(node.as_string()->get()));
  }

  const toml::table* table_;
  std::string_view file_;
};

FramePattern framePatternIn(std::string_view text) {
  const std::size_t space = text.find(' ');
  if (space == std::string_view::npos) return {.function = std::string(text)};
  return {std::string(text.substr(0, space)), std::string(trimmed(text.substr(space)))};
}

std::vector<CallPattern> framesIn(const KnowledgeTable& table) {
  constexpr std::string_view kCalls = " > ";
  std::vector<CallPattern> patterns;
  for (const std::string& text : table.texts("frames")) {
    const std::size_t at = text.find(kCalls);
    patterns.push_back(at == std::string::npos
                           ? CallPattern{.frame = framePatternIn(text)}
                           : CallPattern{framePatternIn(text.substr(0, at)),
                                         framePatternIn(text.substr(at + kCalls.size()))});
  }
  return patterns;
}

Words wordsIn(const KnowledgeTable& table) {
  return {table.text("title"), table.text("fix"), table.text("code"), table.text("assumes")};
}

KnownActivity activityIn(const KnowledgeTable& table) {
  KnownActivity activity{table.choice<Remedy>(table.text("remedy")), framesIn(table),
                         table.flag("whole_line"), wordsIn(table)};
  const RemedyInfo& info = infoOf(activity.remedy);
  if (info.line != RemedyInfo::Line::OfActivity && activity.remedy != Remedy::LoadDataAhead &&
      activity.remedy != Remedy::ReadLater) {
    table.refuse("That remedy ends no activity. Use [[advice]] to give it other words.");
  }
  if (activity.frames.empty()) table.refuse("An activity needs frames.");
  return activity;
}

std::vector<Evidence> evidenceIn(const KnowledgeTable& table) {
  std::vector<Evidence> all;
  for (const std::string& text : table.texts("if_frames")) all.push_back({.frame = framePatternIn(text)});
  for (const std::string& text : table.texts("if_names")) all.push_back({Evidence::Kind::Name, text});
  for (const std::string& text : table.texts("if_variables")) all.push_back({Evidence::Kind::Variable, text});
  return all;
}

KnownPiece pieceIn(const KnowledgeTable& table, Framework framework) {
  KnownPiece piece{table.text("name"), framesIn(table), table.flag("calls_back"), framework};
  if (piece.name.empty() || piece.frames.empty()) table.refuse("A part needs a name and frames.");
  return piece;
}

KnownAdvice adviceIn(const KnowledgeTable& table, Framework framework) {
  KnownAdvice advice{.frames = framesIn(table),
                     .framework = framework,
                     .already = evidenceIn(table),
                     .words = wordsIn(table)};
  for (const std::string& remedy : table.texts("remedies")) {
    advice.remedies.set(indexOf(table.choice<Remedy>(remedy)));
  }
  if (advice.remedies.none() || advice.words.fix.empty()) table.refuse("Advice needs remedies and a fix.");
  return advice;
}

std::set<fs::path> ownKnowledgeFiles() {
  const fs::path folder = variable("OVERLAPSE_KNOWLEDGE");
  if (folder.empty()) return {};
  std::error_code error;
  std::set<fs::path> paths = tomlFilesIn(folder, error);
  if (error) {
    throw InputError(fmt::format("Cannot read {}, which OVERLAPSE_KNOWLEDGE names: {}.", folder.string(),
                                 error.message()));
  }
  return paths;
}

}  // namespace

bool CallPattern::fits(const Stacks& stacks, StackId stack) const {
  if (!frame.fits(stacks[stack])) return false;
  return !caller || (stacks.callerOf(stack) != StackId::None && caller->fits(stacks[stacks.callerOf(stack)]));
}

bool Evidence::isIn(const Records& records, const Platform& platform) const {
  const auto fits = [&](const std::string& text) { return fitsPattern(text, pattern); };
  if (kind == Kind::Name) return std::ranges::any_of(records.names, fits);
  if (kind == Kind::Variable) {
    return std::ranges::any_of(platform.variables,
                               [&](const auto& own) { return fits(own.first + "=" + own.second); });
  }
  return std::ranges::any_of(records.stacks.frames(), [&](const Frame& own) { return frame.fits(own); });
}

bool KnownLibrary::hasName(std::string_view name) const {
  // occupy_sms is not CuPy's.
  const auto beginsAnIdentifier = [&](std::string_view text) {
    for (std::size_t at = name.find(text); at != std::string_view::npos; at = name.find(text, at + 1)) {
      if (at == 0 || std::string_view(" :<(,*&").find(name[at - 1]) != std::string_view::npos) return true;
    }
    return false;
  };
  return std::ranges::any_of(identifiers, beginsAnIdentifier) ||
         std::ranges::any_of(kernels, [&](const std::string& pattern) { return fitsPattern(name, pattern); });
}

bool KnownLibrary::hasFrame(const Frame& frame) const {
  return std::ranges::any_of(files, [&](const std::string& pattern) {
    return fitsPattern(frame.file, pattern) || fitsPattern(frame.binary, pattern);
  });
}

void Knowledge::add(std::string_view toml, std::string_view name) {
  const toml::table root = parseToml(toml, name);
  const KnowledgeTable file(root, name,
                            {"framework", "identifiers", "kernels", "files", "activity", "advice", "part"});
  const auto framework =
      root.contains("framework") ? file.choice<Framework>(file.text("framework")) : Framework::Cuda;
  libraries.push_back({framework, file.texts("identifiers"), file.texts("kernels"), file.texts("files")});
  for (const toml::node* node : file.list("activity")) {
    activities.push_back(
        activityIn({*node, name, {"remedy", "frames", "whole_line", "title", "fix", "code", "assumes"}}));
  }
  for (const toml::node* node : file.list("advice")) {
    advice.push_back(adviceIn(
        {*node,
         name,
         {"remedies", "frames", "if_frames", "if_names", "if_variables", "title", "fix", "code", "assumes"}},
        framework));
  }
  for (const toml::node* node : file.list("part")) {
    pieces.push_back(pieceIn({*node, name, {"name", "frames", "calls_back"}}, framework));
  }
}

const Knowledge& knowledge() {
  static const Knowledge kAll = [] {
    constexpr std::uint64_t kLargestFile = 1U << 20U;
    Knowledge all;
    for (const fs::path& path : ownKnowledgeFiles()) all.add(readFile(path, kLargestFile), path.string());
    for (const auto& [name, text] : builtInKnowledge()) all.add(text, name);
    return all;
  }();
  return kAll;
}

}  // namespace overlapse
