#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <random>

#include "e2e/redact/workspace.hpp"

namespace gpuforensics::test {
namespace {

constexpr std::array<const char*, 2> sanitized_outputs = {"out/b.tar.zst", "out/b"};
constexpr std::size_t noisy_log_bytes = 64 * base::kib;

#ifdef GPUFORENSICS_SANITIZED
constexpr int interruption_count = 4;
#else
constexpr int interruption_count = 100;
#endif

void write_noisy_logs(const Workspace& dir) {
  std::minstd_rand random(1);
  for (int rank = 0; rank < 4; ++rank) {
    std::string text = "host=tern07 " + fake_token() + "\n";
    while (text.size() < noisy_log_bytes)
      text += fmt::format("tern07 loaded shard {} of {}\n", random(), random());
    dir.write(fmt::format("logs/rank{}.log", rank), text);
  }
}

constexpr const char* empty_out = "mkdir -p out; chmod -R u+w out; rm -r out; mkdir out";

}  // namespace

TEST_CASE("kill -9 leaves a bundle with its map, or nothing that passes for one, and never raw bytes") {
  const Workspace dir;
  write_noisy_logs(dir);
  const double seconds = base::to_seconds(dir.attempt("gpuforensics redact logs -o whole.tar.zst").duration);
  std::minstd_rand random(9);
  int killed = 0;
  for (int round = 0; round < interruption_count; ++round) {
    const std::string output = sanitized_outputs.at(round % sanitized_outputs.size());
    // Most of the early part of a run is start-up, in which nothing is written.
    const double delay = seconds * (round == 0 ? 0.1 : 0.5 + static_cast<double>(random() % 600) / 1000);
    CAPTURE(delay);
    dir.run(empty_out);
    if (!dir.attempt(fmt::format("timeout -s KILL {:.4f} gpuforensics redact logs -o {} --map out/map", delay,
                                 output))
             .ok())
      ++killed;
    for (const auto& left : std::filesystem::directory_iterator(dir.path("out"))) {
      if (left.path().filename().string().starts_with("map")) continue;
      const bool is_finished = left.path() == dir.path(output);
      CHECK(run_cli({"verify", left.path()}).ok() == is_finished);
      if (is_finished) CHECK(dir.run("echo HOST_1 | gpuforensics reveal --map out/map") == "tern07\n");
    }
    CHECK_LACKS(dir.run("find out -type f ! -name 'map*' -exec zstd -dcfq {} ';' || true"), "tern07");
  }
  CHECK(killed > 0);
}

TEST_CASE("a disk that fills at any point is an error that leaves nothing") {
  const Workspace dir;
  write_noisy_logs(dir);
  const std::array<std::uint64_t, 2> sizes{dir.json("redact logs -o whole.tar.zst")["bytes"],
                                           noisy_log_bytes};
  dir.run(empty_out);
  std::minstd_rand random(5);
  for (int round = 0; round < interruption_count; ++round) {
    const std::size_t which = round % sizes.size();
    const auto kibibytes = random() % (sizes.at(which) * 98 / 100 / base::kib);
    CAPTURE(kibibytes);
    const base::ProcessResult result = dir.attempt(
        fmt::format("ulimit -f {}; gpuforensics redact logs -o {}", kibibytes, sanitized_outputs.at(which)));
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, "Free some space");
    CHECK(std::filesystem::is_empty(dir.path("out")));
  }
}

}  // namespace gpuforensics::test
