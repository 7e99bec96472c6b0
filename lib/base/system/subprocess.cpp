#include "base/system/subprocess.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <random>
#include <thread>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/system/coprocess.hpp"
#include "base/system/file.hpp"
#include "base/system/process_tree.hpp"
#include "base/text.hpp"

namespace gpuforensics::base {
namespace {

using SteadyClock = std::chrono::steady_clock;

/// A shell's exit statuses: for a program that could not start, and what it adds to the number of a signal.
constexpr int status_not_started = 127;
constexpr int status_of_signals = 128;

struct Channel {
  Fd ours;
  Fd theirs;
};

/// Input goes through a socket, where writing to a child that has gone is an error and not SIGPIPE.
Channel open_channel(bool for_input) {
  std::array<int, 2> fds{};
  const int result = for_input ? ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds.data())
                               : ::pipe2(fds.data(), O_CLOEXEC);
  if (result != 0) throw system_error("", "create a pipe", errno);
  return {Fd(fds[0]), Fd(fds[1])};
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Slurm's clients take filters from variables named after them, and no flag cancels those: under
/// SQUEUE_USERS, a node that runs somebody else's job looks idle.
bool alters_slurm_client(std::string_view entry, std::string_view program) {
  constexpr std::array<std::string_view, 4> clients{"sacct", "scontrol", "sinfo", "squeue"};
  return has(clients, base_name(program)) && lower(entry).starts_with(std::string(base_name(program)) + "_");
}

std::vector<std::string> environment_of(const Process& process) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!alters_slurm_client(*entry, process.argv.at(0))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : process.environment) {
    const std::string prefix = name + "=";
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
    entries.push_back(prefix + value);
  }
  return entries;
}

/// A running child, which is killed with its group unless it was seen to exit.
class Child {
 public:
  Child() = default;
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pid_ > 0) terminate();
  }

  /// Returns an errno value, or 0.
  int spawn(const Process& process, const std::array<Channel, 3>& channels) {
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; ++fd)
      ::posix_spawn_file_actions_adddup2(&actions, channels.at(fd).theirs.get(), fd);
    if (!process.directory.empty())
      ::posix_spawn_file_actions_addchdir_np(&actions, process.directory.c_str());
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    sigset_t signals;
    ::sigemptyset(&signals);
    ::posix_spawnattr_setsigmask(&attributes, &signals);
    ::sigfillset(&signals);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);
    ::posix_spawnattr_setflags(&attributes,
                               POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    std::vector<std::string> argv = process.argv;
    std::vector<std::string> environment = environment_of(process);
    std::random_device random;
    const std::string marker = fmt::format("GPUFORENSICS_COMMAND_{:08X}{:08X}=1", random(), random());
    if (process.ends_descendants) environment.push_back(marker);
    const int failure = ::posix_spawnp(&pid_, argv.at(0).c_str(), &actions, &attributes,
                                       null_terminated(argv).data(), null_terminated(environment).data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) pid_ = -1;
    if (failure == 0 && process.ends_descendants) tree_.emplace(pid_, marker);
    return failure;
  }

  bool has_exited() {
    int raw = 0;
    if (pid_ > 0 && ::waitpid(pid_, &raw, WNOHANG) != 0) {
      status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : status_of_signals + WTERMSIG(raw);
      pid_ = -1;
    }
    return pid_ <= 0;
  }

  /// SIGTERM first lets srun and its like clean up what they started elsewhere.
  void terminate() {
    terminate_tree();
    if (pid_ <= 0) return;
    const pid_t group = pid_;
    for (const int signal : {SIGTERM, SIGKILL}) {
      ::kill(-group, signal);
      for (int tries = 0; tries < 100 && !has_exited(); ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
      }
    }
    pid_ = -1;
  }

  int status() const { return status_; }

 private:
  void terminate_tree() {
    if (!tree_) return;
    // Long enough for a script's trap to delete a Kubernetes Job, or for srun to cancel its step.
    constexpr std::chrono::milliseconds time_to_clean_up(5000);
    constexpr std::chrono::milliseconds time_to_die(500);
    for (const auto& [signal, wait] :
         {std::pair(SIGTERM, time_to_clean_up), std::pair(SIGKILL, time_to_die)}) {
      for (const pid_t member : tree_->members()) ::kill(member, signal);
      const auto deadline = SteadyClock::now() + wait;
      while (!tree_->members().empty() && SteadyClock::now() < deadline)
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    has_exited();
  }

  std::optional<ProcessTree> tree_;
  pid_t pid_ = -1;
  int status_ = status_of_signals + SIGKILL;
};

void feed(Fd& fd, std::string_view& input, bool keep_open = false) {
  const ssize_t sent = ::send(fd.get(), input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent > 0) input.remove_prefix(static_cast<std::size_t>(sent));
  if ((input.empty() && !keep_open) || (sent < 0 && errno != EAGAIN && errno != EINTR)) fd.reset();
}

