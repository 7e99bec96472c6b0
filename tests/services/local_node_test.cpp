#include <fmt/core.h>

#include "testbed.hpp"

// This machine as a node, with the real journalctl, sudo and namespaces.
namespace gpuforensics::test {
namespace {

/// Writes a journal under host/, as a container sees its node's, with `count` lines of Fabric Manager and one
/// of the kernel, all within the last hour.
void write_host_journal(int count) {
  in_testbed(fmt::format(R"sh(machine=0123456789abcdef0123456789abcdef
rm -rf host; mkdir -p host/var/log/journal/$machine host/etc; echo $machine >host/etc/machine-id
start=$(($(date +%s) - 3000))
entry() {{
  printf '%s\n' "__REALTIME_TIMESTAMP=$((start + $1))000000" "__MONOTONIC_TIMESTAMP=$1000000" "_BOOT_ID=$machine" \
    _HOSTNAME=head01 "SYSLOG_IDENTIFIER=$2" "$3" "MESSAGE=$4" ''
}}
{{
  entry 1 kernel _TRANSPORT=kernel 'Linux version 6.1.0-of-the-host'
  for line in $(seq 2 {}); do entry $line nv-fabricmanager _SYSTEMD_UNIT=nvidia-fabricmanager.service "line $line"; done
}} | /lib/systemd/systemd-journal-remote -o host/var/log/journal/$machine/system.journal - 2>/dev/null)sh",
                         count + 1));
}

constexpr const char* in_container = "env GPUFORENSICS_SYSROOT=$PWD/host";

TEST_CASE("a container reads its node's journal, also through sudo" * doctest::test_suite("node")) {
  write_host_journal(3);
  in_testbed("chmod -R go= host/var/log/journal/*/*");
  const LiveRun run =
      collect_live("--local --sudo --probes kernel_log,journal", std::string(in_container) + " as-trainer");
  CHECK_CONTAINS(run.bundle.file("hosts/head01/kernel.log"), "kernel: Linux version 6.1.0-of-the-host\n");
  CHECK(base::lines(run.bundle.file("hosts/head01/journal.log")).size() == 3);
  CHECK(run.bundle.status("hosts/head01/journal.log") == "stored");
}

TEST_CASE("a long journal keeps its newest lines, and is a gap" * doctest::test_suite("node")) {
  write_host_journal(50);
  in_testbed("echo 'helpers: most_journal_lines=20' >few.yaml; echo 'probe_files: [few.yaml]' >config.yaml");
  const LiveRun run = collect_live("--local --probes journal --config config.yaml", in_container);
  const std::string journal = run.bundle.file("hosts/head01/journal.log");
  CHECK(base::lines(journal).size() == 20);
  CHECK(journal.ends_with(": line 51\n"));
  CHECK(run.bundle.field("hosts/head01/journal.log", "reason") == "only its newest 20 lines were kept");
}

/// Starts two ranks behind `prefix`, which print to `log`, and ends them with the test.
class WaitingRanks {
 public:
  WaitingRanks(const std::string& prefix, const std::string& log) {
    in_testbed("rm -f up-*; cat >torchrun <<'END'\n#!/bin/sh\nexec >" + log + R"sh( 2>&1
for rank in 0 1; do RANK=$rank WORLD_SIZE=2 sh -c 'echo "rank $RANK is up"; touch up-$RANK; exec sleep 60' & done
wait
END
chmod 755 torchrun)sh");
    session_ = in_testbed("setsid " + prefix + " ./torchrun </dev/null >/dev/null 2>&1 & echo $!");
    in_testbed("testbed await 30 ls up-0 up-1");
  }
  WaitingRanks(const WaitingRanks&) = delete;
  WaitingRanks& operator=(const WaitingRanks&) = delete;
  ~WaitingRanks() { run_shell("kill -KILL -- -" + session_); }

 private:
  std::string session_;
};

constexpr const char* quick_samples = "--local --probes ranks,stacks --config quick.yaml";

TEST_CASE("a container's log is read, and not the node's file of that name" * doctest::test_suite("node")) {
  in_testbed("echo 'sample_interval: 10ms' >quick.yaml; mkdir -p work; echo hunter2 >work/job.log");
  const WaitingRanks ranks("unshare --mount sh -c 'mount -t tmpfs none work && exec $0'", "work/job.log");
  const LiveRun run = collect_live(quick_samples, "");
  CHECK_CONTAINS(run.bundle.file(run.bundle.names_with("job.log").at(0)), "rank 1 is up\n");
  CHECK_LACKS(run.bundle.everything(), "hunter2");
}

TEST_CASE("another user's job is a gap, and --sudo takes it with the py-spy of a virtual environment" *
          doctest::test_suite("node")) {
  in_testbed(R"sh(echo 'sample_interval: 10ms' >quick.yaml; install -d -o trainer venv venv/bin
printf '#!/bin/sh\necho "Thread 1 (idle): \\"MainThread\\""; echo "    as_$(id -u) (work.py:3)"\n' |
  install -o trainer /dev/stdin venv/bin/py-spy)sh");
  const WaitingRanks ranks("", "roots.log");
  const std::string in_venv = "env PATH=$PWD/venv/bin:$PATH as-trainer";
  const LiveRun blind = collect_live("--local --probes ranks,clock", in_venv);
  CHECK_CONTAINS(blind.bundle.field("hosts/head01/processes", "reason"), "another user's job runs there");

  const LiveRun run = collect_live(std::string(quick_samples) + " --sudo", in_venv);
  CHECK_CONTAINS(run.bundle.file("hosts/head01/stacks.txt"), "as_0 (work.py:3)");
  CHECK_CONTAINS(run.bundle.file(run.bundle.names_with("roots.log").at(0)), "rank 1 is up\n");

  in_testbed("chmod o+w venv");
  CHECK_CONTAINS(
      collect_live(std::string(quick_samples) + " --sudo", in_venv).bundle.file("hosts/head01/stacks.txt"),
      "as_4001 (work.py:3)");
}

TEST_CASE("root does not read for a job what its owner may not" * doctest::test_suite("node")) {
  in_testbed("echo 'sample_interval: 10ms' >quick.yaml; echo hunter2 >private.log; chmod 622 private.log");
  const WaitingRanks ranks("as-trainer", ">private.log");
  const LiveRun run = collect_live(quick_samples, "");
  CHECK_LACKS(run.bundle.everything(), "hunter2");
  CHECK_CONTAINS(run.bundle.field("hosts/head01/output", "reason"), "another user's private file");
}

}  // namespace
}  // namespace gpuforensics::test
