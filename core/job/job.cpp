#include "core/job/job.h"

#include <cctype>
#include <charconv>

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/job/merging.h"

namespace overlapse {
namespace {

struct RankFile {
  Capture capture;
  std::set<std::uint32_t> ranks;
  /// Its rank if it does not have that itself, and what its launcher said of the job.
  Process described;
  AlignedClock clock;

  [[nodiscard]] const Trace& trace() const { return *capture.runs.front().trace; }
  [[nodiscard]] std::string label() const {
    return fmt::format("{} ({})", readableName(capture.file), ranksLabel(ranks));
  }
  [[nodiscard]] Interval time() const {
    return {clock.shift.shifted(trace().extent.start), clock.shift.shifted(trace().extent.end)};
  }
};

std::vector<std::uint32_t> numbersIn(std::string_view name) {
  std::vector<std::uint32_t> numbers;
  for (const char* next = name.data(); next != name.data() + name.size();) {
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(next, name.data() + name.size(), value);
    if (error == std::errc()) numbers.push_back(value);
    next = std::max(end, next + 1);
  }
  return numbers;
}

/// The number after "rank", or else the only one.
std::optional<std::uint32_t> rankInName(std::string_view file) {
  constexpr std::uint32_t kMostRanks = 1'000'000;
  const std::string name = lowerCase(file);
  const std::size_t word = name.rfind("rank");
  const auto numbers = numbersIn(std::string_view(name).substr(word == std::string::npos ? 0 : word));
  const bool tells = word == std::string::npos ? numbers.size() == 1 : !numbers.empty();
  return tells && numbers.front() < kMostRanks ? std::optional(numbers.front()) : std::nullopt;
}

std::string capitalised(std::string text) {
  text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  return text;
}

class Joining {
public:
  explicit Joining(std::vector<Capture> captures) {
    for (Capture& capture : captures) files_.push_back({std::move(capture)});
    findRanks();
    leaveOutOtherJobs(&Process::job);
    leaveOutOtherJobs(&Process::worldSize);
    align();
    leaveOutOtherTimes();
    leaveOutDoubles();
    noteMissing();
    noteClocks();
    gatherNotes();
  }

  Capture merge(const Watch& watch) && {
    Capture job = files_.front().capture;
    job.runs.clear();
    job.onDisk.reset();
    job.complete = complete_;
    job.notes = std::move(notes_);
    std::size_t operations = 0;
    std::size_t calls = 0;
    std::optional<HeldStretch> held;
    for (const RankFile& file : files_) {
      operations += file.trace().operations.size();
      calls += file.trace().calls.size();
      if (file.capture.title != job.title) job.title.clear();
      if (!held && file.trace().held) held = file.trace().held;
    }
    JobRecords records(operations, calls);
    for (RankFile& file : files_) {
      watch.throwIfStopped();
      watch.report(static_cast<double>(&file - files_.data()) / static_cast<double>(files_.size()),
                   "Joining the ranks");
      records.add(file.trace(), file.capture.platform, file.clock.shift, file.described);
      file.capture = {};
    }
    job.runs.push_back({indexRecords(std::move(records).finish(job.platform), watch, held)});
    return job;
  }

private:
  void warn(std::string text) { notes_.push_back({Severity::Warning, std::move(text)}); }

  /// `why` is empty for a file that stays.
  template <typename Why>
  void leaveOut(const Why& why) {
    std::erase_if(files_, [&](const RankFile& file) {
      const std::string reason = why(file);
      if (!reason.empty()) warn(fmt::format("{} is left out: {}.", file.label(), reason));
      return !reason.empty();
    });
  }

  void findRanks() {
    std::set<std::uint32_t> taken;
    for (RankFile& file : files_) {
      for (const auto& [id, process] : file.trace().processes) {
        if (process.rank) file.ranks.insert(*process.rank);
        if (process.job) file.described.job = process.job;
        if (process.worldSize) file.described.worldSize = process.worldSize;
      }
      if (file.ranks.empty()) file.described.rank = rankInName(file.capture.file);
      if (file.described.rank) file.ranks.insert(*file.described.rank);
      taken.insert(file.ranks.begin(), file.ranks.end());
    }
    std::set<std::uint32_t> given;
    std::uint32_t next = 0;
    for (RankFile& file : files_) {
      if (!file.ranks.empty()) continue;
      while (taken.contains(next)) ++next;
      file.ranks = {*(file.described.rank = next)};
      given.insert(next++);
    }
    if (!given.empty()) {
      notes_.push_back(
          {Severity::Info,
           fmt::format("Files that do not say their rank count as {}, in the order of their names.",
                       ranksLabel(given))});
    }
    std::ranges::stable_sort(files_, {}, [](const RankFile& file) { return *file.ranks.begin(); });
  }

  /// Of two jobs with as many files, the later one stays.
  void leaveOutOtherJobs(std::optional<std::uint32_t> Process::* sign) {
    std::map<std::uint32_t, std::pair<std::size_t, Nanos>> votes;
    for (const RankFile& file : files_) {
      if (!(file.described.*sign)) continue;
      auto& [count, latest] = votes[*(file.described.*sign)];
      ++count;
      latest = std::max(latest, file.time().end);
    }
    if (votes.size() < 2) return;
    const std::uint32_t most =
        std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
    leaveOut([&](const RankFile& file) {
      return (file.described.*sign).value_or(most) == most ? "" : "it is from another run";
    });
  }