void receive(Fd& fd, const Process& process, std::string& kept, ProcessResult& result) {
  std::array<char, 64 * kib> buffer;
  const std::string_view got(buffer.data(),
                             read_some(fd.get(), buffer.data(), buffer.size(), process.argv[0]));
  if (got.empty()) {
    fd.reset();
  } else if (process.on_output && &kept == &result.out) {
    process.on_output(got);
  } else {
    const std::size_t room = process.max_output - kept.size();
    kept.append(got.substr(0, room));
    result.truncated |= got.size() > room;
  }
}

}  // namespace

ProcessResult run(const Process& process) {
  const auto started = SteadyClock::now();
  std::array<Channel, 3> channels{open_channel(true), open_channel(false), open_channel(false)};
  ProcessResult result;
  Child child;
  if (const int failure = child.spawn(process, channels)) {
    result.status = status_not_started;
    result.err = system_error(process.argv[0], "run it", failure).what();
    return result;
  }
  for (Channel& channel : channels) channel.theirs.reset();
  auto& [in, out, err] = channels;

  // A daemon that the child leaves behind may hold the pipes open, so silence after its exit also ends this.
  for (std::string_view input = process.input;;) {
    const bool exited = child.has_exited();
    std::array<pollfd, 3> fds{
        {{in.ours.get(), POLLOUT, 0}, {out.ours.get(), POLLIN, 0}, {err.ours.get(), POLLIN, 0}}};
    const bool reading = out.ours || err.ours;
    if (exited && !reading) break;
    if (::poll(fds.data(), fds.size(), reading ? 100 : 1) == 0 && exited) break;
    if (fds[0].revents != 0) feed(in.ours, input);
    if (fds[1].revents != 0) receive(out.ours, process, result.out, result);
    if (fds[2].revents != 0) receive(err.ours, process, result.err, result);
    if ((process.timeout && SteadyClock::now() - started > *process.timeout) ||
        (process.cancelled && process.cancelled())) {
      result.timed_out = !exited;
      child.terminate();
      break;
    }
  }
  result.status = child.status();
  result.duration = std::chrono::duration_cast<Duration>(SteadyClock::now() - started);
  return result;
}

struct Coprocess::State {
  Process process;
  std::array<Channel, 3> channels{open_channel(true), open_channel(false), open_channel(false)};
  Child child;
  bool started = false;
  std::string unsent;
  ProcessResult result;
};

Coprocess::Coprocess(Process process) : state_(std::make_unique<State>()) {
  state_->process = std::move(process);
  const int failure = state_->child.spawn(state_->process, state_->channels);
  state_->started = failure == 0;
  if (failure != 0) state_->result.err = system_error(state_->process.argv[0], "run it", failure).what();
  for (Channel& channel : state_->channels) channel.theirs.reset();
}

Coprocess::~Coprocess() = default;

void Coprocess::send(std::string_view bytes) { state_->unsent += bytes; }

bool Coprocess::receive(std::string& out, Duration wait) {
  State& state = *state_;
  auto& [input, output, errors] = state.channels;
  const bool exited = state.child.has_exited();
  const bool reading = output.ours || errors.ours;
  if (exited && !reading) return false;
  std::array<pollfd, 3> fds{{{state.unsent.empty() ? -1 : input.ours.get(), POLLOUT, 0},
                             {output.ours.get(), POLLIN, 0},
                             {errors.ours.get(), POLLIN, 0}}};
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(wait).count();
  if (::poll(fds.data(), fds.size(), reading ? static_cast<int>(milliseconds) : 1) == 0) return !exited;
  if (fds[0].revents != 0) {
    std::string_view rest = state.unsent;
    feed(input.ours, rest, true);
    state.unsent.erase(0, state.unsent.size() - rest.size());
  }
  if (fds[1].revents != 0) {
    state.process.on_output = [&out](std::string_view bytes) { out += bytes; };
    base::receive(output.ours, state.process, state.result.out, state.result);
  }
  if (fds[2].revents != 0) base::receive(errors.ours, state.process, state.result.err, state.result);
  return true;
}

ProcessResult Coprocess::finish(Duration grace) {
  const auto deadline = SteadyClock::now() + grace;
  state_->channels[0].ours.reset();
  std::string dropped;
  while (SteadyClock::now() < deadline && receive(dropped, std::chrono::milliseconds(10))) dropped.clear();
  state_->result.timed_out |= !state_->child.has_exited();
  state_->child.terminate();
  state_->result.status = state_->started ? state_->child.status() : status_not_started;
  return state_->result;
}

bool is_on_path(std::string_view program) {
  if (contains(program, "/")) return ::access(std::string(program).c_str(), X_OK) == 0;
  const char* path = std::getenv("PATH");
  const auto folders = split(path != nullptr ? path : "/usr/bin:/bin", ':');
  return std::any_of(folders.begin(), folders.end(), [&](std::string_view folder) {
    return is_on_path(std::string(folder.empty() ? "." : folder) + "/" + std::string(program));
  });
}

}  // namespace gpuforensics::base
