#include "core/symbols/resolving.h"

#include <atomic>
#include <future>
#include <set>

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/symbols/binary.h"
#include "core/symbols/tail_calls.h"
#include "core/trace/stacks/function_names.h"
#include "core/trace/stacks/restacking.h"
#include "core/trace/stacks/source_text.h"

namespace overlapse::symbols {
namespace {

struct Lookup {
  std::string binary;
  std::vector<std::uint64_t> addresses;
  std::vector<Locations> found;
  /// It was built again while the program ran, so its addresses mean something else now.
  bool changed = false;
};

bool hasChanged(const Records& records, const std::string& path) {
  const auto seen = records.sources.find(path);
  return seen != records.sources.end() && seen->second.checksum != stampOfFile(path);
}

std::map<std::string, Lookup> lookUpAll(const Records& records) {
  std::map<std::string, Lookup> lookups;
  for (const Frame& frame : records.stacks.frames()) {
    if (!frame.binary.empty()) lookups[frame.binary].addresses.push_back(frame.address);
  }
  std::vector<Lookup*> queue;
  for (auto& [binary, lookup] : lookups) {
    std::ranges::sort(lookup.addresses);
    lookup.binary = binary;
    lookup.found.resize(lookup.addresses.size());
    lookup.changed = hasChanged(records, binary);
    if (!lookup.changed) queue.push_back(&lookup);
  }
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(coreCount());
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async | std::launch::deferred, [&] {
      for (std::size_t i = next++; i < queue.size(); i = next++) {
        queue[i]->found = lookUp(queue[i]->binary, queue[i]->addresses, !isInstalledBinary(queue[i]->binary));
      }
    });
  }
  for (std::future<void>& worker : workers) worker.get();
  return lookups;
}

class Resolver {
public:
  Resolver(const Records& records, const Resolving& how)
      : records_(&records),
        how_(&how),
        lookups_(lookUpAll(records)),
        isPython_(std::ranges::any_of(records.stacks.frames(), [](const Frame& frame) {
          return frame.kind == FrameKind::Python ||
                 fs::path(frame.binary).filename().string().starts_with("python");
        })) {}

  /// What one frame of the tracer's stands for, the outermost first.
  std::vector<Frame> framesOf(const Frame& raw) {
    if (raw.binary.empty()) return {keep(raw)};
    const Lookup& lookup = lookups_.at(raw.binary);
    const Locations& locations = lookup.found[static_cast<std::size_t>(
        std::ranges::lower_bound(lookup.addresses, raw.address) - lookup.addresses.begin())];
    if (locations.empty()) return {keep(raw)};
    std::vector<Frame> frames;
    for (const auto& [function, file, line] : locations) {
      const std::string name = functionNameOf(function);
      if (auto operation = operatorOf(name)) {
        frames.push_back({.kind = FrameKind::Operator, .function = std::move(*operation)});
      }
      // Without its address, the calls that one line or one function makes share a frame.
      frames.push_back(keep({.function = name, .file = file, .line = line, .binary = raw.binary}));
    }
    return frames;
  }

  /// The user's, and those of libraries.
  [[nodiscard]] auto sources() const {
    auto all = sources_;
    for (const auto& [name, file] : libraryFiles_) {
      const std::optional<std::string> text =
          hasChanged(*records_, file.path) ? std::nullopt : readSource(file.path);
      if (!text) continue;
      all.try_emplace(
          name, SourceFile{checksumOfSource(*text),
                           how_->storesSources ? std::optional(onlyLines(*text, file.lines)) : std::nullopt});
    }
    return all;
  }

  [[nodiscard]] std::set<fs::path> libraryFolders() const {
    std::set<fs::path> folders;
    for (const auto& [name, file] : libraryFiles_) {
      if (std::error_code missing; file.path.ends_with('/' + name) && fs::exists(file.path, missing)) {
        folders.insert(file.path.substr(0, file.path.size() - name.size()));
      }
    }
    return folders;
  }

  [[nodiscard]] const SourceTexts& texts() const { return texts_; }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> notes;
    for (const auto& [binary, lookup] : lookups_) {
      if (isPython_ || isInstalledBinary(binary) || withLines_.contains(binary)) continue;
      const std::string name = readableName(fs::path(binary).filename().string());
      if (lookup.changed) {
        notes.push_back(fmt::format(
            "{} was changed or removed while the program ran, so its frames have no names.", name));
      } else if (withNames_.contains(binary)) {
        notes.push_back(
            fmt::format("{} has no debug information, so its frames have functions and no lines. Building it "
                        "with -g gives lines, and does not slow it.",
                        name));
      } else {
        notes.push_back(
            fmt::format("{} is stripped, so its frames have no names. Building it with -g, and not stripping "
                        "it, gives functions and lines.",
                        name));
      }
    }
    return notes;
  }