  void align() {
    std::vector<const Trace*> traces;
    traces.reserve(files_.size());
    for (const RankFile& file : files_) traces.push_back(&file.trace());
    std::vector<AlignedClock> clocks = alignClocks(traces);
    std::vector<std::size_t> sizes(files_.size());
    for (const AlignedClock& clock : clocks) ++sizes[clock.reference];
    const auto main = static_cast<std::size_t>(std::ranges::max_element(sizes) - sizes.begin());
    if (sizes[main] > 1) referenceRank_ = *files_[main].ranks.begin();
    for (std::size_t i = 0; i < files_.size(); ++i) {
      RankFile& file = files_[i];
      file.clock = std::move(clocks[i]);
      if (!referenceRank_ || file.clock.reference != main) continue;
      file.described.clockShift = file.time().start - file.trace().extent.start;
      file.described.clockError = file.clock.error;
    }
  }

  // One whose launcher vouches for it stays, whatever its clock says.
  void leaveOutOtherTimes() {
    std::vector<Interval> times;
    for (const RankFile& file : files_) {
      if (file.described.clockError || !referenceRank_) times.push_back(file.time());
    }
    std::ranges::sort(times, {}, &Interval::start);
    const Interval usual = times[times.size() / 2];
    leaveOut([&](const RankFile& file) {
      const Nanos gap = std::max(file.time().start - usual.end, usual.start - file.time().end);
      const bool communicates = std::ranges::any_of(file.trace().roles, isCommunication);
      const bool isApart = gap > (communicates && referenceRank_ ? Nanos{} : std::chrono::seconds(10));
      return !isApart || file.described.clockError || (file.described.job && !communicates)
                 ? std::string()
                 : fmt::format("it is from another run, {} {} the others", formatDuration(gap),
                               file.time().start > usual.end ? "after" : "before");
    });
  }

  void leaveOutDoubles() {
    std::ranges::stable_sort(files_, {}, [](const RankFile& file) {
      return std::tuple(*file.ranks.begin(), !file.described.clockError, !file.capture.complete);
    });
    std::map<std::uint32_t, std::string> fileOfRank;
    leaveOut([&](const RankFile& file) {
      for (const std::uint32_t rank : file.ranks) {
        if (fileOfRank.contains(rank)) return fmt::format("{} has rank {} too", fileOfRank[rank], rank);
      }
      for (const std::uint32_t rank : file.ranks) fileOfRank[rank] = readableName(file.capture.file);
      return std::string();
    });
  }

  void noteMissing() {
    constexpr std::uint32_t kMostNamed = 1'000'000;
    std::set<std::uint32_t> present;
    std::set<std::uint32_t> cutOff;
    std::uint32_t worldSize = 0;
    for (const RankFile& file : files_) {
      present.insert(file.ranks.begin(), file.ranks.end());
      if (!file.capture.complete) cutOff.insert(file.ranks.begin(), file.ranks.end());
      worldSize = std::max({worldSize, file.described.worldSize.value_or(0), *file.ranks.rbegin()});
    }
    std::set<std::uint32_t> missing;
    for (std::uint32_t rank = 0; rank < std::min(worldSize, kMostNamed); ++rank) {
      if (!present.contains(rank)) missing.insert(missing.end(), rank);
    }
    const auto subject = [](const std::set<std::uint32_t>& ranks) {
      return capitalised(ranksLabel(ranks)) + (ranks.size() == 1 ? " is" : " are");
    };
    if (!missing.empty()) {
      warn(subject(missing) + " missing. Time spent waiting for a missing rank counts as transfer.");
    }
    if (!cutOff.empty()) warn(subject(cutOff) + " cut off.");
    complete_ = missing.empty() && cutOff.empty();
  }

  void noteClocks() {
    std::set<std::uint32_t> unaligned;
    Nanos shift{};
    Nanos error{};
    for (const RankFile& file : files_) {
      if (!file.described.clockError) unaligned.insert(file.ranks.begin(), file.ranks.end());
      shift = std::max(shift, abs(file.described.clockShift.value_or(Nanos{})));
      error = std::max(error, file.described.clockError.value_or(Nanos{}));
    }
    if (!referenceRank_) {
      if (files_.size() > 1) {
        notes_.push_back(
            {Severity::Info,
             "The ranks' clocks are as they were recorded, since no collective on the GPUs joins them."});
      }
      return;
    }
    notes_.push_back(
        {Severity::Info,
         shift == Nanos{}
             ? fmt::format("The ranks' clocks agree: the parts of a collective end within {} of each other.",
                           formatDuration(error))
             : fmt::format(
                   "Clocks were moved by up to {} to agree with that of rank {}. The error left is about {}.",
                   formatDuration(shift), *referenceRank_, formatDuration(error))});
    if (!unaligned.empty()) {
      warn(fmt::format("No collective joins {} to the others, so {} not aligned.", ranksLabel(unaligned),
                       unaligned.size() == 1 ? "its clock is" : "their clocks are"));
    }
  }

  void gatherNotes() {
    std::map<std::pair<Severity, std::string>, std::pair<std::size_t, std::set<std::uint32_t>>> owners;
    for (const RankFile& file : files_) {
      for (const auto& [severity, text] : file.capture.notes) {
        auto& [count, ranks] = owners[{severity, text}];
        ++count;
        ranks.insert(file.ranks.begin(), file.ranks.end());
      }
    }
    for (const auto& [note, own] : owners) {
      notes_.push_back({note.first, own.first >= files_.size()
                                        ? note.second
                                        : capitalised(ranksLabel(own.second)) + ": " + note.second});
    }
  }

  std::vector<RankFile> files_;
  std::vector<Note> notes_;
  /// Nothing if no two files share a collective.
  std::optional<std::uint32_t> referenceRank_;
  bool complete_ = true;
};

}  // namespace

Capture joinRanks(std::vector<Capture> files, const Watch& watch) {
  return Joining(std::move(files)).merge(watch);
}

}  // namespace overlapse
