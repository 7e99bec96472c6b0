#include <fmt/core.h>

#include "base/json.hpp"
#include "support/support.hpp"

namespace gpuforensics {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
// A sanitizer's own memory is beyond any cap.
constexpr const char* caps = "ulimit -t 300";
#else
constexpr const char* caps = "ulimit -t 60 -d 300000";
#endif

/// Runs `prepare` beside a log with a plain fault, and then `command` under caps on CPU time and memory.
base::ProcessResult run_capped(const std::string& prepare, const std::string& command,
                               std::string_view limits = caps) {
  const test::TempDir folder;
  folder.write("in/job.log", "[rank0]: torch.OutOfMemoryError: CUDA out of memory.\n");
  return test::run_shell(fmt::format(R"sh(set +e
repeat() {{ yes "$1" | tr -d '\n' | head -c "$2"; }}
(cd in && {})
{}
gpuforensics {} --threads 2)sh",
                                     prepare, limits, command),
                         folder.path());
}

std::string verdict_beside(const std::string& prepare, const std::string& flags = {},
                           std::string_view limits = caps) {
  INFO(prepare);
  const base::ProcessResult result = run_capped(prepare, "attribute in --json " + flags, limits);
  INFO(result.err);
  REQUIRE(result.status == 0);
  CHECK(base::json_text(base::parse_json(result.out, "verdict"), "sub_domain") == "cuda_oom");
  return result.out;
}

const std::string dump_head = R"(printf '{"version":"2.10","pg_config":{},"entries":';)";
const std::string pod_head = R"(printf 'apiVersion: v1\nkind: Pod\nmetadata:\n';)";

}  // namespace

TEST_CASE("input past a limit is refused in little memory, and the refusal names the flag") {
  const std::pair<const char*, const char*> cases[] = {
      {"head -c 2G /dev/zero | zstd -q -1 >zeros.log.zst", "--max-bytes 64M"},
      {"touch $(seq 200).log", "--max-files 100"},
      {"for i in 1 2 3 4 5 6; do tar -cf $i.tar --remove-files *; done", "--max-archive-depth 4"},
      {"echo '[rank0]: world_size=900000' >>job.log; seq -f '[rank%g]: step 1/9' 99 >>job.log",
       "--max-ranks 50"},
      {"true", "--max-hosts 1000000 --nodes 'n[0-99999]-[0-999999999]'"},
  };
  for (const auto& [prepare, flags] : cases) {
    const base::ProcessResult result = run_capped(prepare, fmt::format("attribute in {}", flags));
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, base::words(flags).front());
  }
}

TEST_CASE("a document that is too deep, too large or too dense is a gap, and the rest is read") {
  CHECK_CONTAINS(verdict_beside("(" + dump_head + "repeat [ 3M) >trace_0"), "nested more than 128");
  CHECK_CONTAINS(verdict_beside("(" + dump_head + "repeat 0, 9M) >trace_0", "--max-document 8M"),
                 "--max-document");
  CHECK_CONTAINS(verdict_beside("(" + dump_head + "echo [; repeat {}, 15000000; echo {}]}) >trace_0"),
                 "tiny values");
  CHECK_CONTAINS(verdict_beside("(printf 'apiVersion: v1\\nkind: Pod\\nmetadata: '; repeat [ 3M) >pod.yaml"),
                 "nested too deeply");
  for (const char* values : {"yes -- '- a' | head -c 20M", "echo ' ['; repeat a, 4M; echo a]"})
    CHECK_CONTAINS(verdict_beside(fmt::format("({} {}) >pod.yaml", pod_head, values)),
                   "more than fit in memory");
  verdict_beside("(echo '<?xml version=\"1.0\" ?><nvidia_smi_log>'; repeat '<gpu>' 3M) >smi.xml");
  verdict_beside(
      R"((printf '\x80\x02}(X\x07\0\0\0entries'; repeat ] 100000; repeat a 99999; echo u.) >trace_0)");
}

TEST_CASE("memory does not grow with a log's length, its lines' or its number of processes") {
  verdict_beside("repeat 'x ' 400M | zstd -q -1 >line.log.zst");
  verdict_beside("echo 'srun: error: n[0-999999999]: tasks 0-999999999: Terminated' >>job.log");
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  verdict_beside("yes '[rank0]: RuntimeError: no' | head -n 600000 >job.err");
  verdict_beside("seq 600000 | tr 0-9 a-j | sed 's/^/[rank0]: RuntimeError: no /' >job.err");
  verdict_beside("seq 600000 | sed 's/.*/n1:&:& [0] x.cc:1 NCCL WARN odd/' >job.err");
#endif
  CHECK_CONTAINS(
      verdict_beside("seq -f 'n%g:1:1 [0] x.cc:1 NCCL WARN odd' 5000 >hosts.log", "--max-ranks 100"),
      "the rest count as one");
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST_CASE("an object with very many keys is read within the caps") {
  verdict_beside("(" + dump_head + R"(echo [{; seq -f '"k%g":0,' 500000; echo '"k":0}]}') >trace_0)");
  verdict_beside("(" + pod_head + "seq -f '  k%g: 0' 300000) >pod.yaml");
}

TEST_CASE("a tool that ran in a loop is read within the caps, and what was dropped is a gap") {
  // The quarter of a million ports that may be kept nearly fill the usual cap, and the scan runs ahead too.
  const char* const wider_caps = "ulimit -t 60 -d 400000";
  const std::string loop = R"sh(
yes "CA 'mlx5_0'
	CA type: MT4129
	Number of ports: 1
	Firmware version: 28.39.1002
	Port 1:
		State: Active
		Physical state: LinkUp
		Rate: 400
		Link layer: InfiniBand" | head -n 3600000 >ibstat.txt)sh";
  CHECK_CONTAINS(verdict_beside(loop, {}, wider_caps), "only the earliest and the latest were kept");
}
#endif

TEST_CASE("a reader that closes the pipe ends the command quietly") {
  const base::ProcessResult result =
      test::run_shell("set +e +o pipefail; gpuforensics rules list --json | head -c 1");
  CHECK(result.out.size() == 1);
  CHECK(result.err == "");
}

}  // namespace gpuforensics
