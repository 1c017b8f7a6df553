#include <array>
#include <cerrno>
#include <csignal>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/process/child.h"

namespace overlapse {
namespace {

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

constexpr std::array kEndingSignals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/// Nothing in a signal says whether it was sent to this process or to its whole group. So an idle process
/// waits in the group, and dies of the latter.
class GroupWitness {
public:
  GroupWitness() {
    std::array<int, 2> ends{-1, -1};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
    posix_spawn_file_actions_t files{};
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
    posix_spawnattr_t attributes{};
    posix_spawnattr_init(&attributes);
    sigset_t signals{};
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    for (const int number : kEndingSignals) sigaddset(&signals, number);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    // Another program than ours, or `pkill overlapse` would look like a signal to the group.
    std::vector<std::string> arguments{"cat"};
    if (posix_spawnp(&pid_, "cat", &files, &attributes, pointersTo(arguments).data(), environ) == 0) {
      const rlimit noCoreFile{};
      prlimit(pid_, RLIMIT_CORE, &noCoreFile, nullptr);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(ends[0]);
    input_ = ends[1];
  }
  ~GroupWitness() { end(); }
  GroupWitness(const GroupWitness&) = delete;
  GroupWitness& operator=(const GroupWitness&) = delete;

  /// Returns whether a signal had killed it.
  bool end() {
    if (input_ >= 0) close(std::exchange(input_, -1));
    int status = 0;
    return pid_ > 0 && waitpid(std::exchange(pid_, 0), &status, 0) > 0 && WIFSIGNALED(status);
  }

private:
  pid_t pid_ = 0;
  int input_ = -1;
};

/// Whether the signal that was just taken went to the whole group. It renews the witness.
bool reachedGroup(const siginfo_t& signal, std::optional<GroupWitness>& witness) {
  // `timeout` signals its child first, and then the group.
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const bool killed = witness->end();
  witness.emplace();
  if (!killed) return signal.si_code == SI_KERNEL;
  sigset_t same{};
  sigemptyset(&same);
  sigaddset(&same, signal.si_signo);
  const timespec now{};
  sigtimedwait(&same, nullptr, &now);
  return true;
}

}  // namespace

struct Child::Handles {
  pid_t group = 0;
  int output = -1;
  bool open = true;
};

Child::Child(const Command& command) : handles_(std::make_unique<Handles>()) {
  std::array<int, 2> ends{-1, -1};
  const int error = pipe2(ends.data(), O_CLOEXEC) == 0 ? spawn(command, ends[1], handles_->group) : errno;
  close(ends[1]);
  handles_->output = ends[0];
  if (error == 0) return;
  close(handles_->output);
  throwCannotStart(command, error);
}

Child::~Child() {
  kill();
  waitpid(handles_->group, nullptr, 0);
  close(handles_->output);
}

void Child::askToEnd() const {
  ::kill(-handles_->group, SIGTERM);
}

void Child::kill() const {
  ::kill(-handles_->group, SIGKILL);
}

// It leaves the leader unreaped, so that its id cannot pass to another group before we signal it.
std::optional<Ending> Child::ending() const {
  siginfo_t info{};
  if (waitid(P_PID, static_cast<id_t>(handles_->group), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
    return Ending{Ending::Kind::Exited, -1};
  }
  if (info.si_pid == 0) return std::nullopt;
  return Ending{info.si_code == CLD_EXITED ? Ending::Kind::Exited : Ending::Kind::Killed, info.si_status};
}

bool Child::read(std::string& text, std::chrono::milliseconds wait) {
  pollfd request{handles_->open ? handles_->output : -1, POLLIN, 0};
  if (poll(&request, 1, handles_->open ? static_cast<int>(wait.count()) : 1) <= 0) return false;
  std::array<char, 4096> buffer{};
  const auto size = ::read(handles_->output, buffer.data(), buffer.size());
  if (size == 0) handles_->open = false;
  if (size > 0) text.append(buffer.data(), static_cast<std::size_t>(size));
  return size > 0;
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

Ending runAttached(const Command& command, const std::function<void()>& onRequest) {
  sigset_t signals{};
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  if (onRequest) sigaddset(&signals, SIGUSR1);
  for (const int number : kEndingSignals) sigaddset(&signals, number);
  // They stay blocked, so that one more Ctrl+C does not cost the capture that is about to be saved.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  std::optional<GroupWitness> witness(std::in_place);
  pid_t pid = 0;
  if (const int error = spawn(command, std::nullopt, pid); error != 0) throwCannotStart(command, error);
  int status = 0;
  while (waitpid(pid, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const int number = sigwaitinfo(&signals, &info);
    if (number == SIGUSR1) {
      onRequest();
    } else if (number > 0 && number != SIGCHLD && !reachedGroup(info, witness)) {
      kill(pid, number);
    }
  }
  return WIFEXITED(status) ? Ending{Ending::Kind::Exited, WEXITSTATUS(status)}
                           : Ending{Ending::Kind::Killed, WTERMSIG(status)};
}

}  // namespace overlapse
