#include <array>
#include <cerrno>
#include <csignal>
#include <optional>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/launch/process.h"

namespace overlapse {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kPollMilliseconds = 20;
/// Between asking a program to end and killing it.
constexpr auto kGrace = 2s;
constexpr std::size_t kMaxLineBytes = 1U << 20U;

std::vector<char*> pointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Returns an errno value. The child has no signal blocked. With an `output` it leads a new process group and
/// has no input.
int spawn(const Command& command, std::optional<int> output, pid_t& pid) {
  std::vector<std::string> arguments{command.program.string()};
  arguments.insert(arguments.end(), command.arguments.begin(), command.arguments.end());
  std::vector<std::string> variables;
  for (const auto& [name, value] : environmentOf(command)) {
    variables.push_back(fmt::format("{}={}", name, value));
  }

  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&files, command.folder.c_str());
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  sigset_t signals{};
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  if (output) {
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, *output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, *output, STDERR_FILENO);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGTERM);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  }

  const int error = posix_spawnp(&pid, command.program.c_str(), &files, &attributes,
                                 pointersTo(arguments).data(), pointersTo(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

[[noreturn]] void throwCannotStart(const Command& command, int error) {
  throw RunError(
      fmt::format("Cannot start {}: {}.", command.program.string(), std::generic_category().message(error)));
}

/// A process group that does not outlive this object.
class Child {
public:
  explicit Child(const Command& command) {
    std::array<int, 2> ends{-1, -1};
    const int error = pipe2(ends.data(), O_CLOEXEC) == 0 ? spawn(command, ends[1], pid_) : errno;
    close(ends[1]);
    output_ = ends[0];
    if (error == 0) return;
    close(output_);
    throwCannotStart(command, error);
  }

  ~Child() {
    signal(SIGKILL);
    waitpid(pid_, nullptr, 0);
    close(output_);
  }

  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  void signal(int number) const { kill(-pid_, number); }

  /// Leaves the leader unreaped, so that its id cannot pass to another group before we signal it.
  [[nodiscard]] std::optional<Ending> ending() const {
    siginfo_t info{};
    if (waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
      return Ending{Ending::Kind::Exited, -1};
    }
    if (info.si_pid == 0) return std::nullopt;
    return Ending{info.si_code == CLD_EXITED ? Ending::Kind::Exited : Ending::Kind::Killed, info.si_status};
  }

  /// Appends what arrives within the wait, and returns whether anything did.
  bool read(std::string& text, int waitMilliseconds) {
    pollfd request{open_ ? output_ : -1, POLLIN, 0};
    if (poll(&request, 1, open_ ? waitMilliseconds : 1) <= 0) return false;
    std::array<char, 4096> buffer{};
    const auto size = ::read(output_, buffer.data(), buffer.size());
    if (size == 0) open_ = false;
    if (size > 0) text.append(buffer.data(), static_cast<std::size_t>(size));
    return size > 0;
  }

private:
  pid_t pid_ = 0;
  int output_ = -1;
  bool open_ = true;
};

void takeLines(std::string& text, const std::function<void(std::string_view)>& onLine) {
  std::size_t from = 0;
  for (auto to = text.find('\n'); to != std::string::npos; to = text.find('\n', from)) {
    onLine(std::string_view(text).substr(from, to - from));
    from = to + 1;
  }
  text.erase(0, from);
  if (text.size() <= kMaxLineBytes) return;
  onLine(text);
  text.clear();
}

}  // namespace

std::string Ending::describe() const {
  switch (kind) {
    case Kind::Exited: return fmt::format("ended with status {}", code);
    case Kind::Killed:
      return fmt::format("was killed by signal {}{}", code,
                         code == SIGKILL ? " (which the system also sends when memory runs out)" : "");
    case Kind::Cancelled: return "was cancelled";
    case Kind::TimedOut: break;
  }
  return "ran out of time";
}

std::map<std::string, std::string> environmentOf(const Command& command) {
  auto variables = command.variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    if (const auto equals = text.find('='); equals != std::string_view::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

Ending runAttached(const Command& command) {
  sigset_t signals{};
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&signals, number);
  // They stay blocked, so that one more Ctrl+C does not cost the capture that is about to be saved.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  pid_t pid = 0;
  if (const int error = spawn(command, std::nullopt, pid); error != 0) throwCannotStart(command, error);
  int status = 0;
  while (waitpid(pid, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const int number = sigwaitinfo(&signals, &info);
    // What the terminal sends has reached the whole group already.
    if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL) kill(pid, number);
  }
  return WIFEXITED(status) ? Ending{Ending::Kind::Exited, WEXITSTATUS(status)}
                           : Ending{Ending::Kind::Killed, WTERMSIG(status)};
}

Ending runProcess(const Command& command, const std::function<void(std::string_view)>& onLine,
                  const std::stop_token& stop, Deadline deadline) {
  Child child(command);
  std::string text;
  std::optional<Ending> interruption;
  while (true) {
    child.read(text, kPollMilliseconds);
    takeLines(text, onLine);
    if (const auto ending = child.ending()) {
      child.signal(SIGKILL);
      while (child.read(text, 0)) takeLines(text, onLine);
      if (!text.empty()) onLine(text);
      return ending->succeeded() ? *ending : interruption.value_or(*ending);
    }
    if (interruption) {
      if (Clock::now() >= deadline) child.signal(SIGKILL);
    } else if (stop.stop_requested() || Clock::now() >= deadline) {
      interruption = Ending{stop.stop_requested() ? Ending::Kind::Cancelled : Ending::Kind::TimedOut};
      deadline = Clock::now() + kGrace;
      child.signal(SIGTERM);
    }
  }
}

}  // namespace overlapse
