#include "serve/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <memory>

#include "base/json.hpp"
#include "base/system/file.hpp"
#include "serve/refusal.hpp"

namespace gpuforensics::serve {
namespace {

base::Json outcome_of(const std::function<std::string()>& work) {
  const auto refused = [](const Refusal& refusal) {
    return base::Json{{"status", static_cast<int>(refusal.status())},
                      {"cause", refusal.what()},
                      {"remedy", refusal.remedy()}};
  };
  try {
    return {{"result", work()}};
  } catch (const Refusal& refusal) {
    return refused(refusal);
  } catch (const std::exception& error) {
    return refused(server_failure(error.what()));
  }
}

[[noreturn]] void be_the_worker(const std::function<std::string()>& work, int pipe) noexcept {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Copies of other clients' sockets and other workers' pipes would keep those open.
  ::dup2(pipe, STDOUT_FILENO);
  ::closefrom(STDERR_FILENO + 1);
  try {
    base::write_all(STDOUT_FILENO, base::dump_json_line(outcome_of(work)), "the worker's pipe");
  } catch (const std::exception&) {
    ::_exit(1);
  }
  ::_exit(0);
}

void end_worker(const pid_t* worker) {
  ::kill(*worker, SIGKILL);
  while (::waitpid(*worker, nullptr, 0) < 0 && errno == EINTR) continue;
}

std::string read_outcome(const base::Fd& pipe, Deadline deadline, const std::function<bool()>& is_abandoned) {
  std::string text;
  std::array<char, 64 * base::kib> buffer;
  while (std::chrono::steady_clock::now() < deadline && !is_abandoned()) {
    pollfd waiting{pipe.get(), POLLIN, 0};
    if (::poll(&waiting, 1, milliseconds_until(deadline, std::chrono::milliseconds(100))) <= 0) continue;
    const std::size_t got = base::read_some(pipe.get(), buffer.data(), buffer.size(), "the worker's pipe");
    if (got == 0) return text;
    text.append(buffer.data(), got);
  }
  throw Refusal(HttpStatus::analysis_timeout, "the analysis took too long",
                "Send less, or raise the server's --timeout.");
}

}  // namespace

std::string run_in_worker(const std::function<std::string()>& work, Deadline deadline,
                          const std::function<bool()>& is_abandoned) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw base::system_error("", "create a pipe", errno);
  const base::Fd ours(ends[0]);
  base::Fd theirs(ends[1]);
  const pid_t worker = ::fork();
  if (worker < 0) throw base::system_error("", "start a process", errno);
  if (worker == 0) be_the_worker(work, theirs.get());
  const std::unique_ptr<const pid_t, decltype(&end_worker)> ends_with_this_call(&worker, end_worker);
  theirs.reset();

  const auto outcome = base::try_parse_json(read_outcome(ours, deadline, is_abandoned));
  if (!outcome) throw server_failure("the analysis crashed or ran out of memory");
  if (const auto status = base::json_int(*outcome, "status")) {
    throw Refusal(static_cast<HttpStatus>(*status), base::json_text(*outcome, "cause"),
                  base::json_text(*outcome, "remedy"));
  }
  return base::json_text(*outcome, "result");
}

}  // namespace gpuforensics::serve
