#pragma once

#include <set>

#include "core/base/files.h"
#include "core/trace/records.h"

// The text of the files that frames name.
namespace overlapse {

/// Nothing unless it is a regular file of at most 4 MiB.
std::optional<std::string> readSource(const fs::path& path);

/// It is never 0. Line ends and a byte-order mark make no difference, since a checkout can change those.
std::uint32_t checksumOfSource(std::string_view text);

/// By the names that frames have.
using SourceTexts = std::map<std::string, std::string>;

/// Into the user's cache, for text that is not on this disk: that of another host, or of a notebook's cell.
/// Throws RunError.
void keepCopiesOfSources(const SourceTexts& texts);

/// Into the user's cache, so that the files of a library are found again without its path in the capture,
/// which can name the user. It does without if the cache cannot be written.
void rememberLibraryFolders(const std::set<fs::path>& folders);

/// All other lines are left blank.
std::string onlyLines(std::string_view text, const std::set<std::uint32_t>& lines);

struct SourceText {
  enum class Match : std::uint8_t {
    /// It is the text that ran.
    Same,
    Changed,
    /// The capture has no checksum for it.
    Unknown,
  };

  /// Printable, with spaces for tabs.
  std::vector<std::string> lines;
  /// Empty where the text is the capture's own, and the disk has none.
  fs::path path;
  Match match = Match::Unknown;

  /// From 1, and trimmed. Empty if there is no such line.
  [[nodiscard]] std::string_view line(std::uint32_t number) const;
};

/// Finds source files in the capture, or else on the disk. A capture can come from anyone, so it reads only
/// what lies under one folder: the one that the user is in, or chose. A kept copy, or a file in a folder of
/// libraries that a recording has used, counts only if it is the text that ran. For one thread.
class SourceFinder {
public:
  /// With an empty `folder` it reads no disk.
  explicit SourceFinder(fs::path folder = {}) : folder_(std::move(folder)) {}

  /// Null if it is nowhere. Valid for as long as this is.
  const SourceText* find(const Records& records, const std::string& file);
  /// The text of a frame's line. Empty unless that can be taken for the text that ran.
  std::string lineOf(const Records& records, const Frame& frame);

  [[nodiscard]] const fs::path& folder() const { return folder_; }

private:
  std::optional<SourceText> findElsewhere(const std::string& file, std::uint32_t checksum);

  fs::path folder_;
  std::optional<std::vector<fs::path>> libraryFolders_;
  /// By file and checksum.
  std::map<std::pair<std::string, std::optional<std::uint32_t>>, std::optional<SourceText>> found_;
};

}  // namespace overlapse
