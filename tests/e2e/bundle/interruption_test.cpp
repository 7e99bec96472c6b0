#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <random>

#include "base/json.hpp"
#include "e2e/bundle/logs.hpp"

namespace gpuforensics::test {
namespace {

#ifdef GPUFORENSICS_SANITIZED
constexpr int interruptions = 6;
#else
constexpr int interruptions = 100;
#endif

constexpr std::array<const char*, 3> outputs = {"out/b.tar.zst", "out/b.tar.gz", "out/b"};
constexpr int log_count = 12;
constexpr std::size_t log_bytes = 100 * base::kib;

void write_logs(const TempDir& dir) {
  std::minstd_rand random(1);
  dir.write("logs/kern.log", lost_gpu_log);
  for (int rank = 1; rank < log_count; ++rank) {
    std::string text;
    while (text.size() < log_bytes) text += fmt::format("loaded shard {} of {}\n", random(), random());
    dir.write(fmt::format("logs/rank{}.log", rank), text);
  }
}

void empty_output(const TempDir& dir) { run_in(dir, "mkdir -p out; chmod -R u+w out; rm -r out; mkdir out"); }

}  // namespace

TEST_CASE("kill -9 at any point leaves the whole bundle, or nothing that passes for one") {
  const TempDir dir;
  write_logs(dir);
  std::array<double, outputs.size()> seconds{};
  empty_output(dir);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    seconds.at(i) =
        base::to_seconds(run_cli({"collect", dir.path("logs"), "-o", dir.path(outputs.at(i))}).duration);
  }

  std::minstd_rand random(9);
  int killed = 0;
  for (int round = 0; round < interruptions; ++round) {
    const std::size_t which = round % outputs.size();
    const double delay = 0.001 + seconds.at(which) * static_cast<double>(random() % 1000) / 1000;
    CAPTURE(delay);
    empty_output(dir);
    const std::string command =
        fmt::format("timeout -s KILL {:.4f} gpuforensics collect logs -o {}", delay, outputs.at(which));
    if (!run_shell(command, dir.path()).ok()) ++killed;
    for (const auto& left : std::filesystem::directory_iterator(dir.path("out"))) {
      if (left.path() == dir.path(outputs.at(which))) {
        CHECK(run_json({"verify", left.path()})["files"] == log_count);
      } else {
        CHECK(left.path().extension() == ".unfinished");
        CHECK_FALSE(run_cli({"verify", left.path()}).ok());
      }
    }
  }
  CHECK(killed > 0);
}

TEST_CASE("a disk that fills at any point is an error that leaves only the old bundle") {
  const TempDir dir;
  write_logs(dir);
  empty_output(dir);
  for (const std::string output : outputs) run_in(dir, "gpuforensics collect logs/kern.log -o " + output);
  const std::string snapshot = "find out -type f | sort | xargs sha256sum; ls -A out";
  const std::string before = run_in(dir, snapshot);

  // The limit is on each file, so for a folder it has to be less than a log.
  run_in(dir, "gpuforensics collect logs -o whole.tar.zst; gpuforensics collect logs -o whole.tar.gz");
  const std::array<std::uintmax_t, 3> sizes = {std::filesystem::file_size(dir.path("whole.tar.zst")),
                                               std::filesystem::file_size(dir.path("whole.tar.gz")),
                                               log_bytes};
  std::minstd_rand random(5);
  for (int round = 0; round < interruptions; ++round) {
    const std::size_t which = round % outputs.size();
    const auto kibibytes = random() % (sizes.at(which) * 98 / 100 / base::kib);
    CAPTURE(kibibytes);
    const base::ProcessResult result = run_shell(
        fmt::format("ulimit -f {}; gpuforensics collect logs --force -o {}", kibibytes, outputs.at(which)),
        dir.path());
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, "Free some space");
    CHECK(run_in(dir, snapshot) == before);
  }
}

TEST_CASE("a disk that fills within a large log is the same error, with or without small logs after it") {
  const TempDir dir;
  write_logs(dir);
  run_in(dir,
         "seq -f 'loaded shard %.0f of the training data, in the order it was given' 300000 >logs/large.log");
  CHECK(std::filesystem::file_size(dir.path("logs/large.log")) > 16 * base::mib);
  for (const std::string input : {"logs", "logs/large.log"}) {
    CAPTURE(input);
    empty_output(dir);
    const base::ProcessResult result = run_shell(
        "ulimit -f 20; gpuforensics collect " + input + " --threads 3 -o out/b.tar.zst", dir.path());
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, "Free some space");
    CHECK(std::filesystem::is_empty(dir.path("out")));
  }
}

}  // namespace gpuforensics::test
