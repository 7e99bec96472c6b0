#include "serve/worker.hpp"

#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include "base/json.hpp"
#include "serve/refusal.hpp"
#include "support/support.hpp"

namespace gpuforensics::serve {
namespace {

using namespace std::chrono_literals;

/// Obeys the tasks that it knows, and returns any other as it came.
std::string scripted_work(const base::Json& task) {
  if (task == "refuse") throw Refusal(HttpStatus::too_large, "too much", "Send less.");
  if (task == "crash") ::raise(SIGKILL);
  while (task == "never end") ::pause();
  if (task == "name your parent") return std::to_string(::getppid());
  return task.get<std::string>();
}

std::string run_task(const Workers& workers, const std::string& task, base::Duration allowed = 1h,
                     bool is_abandoned = false) {
  return workers.run(task, std::chrono::steady_clock::now() + allowed, [&] { return is_abandoned; });
}

TEST_CASE("a worker's task, result and refusal arrive whole") {
  const Workers workers(scripted_work);
  const std::string large = std::string(base::mib, '"') + "\nthe end";
  CHECK(run_task(workers, large) == large);
  CHECK(test::error_from([&] { run_task(workers, "refuse"); }) == "too much\nSend less.");
}

TEST_CASE("work that never looks at the clock ends at its deadline, or when its client leaves") {
  const Workers workers(scripted_work);
  CHECK_CONTAINS(test::error_from([&] { run_task(workers, "never end", 50ms); }), "took too long");
  CHECK_CONTAINS(test::error_from([&] { run_task(workers, "never end", 1h, true); }), "took too long");
}

TEST_CASE("a worker that is killed fails only its own request") {
  const Workers workers(scripted_work);
  CHECK_CONTAINS(test::error_from([&] { run_task(workers, "crash"); }), "crashed");
  CHECK(run_task(workers, "next") == "next");
}

TEST_CASE("the process that has the threads never forks a worker, and notices if the one that does is gone") {
  const Workers workers(scripted_work);
  const auto ask = [&] { return std::stoi(run_task(workers, "name your parent")); };
  std::future<int> from_another_thread = std::async(std::launch::async, ask);
  const pid_t parent = ask();
  CHECK(from_another_thread.get() == parent);
  REQUIRE(parent != ::getpid());
  CHECK(workers.can_start());

  ::kill(parent, SIGKILL);
  while (workers.can_start()) std::this_thread::sleep_for(1ms);
  CHECK_CONTAINS(test::error_from([&] { run_task(workers, "next"); }), "start a process");
}

}  // namespace
}  // namespace gpuforensics::serve