private:
  struct LibraryFile {
    std::string path;
    /// That frames are at.
    std::set<std::uint32_t> lines;
  };

  Frame keep(const Frame& raw) {
    Frame frame = placed(raw, how_->workplace);
    if (frame.owner != Owner::User) {
      if (frame.line != 0 && fs::path(raw.file).is_absolute()) {
        libraryFiles_
            .try_emplace(frame.file, LibraryFile{fs::path(raw.file).lexically_normal().generic_string()})
            .first->second.lines.insert(frame.line);
      }
      return frame;
    }
    if (frame.line != 0 && !sources_.contains(frame.file)) noteSource(raw, frame.file);
    // Libraries come with a Python environment in many ways. The user's own extension has its source here.
    if (isPython_ && frame.kind == FrameKind::Native && !sources_.contains(frame.file)) {
      frame.owner = Owner::Platform;
    }
    (frame.line == 0 ? withNames_ : withLines_).insert(raw.binary);
    return frame;
  }

  void noteSource(const Frame& raw, const std::string& name) {
    const fs::path path = fs::path(how_->workplace.folder) / raw.file;
    const auto inMemory = how_->inMemory.find(raw.file);
    std::optional<std::string> text = inMemory == how_->inMemory.end() ? readSource(path) : inMemory->second;
    if (!text) return;
    std::error_code missing;
    const bool edited = raw.binary.empty()
                            ? hasChanged(*records_, path.string())
                            : fs::last_write_time(path, missing) > fs::last_write_time(raw.binary, missing);
    if (!edited) texts_[name] = *text;
    // What ran is gone then, and no text will match.
    sources_[name] =
        edited ? SourceFile{}
               : SourceFile{checksumOfSource(*text), how_->storesSources ? std::move(text) : std::nullopt};
  }

  const Records* records_;
  const Resolving* how_;
  std::map<std::string, Lookup> lookups_;
  bool isPython_;
  decltype(Records::sources) sources_;
  SourceTexts texts_;
  /// By Frame::file.
  std::map<std::string, LibraryFile> libraryFiles_;
  /// Binaries in which the user's code was found.
  std::set<std::string> withNames_;
  std::set<std::string> withLines_;
};

/// nvcc makes a host function of each kernel, which has the kernel's name and line and only calls its stub.
void disownLaunchStubs(const Stacks& raw, Table<FrameId, std::vector<Frame>>& resolved) {
  const auto disownIfStubOf = [](Frame& caller, const Frame& called) {
    if (isLaunchStubOf(called.function, caller.function)) caller.owner = Owner::Platform;
  };
  for (std::uint32_t i = 1; i < raw.size(); ++i) {
    std::vector<Frame>& own = resolved[raw.topOf(StackId{i})];
    for (std::size_t k = 1; k < own.size(); ++k) disownIfStubOf(own[k - 1], own[k]);
    if (const StackId caller = raw.callerOf(StackId{i}); caller != StackId::None) {
      disownIfStubOf(resolved[raw.topOf(caller)].back(), own.front());
    }
  }
}

}  // namespace

Resolved resolveStacks(Records& records, const Resolving& how) {
  std::set<std::string> ownBinaries;
  for (const Frame& frame : records.stacks.frames()) ownBinaries.insert(frame.binary);
  std::erase_if(ownBinaries, [&](const std::string& binary) {
    return binary.empty() || isInstalledBinary(binary) || hasChanged(records, binary);
  });
  const Table<StackId, StackId> restored = restoreTailCalls(records, ownBinaries);
  Resolver resolver(records, how);
  Table<FrameId, std::vector<Frame>> resolved;
  for (const Frame& frame : records.stacks.frames()) resolved.add(resolver.framesOf(frame));
  disownLaunchStubs(records.stacks, resolved);
  std::vector<std::string> notes = resolver.notes();
  records.sources = resolver.sources();
  const Table<StackId, StackId> named = replaceFrames(records, resolved);
  Table<StackId, StackId> renewed;
  for (const StackId stack : restored) renewed.add(named[stack]);
  return {std::move(renewed), std::move(notes), resolver.texts(), resolver.libraryFolders()};
}

}  // namespace overlapse::symbols
