#include "serve/worker.hpp"

#include <unistd.h>

#include <csignal>

#include "serve/refusal.hpp"
#include "support/support.hpp"

namespace gpuforensics::serve {
namespace {

std::string worker_error(const std::function<std::string()>& work, base::Duration allowed,
                         bool is_abandoned = false) {
  return test::error_from(
      [&] { run_in_worker(work, std::chrono::steady_clock::now() + allowed, [&] { return is_abandoned; }); });
}

TEST_CASE("a worker's result and its refusal come back whole") {
  const std::string large(base::mib, '"');
  const Deadline later = std::chrono::steady_clock::now() + std::chrono::hours(1);
  CHECK(run_in_worker([&] { return std::string(large); }, later, [] { return false; }) == large);
  CHECK(worker_error([]() -> std::string { throw Refusal(HttpStatus::too_large, "too much", "Send less."); },
                     std::chrono::hours(1)) == "too much\nSend less.");
}

TEST_CASE("work that never looks at the clock ends at its deadline, or when its client leaves") {
  const auto endless = []() -> std::string {
    for (;;) ::pause();
  };
  CHECK_CONTAINS(worker_error(endless, std::chrono::milliseconds(50)), "took too long");
  CHECK_CONTAINS(worker_error(endless, std::chrono::hours(1), true), "took too long");
}

TEST_CASE("a worker that is killed fails only its own request") {
  CHECK_CONTAINS(worker_error([] { return std::to_string(::raise(SIGKILL)); }, std::chrono::hours(1)),
                 "crashed");
}

}  // namespace
}  // namespace gpuforensics::serve
