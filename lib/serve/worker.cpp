#include "serve/worker.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>
#include <thread>
#include <utility>

#include "base/json.hpp"
#include "serve/refusal.hpp"

// The server and a worker share one socket. The server writes the task as a line of JSON, and the worker
// answers with one and exits. It also exits as soon as the server's end is shut, which is how it is stopped.
namespace gpuforensics::serve {
namespace {

constexpr const char* worker_socket = "the worker's socket";

std::pair<base::Fd, base::Fd> connected_sockets(int type) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw base::system_error("", "create a socket", errno);
  return {base::Fd(ends[0]), base::Fd(ends[1])};
}

/// A message of one byte that carries one file descriptor to another process.
struct DescriptorMessage {
  char byte = 0;
  iovec content{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{
      .msg_iov = &content, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

void send_descriptor(const base::Fd& socket, int descriptor) {
  DescriptorMessage message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof descriptor);
  std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  if (TEMP_FAILURE_RETRY(::sendmsg(socket.get(), &message.header, MSG_NOSIGNAL)) < 0)
    throw base::system_error("", "start a process", errno);
}

/// Empty once the other end is closed.
base::Fd receive_descriptor(const base::Fd& socket) {
  DescriptorMessage message;
  if (TEMP_FAILURE_RETRY(::recvmsg(socket.get(), &message.header, MSG_CMSG_CLOEXEC)) <= 0) return {};
  int descriptor = -1;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&message.header))
    std::memcpy(&descriptor, CMSG_DATA(rights), sizeof descriptor);
  return base::Fd(descriptor);
}

/// Appends what has arrived, and waits if nothing has. False once the other process has gone.
bool receive_more(const base::Fd& socket, std::string& text) {
  std::array<char, 64 * base::kib> buffer;
  const ssize_t got = TEMP_FAILURE_RETRY(::recv(socket.get(), buffer.data(), buffer.size(), 0));
  if (got > 0) text.append(buffer.data(), static_cast<std::size_t>(got));
  return got > 0;
}

/// Stops early if the other process has gone, which reading then shows.
void send_all(const base::Fd& socket, std::string_view text) {
  while (!text.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::send(socket.get(), text.data(), text.size(), MSG_NOSIGNAL));
    if (sent < 0) return;
    text.remove_prefix(static_cast<std::size_t>(sent));
  }
}

bool is_hung_up(int socket, int wait_milliseconds) {
  pollfd waiting{socket, POLLRDHUP, 0};
  return TEMP_FAILURE_RETRY(::poll(&waiting, 1, wait_milliseconds)) > 0;
}

base::Json outcome_of(const Workers::Work& work, std::string_view task) {
  const auto refused = [](const Refusal& refusal) {
    return base::Json{{"status", static_cast<int>(refusal.status())},
                      {"cause", refusal.what()},
                      {"remedy", refusal.remedy()}};
  };
  try {
    return {{"result", work(base::parse_json(task, worker_socket))}};
  } catch (const Refusal& refusal) {
    return refused(refusal);
  } catch (const std::exception& error) {
    return refused(server_failure(error.what()));
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): a forked worker must die, and never unwind into the server.
[[noreturn]] void be_a_worker(const Workers::Work& work, const base::Fd& server) noexcept {
  std::thread([socket = server.get()] {
    constexpr int without_limit = -1;
    is_hung_up(socket, without_limit);
    ::_exit(0);
  }).detach();
  std::string task;
  while (!task.ends_with('\n') && receive_more(server, task)) continue;
  send_all(server, base::dump_json_line(outcome_of(work, task)));
  ::_exit(0);
}

/// Forks a worker for each socket that the server sends. If a fork fails, the server sees its socket close.
[[noreturn]] void be_the_parent_of_workers(const Workers::Work& work, base::Fd server) noexcept {
  std::signal(SIGCHLD, SIG_IGN);  // the kernel then reaps the workers
  while (const base::Fd socket = receive_descriptor(server)) {
    if (::fork() != 0) continue;
    server.reset();
    be_a_worker(work, socket);
  }
  ::_exit(0);
}

/// Returns when the worker has gone, and its memory with it.
void end_worker(const base::Fd* worker) {
  ::shutdown(worker->get(), SHUT_WR);
  for (std::string rest; receive_more(*worker, rest);) rest.clear();
}

std::string read_outcome(const base::Fd& worker, Deadline deadline,
                         const std::function<bool()>& is_abandoned) {
  std::string text;
  while (std::chrono::steady_clock::now() < deadline && !is_abandoned()) {
    pollfd waiting{worker.get(), POLLIN, 0};
    if (::poll(&waiting, 1, milliseconds_until(deadline, check_interval)) <= 0) continue;
    if (!receive_more(worker, text)) return text;
  }
  throw Refusal(HttpStatus::analysis_timeout, "the analysis took too long",
                "Send less, or raise the server's --timeout.");
}

}  // namespace

Workers::Workers(const Work& work) {
  auto [ours, theirs] = connected_sockets(SOCK_SEQPACKET);
  parent_of_workers_ = ::fork();
  if (parent_of_workers_ < 0) throw base::system_error("", "start a process", errno);
  if (parent_of_workers_ == 0) {
    ours.reset();
    be_the_parent_of_workers(work, std::move(theirs));
  }
  to_parent_of_workers_ = std::move(ours);
}

Workers::~Workers() {
  ::shutdown(to_parent_of_workers_.get(), SHUT_WR);
  TEMP_FAILURE_RETRY(::waitpid(parent_of_workers_, nullptr, 0));
}

bool Workers::can_start() const { return !is_hung_up(to_parent_of_workers_.get(), 0); }

std::string Workers::run(const base::Json& task, Deadline deadline,
                         const std::function<bool()>& is_abandoned) const {
  auto [worker, theirs] = connected_sockets(SOCK_STREAM);
  send_descriptor(to_parent_of_workers_, theirs.get());
  theirs.reset();
  const std::unique_ptr<const base::Fd, decltype(&end_worker)> ends_with_this_call(&worker, end_worker);
  send_all(worker, base::dump_json_line(task));

  const auto outcome = base::try_parse_json(read_outcome(worker, deadline, is_abandoned));
  if (!outcome) throw server_failure("the analysis crashed or ran out of memory");
  if (const auto status = base::json_int(*outcome, "status")) {
    throw Refusal(static_cast<HttpStatus>(*status), base::json_text(*outcome, "cause"),
                  base::json_text(*outcome, "remedy"));
  }
  return base::json_text(*outcome, "result");
}

}  // namespace gpuforensics::serve
