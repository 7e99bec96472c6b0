#pragma once

#include <fmt/core.h>

#include <string>

#include "cluster.hpp"

namespace gpuforensics::test {

/// What a rank on n2 leaves in a job's log when it raises.
constexpr const char* raised_on_n2 =
    R"(n1:7:7 [0] NCCL INFO comm 0x1 rank 0 nranks 2 cudaDev 0 busId 1000 commId 0xab - Init COMPLETE
n2:8:8 [0] NCCL INFO comm 0x2 rank 1 nranks 2 cudaDev 0 busId 1000 commId 0xab - Init COMPLETE
[rank1]: Traceback (most recent call last):
[rank1]:   File "train.py", line 3, in <module>
[rank1]: ValueError: the batch is empty
)";

/// A stand-in cluster whose scheduler's records a test writes.
class BatchCluster : public StandInCluster {
 public:
  /// Each of `clients` runs as `stand_in CLIENT ARGUMENTS`.
  BatchCluster(const std::string& stand_in, std::initializer_list<const char*> clients) {
    for (const char* client : clients)
      program(std::string("bin/") + client, fmt::format("exec {} {} \"$@\"", stand_in, client));
  }

  /// Writes `text` after a shell has expanded it. `ago MINUTES [FORMAT]` prints a time, by default as ctime
  /// does, and $ME is the user.
  void write_expanded(const std::string& name, const std::string& text) const {
    const std::string path = base::shell_quote(write(name, ""));
    const auto result =
        run(fmt::format("ME=$(id -un); ago() {{ LC_ALL=C date -d @$(({} - $1 * 60)) \"+${{2:-%a %b %e %T "
                        "%Y}}\"; }}\ncat >{} <<END\n{}\nEND",
                        now_, path, text));
    REQUIRE_MESSAGE(result.ok(), result.err);
  }

  struct Outcome {
    base::Json report;
    Collected bundle;

    std::string at(std::string_view path) const { return base::json_text(report, path); }
  };

  /// Collects into a folder with one probe, which must work.
  Outcome collect_job(const std::string& arguments) const {
    const base::ProcessResult result = run("collect --force -o bundle --json --probes clock " + arguments);
    REQUIRE_MESSAGE(result.status == 0, result.err);
    return {base::parse_json(result.out, "the report"), Collected(path("bundle"))};
  }

 private:
  std::int64_t now_ = std::chrono::floor<std::chrono::seconds>(base::now()).time_since_epoch().count();
};

}  // namespace gpuforensics::test
