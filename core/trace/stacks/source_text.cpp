#include "core/trace/stacks/source_text.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/system.h"
#include "core/base/units.h"

namespace overlapse {
namespace {

std::string_view withoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::vector<std::string> linesOf(std::string_view text) {
  constexpr std::size_t kLongestLine = 1000;
  constexpr std::size_t kTabWidth = 4;
  std::vector<std::string> lines;
  for (text = withoutByteOrderMark(text); !text.empty();) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    std::string line;
    for (const char letter : text.substr(0, std::min(end, kLongestLine))) {
      if (letter == '\t') line.append(kTabWidth - (line.size() % kTabWidth), ' ');
      if (letter != '\t' && letter != '\r') line += letter;
    }
    lines.push_back(printable(line));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

/// Whatever its name and its links say.
bool liesUnder(const fs::path& path, const fs::path& folder) {
  std::error_code error;
  const fs::path root = fs::canonical(folder, error);
  const fs::path real = fs::canonical(path, error);
  return !error && !root.empty() && std::ranges::mismatch(root, real).in1 == root.end();
}

/// Only sources: a capture must not get a key or a password into a report, by naming its file in a frame.
bool isSourceName(const fs::path& file) {
  static constexpr auto kEndings =
      spellings(".py", ".pyx", ".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx",
                ".inl", ".inc", ".ipp", ".tpp", ".f", ".f90", ".cuf", ".rs", ".jl", ".go");
  return std::ranges::count(kEndings, lowerCase(file.extension().string())) > 0;
}

/// "src/model/net.py" may have moved to "model/net.py" or "net.py" under the folder. One that matches wins.
std::optional<SourceText> findOnDisk(const fs::path& folder, std::string_view file,
                                     std::optional<std::uint32_t> checksum) {
  std::optional<SourceText> found;
  for (std::size_t from = 0; !folder.empty() && from != std::string_view::npos;
       from = file.find('/', from + 1)) {
    const fs::path path = folder / fs::path(file.substr(from)).relative_path();
    const auto text = liesUnder(path, folder) ? readSource(path) : std::nullopt;
    if (!text) continue;
    if (checksum == checksumOfSource(*text)) return SourceText{linesOf(*text), path, SourceText::Match::Same};
    if (!found && isSourceName(path)) {
      found = {linesOf(*text), path, checksum ? SourceText::Match::Changed : SourceText::Match::Unknown};
    }
  }
  return found;
}

fs::path pathOfCopy(std::string_view file, std::uint32_t checksum) {
  return cacheFolder() / "sources" / fmt::format("{:08x}-{:08x}", checksumOfSource(file), checksum);
}

/// Each file in it holds the path of one.
fs::path listOfLibraryFolders() {
  return cacheFolder() / "library-folders";
}

std::vector<fs::path> knownLibraryFolders() {
  std::vector<fs::path> folders;
  std::error_code none;
  for (const fs::path& entry : fs::directory_iterator(listOfLibraryFolders(), none)) {
    if (const auto folder = readSource(entry)) folders.emplace_back(*folder);
  }
  return folders;
}

}  // namespace

void rememberLibraryFolders(const std::set<fs::path>& folders) try {
  for (const fs::path& folder : folders) {
    const fs::path entry = listOfLibraryFolders() / fmt::format("{:08x}", checksumOfSource(folder.string()));
    if (fs::exists(entry)) continue;
    makePrivateFolder(entry.parent_path());
    replaceFile(entry, folder.string());
  }
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a recording must not be lost for it.
}

std::string onlyLines(std::string_view text, const std::set<std::uint32_t>& lines) {
  std::string kept;
  for (std::uint32_t line = 1; !text.empty() && lines.lower_bound(line) != lines.end(); ++line) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    kept.append(lines.contains(line) ? text.substr(0, end) : "").push_back('\n');
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return kept;
}

void keepCopiesOfSources(const SourceTexts& texts) {
  for (const auto& [file, text] : texts) {
    const fs::path path = pathOfCopy(file, checksumOfSource(text));
    makePrivateFolder(path.parent_path());
    replaceFile(path, text);
  }
}

std::optional<std::string> readSource(const fs::path& path) {
  try {
    return readFile(path, 4 * kMiB);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// FNV-1a.
std::uint32_t checksumOfSource(std::string_view text) {
  std::uint32_t hash = 2'166'136'261U;
  for (const char letter : withoutByteOrderMark(text)) {
    if (letter != '\r') hash = (hash ^ static_cast<std::uint8_t>(letter)) * 16'777'619U;
  }
  return std::max(hash, 1U);
}

std::string_view SourceText::line(std::uint32_t number) const {
  return number == 0 || number > lines.size() ? "" : trimmed(lines[number - 1]);
}

std::optional<SourceText> SourceFinder::findElsewhere(const std::string& file, std::uint32_t checksum) {
  if (const auto copy = readSource(pathOfCopy(file, checksum))) {
    return SourceText{linesOf(*copy), {}, SourceText::Match::Same};
  }
  if (!libraryFolders_) libraryFolders_ = knownLibraryFolders();
  for (const fs::path& folder : *libraryFolders_) {
    const fs::path path = folder / fs::path(file).relative_path();
    const auto text = isSourceName(path) && liesUnder(path, folder) ? readSource(path) : std::nullopt;
    if (text && checksumOfSource(*text) == checksum) {
      return SourceText{linesOf(*text), path, SourceText::Match::Same};
    }
  }
  return std::nullopt;
}

const SourceText* SourceFinder::find(const Records& records, const std::string& file) {
  const auto recorded = records.sources.find(file);
  const bool isRecorded = recorded != records.sources.end();
  const auto checksum = isRecorded ? std::optional(recorded->second.checksum) : std::nullopt;
  const auto [known, isNew] = found_.try_emplace({file, checksum});
  std::optional<SourceText>& text = known->second;
  if (isNew) {
    text = findOnDisk(folder_, file, checksum);
    const auto isSame = [&] { return text && text->match == SourceText::Match::Same; };
    if (checksum && !folder_.empty() && !isSame()) {
      if (auto elsewhere = findElsewhere(file, *checksum)) text = std::move(elsewhere);
    }
    if (isRecorded && recorded->second.text && !isSame()) {
      text = {linesOf(*recorded->second.text), text ? text->path : fs::path(), SourceText::Match::Same};
    }
  }
  return text ? &*text : nullptr;
}

std::string SourceFinder::lineOf(const Records& records, const Frame& frame) {
  const SourceText* text = frame.line == 0 ? nullptr : find(records, frame.file);
  return text == nullptr || text->match == SourceText::Match::Changed ? ""
                                                                      : std::string(text->line(frame.line));
}

}  // namespace overlapse
