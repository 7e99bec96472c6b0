#include <fmt/core.h>

#include "cluster.hpp"

namespace gpuforensics::test {
namespace {

TEST_CASE("each node's evidence is stored with its command, status and duration") {
  const StandInCluster cluster;
  cluster.write("nodes/n1/login",
                "echo 'Welcome!'; export NCCL_DEBUG=INFO HF_TOKEN=hunter2 NCCL_AUTH_TOKEN=hunter2\n"
                "export NOTE='x\nNCCL_LEAK=hunter2'");
  cluster.write("nodes/n1/root/sys/class/infiniband/mlx5_0/ports/1/counters/link_downed", "3\n");
  cluster.write("nodes/n1/root/var/log/fabricmanager.log", "[Mar 03 2026 02:14:07] [INFO] [tid 1] started\n");
  cluster.write("nodes/n1/root/proc/driver/nvidia/version",
                "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.90.07  Fri\n");
  const Collected bundle = cluster.collect("--nodes 'n[1-2]' --since 1h");

  CHECK(bundle.file("hosts/n2/kernel.log") == "[    0.000000] Linux version 6.1.0-test\n");
  CHECK(bundle.field("hosts/n1/nvidia-smi.xml", "command") == "nvidia-smi -q -x");
  CHECK(bundle.field("hosts/n1/nvidia-smi.xml", "exit_status") == "0");
  CHECK(base::parse_double(bundle.field("hosts/n1/nvidia-smi.xml", "duration_s")) > 0);
  for (const char* sample : {"hosts/n1/infiniband-sysfs-1.txt", "hosts/n1/infiniband-sysfs-2.txt"}) {
    CHECK(bundle.file(sample) == "/sys/class/infiniband/mlx5_0/ports/1/counters/link_downed:3\n");
  }
  CHECK(bundle.has("hosts/n1/fabricmanager.log"));
  CHECK(bundle.names_with("n2/fabricmanager").empty());
  CHECK_CONTAINS(bundle.file("hosts/n1/versions.txt"), "driver: 550.90.07\n");
  CHECK_CONTAINS(bundle.file("hosts/n1/login-environment.txt"), "NCCL_DEBUG=INFO\n");
  CHECK_LACKS(bundle.everything(), "hunter2");
  CHECK_LACKS(bundle.everything(), "Welcome");
  CHECK(run_cli({"verify", bundle.path()}).status == 0);
}

TEST_CASE("the journal is preferred, and a reboot brings the boot before it") {
  const StandInCluster cluster;
  cluster.program("bin/journalctl", "echo \"journalctl $*\"");
  const Collected bundle = cluster.collect(
      "--nodes n1 --since 2001-09-09T01:51:40Z --probes kernel_log,kernel_log_previous,clock");
  CHECK(bundle.file("hosts/n1/kernel.log").ends_with("-o short-iso-precise -k -n 200000\n"));
  CHECK_CONTAINS(bundle.file("hosts/n1/kernel-previous-boot.log"),
                 "_TRANSPORT=kernel --since @1000000000 --until @");
  CHECK(cluster.collect("--nodes n1 --since 1s --probes kernel_log_previous,clock")
            .names_with("kernel")
            .empty());
}

TEST_CASE("the vendor's tool runs only when asked, and only on the suspect") {
  const StandInCluster cluster;
  cluster.program(
      "nodes/n2/bin/dmesg",
      "echo \"$(date -u +%FT%TZ) n2 kernel: NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.\"");
  cluster.program("bin/nvidia-bug-report.sh", "echo report | gzip >nvidia-bug-report.log.gz");
  CHECK(cluster.collect("--nodes 'n[1-3]' --probes kernel_log,clock").names_with("bug-report").empty());
  const Collected bundle = cluster.collect("--nodes 'n[1-3]' --probes kernel_log,clock --vendor");
  CHECK(bundle.names_with("bug-report") == std::vector<std::string>{"hosts/n2/nvidia-bug-report.log.gz"});
  CHECK(cluster.run("gzip -dc bundle/data/hosts/n2/nvidia-bug-report.log.gz").out == "report\n");
  CHECK_CONTAINS(cluster.collect("--nodes n1,n3 --probes kernel_log,clock --vendor")
                     .field("workload/nvidia-bug-report", "reason"),
                 "no node a suspect");
}

TEST_CASE("a hung nvidia-smi is abandoned once, and keeps what it printed") {
  const StandInCluster cluster;
  // The child leaves the process group and holds the pipe, as a process stuck in the driver would.
  cluster.program("nodes/n1/bin/nvidia-smi", "echo started; setsid sleep 8 & sleep 8");
  const Collected bundle =
      cluster.collect("--nodes n1 --probe-timeout 2s --probes nvidia_smi,nvlink_status,numa,clock");
  CHECK(bundle.status("hosts/n1/nvidia-smi.xml") == "timed_out");
  CHECK(bundle.file("hosts/n1/nvidia-smi.xml") == "started\n");
  CHECK(bundle.field("hosts/n1/nvlink-status.txt", "reason") == "not run, since nvidia-smi had hung");
  CHECK(bundle.status("hosts/n1").empty());
}

TEST_CASE("sick nodes become gaps with their reasons, and the rest completes") {
  const StandInCluster cluster;
  cluster.write("nodes/refuses/login",
                "echo 'ssh: connect to host refuses port 22: Connection refused' >&2; exit 255");
  cluster.write("nodes/hung/login", "exec sleep 60");
  cluster.write("nodes/babbles/login", "exec yes");
  cluster.write(
      "nodes/busy/login",
      "mkdir \"$node/tried\" 2>/dev/null && echo 'kex_exchange_identification: closed' >&2 && exit 255");
  cluster.write("nodes/dies/login", "export SHELL_PID=$$");
  cluster.program("nodes/dies/bin/nvidia-smi", "kill -9 $SHELL_PID; kill -9 0");
  std::string output;
  const Collected bundle = cluster.collect(
      "--nodes 'good,busy,refuses,hung,babbles,dies,-oProxyCommand=x,a;b' --connect-timeout 2s "
      "--probe-timeout 3s "
      "--probes kernel_log,nvidia_smi,nvlink_status",
      &output);
  CHECK(bundle.status("hosts/good/nvidia-smi.xml") == "stored");
  CHECK(bundle.status("hosts/busy/nvidia-smi.xml") == "stored");
  for (const char* host : {"hosts/refuses", "hosts/hung", "hosts/babbles", "hosts/a_b"})
    CHECK(bundle.status(host) == "unreachable");
  CHECK(bundle.has("hosts/dies/kernel.log"));
  CHECK(bundle.status("hosts/dies") == "timed_out");
  // Only a timeout counts against the GPU.
  CHECK(bundle.status("hosts/dies/nvidia-smi.xml") != "timed_out");
  CHECK_CONTAINS(output, "Reached 3 of 8 nodes.");
  CHECK_CONTAINS(output, "refuses: ssh's connection was refused.");
  CHECK_CONTAINS(output, "hung: ssh got no answer in time.");
  CHECK_LACKS(base::read_file(cluster.path("logins")), "Proxy");
}

TEST_CASE("a refused login is not repeated on every node") {
  const StandInCluster cluster;
  cluster.program("bin/ssh",
                  "echo tried >>logins; echo 'me@n: Permission denied (publickey).' >&2; exit 255");
  const auto result = cluster.run("collect --nodes 'n[1-100]' -o bundle");
  CHECK(result.status == 2);
  CHECK_CONTAINS(result.err, "ssh's login was denied");
  CHECK_CONTAINS(result.err, "Make 'ssh NODE true' work");
  CHECK(base::lines(base::read_file(cluster.path("logins"))).size() < 10);
  CHECK_FALSE(std::filesystem::exists(cluster.path("bundle")));
}

TEST_CASE("hung hosts are waited for side by side") {
  const StandInCluster cluster;
  // Each hung host ends only once all ten are waiting and every healthy one has logged in.
  for (int host = 1; host <= 256; host += 27) {
    cluster.write(
        fmt::format("nodes/n{}/login", host),
        "until [ $(wc -l <\"$CLUSTER/logins\") -ge 256 ]; do sleep 0.5; done; echo released >&2; exit 255");
  }
  std::string output;
  const Collected bundle =
      cluster.collect("--nodes 'n[1-256]' --probes kernel_log --connect-timeout 100s", &output);
  CHECK(bundle.names_with("/kernel.log").size() == 246);
  CHECK_CONTAINS(output, "n[1,28,55,82,109,136,163,190,217,244]: ssh: released.");
}

TEST_CASE("a restricted view is a gap, and never a clean log or a lost GPU") {
  const StandInCluster cluster;
  cluster.program("nodes/n1/bin/dmesg",
                  "echo 'dmesg: read kernel buffer failed: Operation not permitted' >&2; exit 1");
  cluster.program("nodes/n1/bin/id", "echo 4001");
  cluster.program("nodes/n1/bin/nvidia-smi", "echo 'No devices were found'; exit 6");
  cluster.write("nodes/n1/root/.dockerenv", "");
  cluster.write("nodes/n1/root/sys/bus/pci/drivers/nvidia/0000:3b:00.0", "");
  std::string output;
  const Collected bundle = cluster.collect("--nodes n1 --probes kernel_log,nvidia_smi,clock", &output);
  for (const char* name : {"hosts/n1/kernel.log", "hosts/n1/nvidia-smi.xml"}) {
    CHECK_FALSE(bundle.has(name));
    CHECK(bundle.status(name) == "unreadable");
  }
  CHECK_CONTAINS(output, "add --sudo");
  CHECK_CONTAINS(unwrapped(output), "please send us: the kernel log; nvidia-smi's query.");

  cluster.program("nodes/n1/bin/sudo", "shift; PATH=$CLUSTER/bin:$PATH exec \"$@\"");
  const Collected as_root = cluster.collect("--nodes n1 --probes kernel_log,clock --sudo");
  CHECK(as_root.field("hosts/n1/kernel.log", "command").starts_with("sudo -n"));
  CHECK(as_root.has("hosts/n1/kernel.log"));
  CHECK_LACKS(as_root.field("hosts/n1/clock.txt", "command"), "sudo");
}

TEST_CASE("a node's answers stay inside its folder and under its cap") {
  const StandInCluster cluster;
  cluster.program("nodes/floods/bin/dmesg", "yes");
  cluster.program("nodes/lies/bin/find", "echo 'file 1 2 5 0 0 /../../../../outside'");
  cluster.program("nodes/lies/bin/head", "echo hello");
  const Collected bundle = cluster.collect(
      "--nodes floods,lies --probes kernel_log,clock --path config.yaml "
      "--max-file-bytes 1M --max-host-bytes 1M");
  CHECK(bundle.file("hosts/floods/kernel.log").size() == base::mib);
  CHECK(bundle.status("hosts/floods/kernel.log") == "damaged");
  CHECK_FALSE(bundle.has("hosts/floods/clock.txt"));
  CHECK(bundle.names_with("outside") == std::vector<std::string>{"hosts/lies/files/_/_/_/_/outside"});
}

TEST_CASE("files arrive byte for byte and once, and their names stay text") {
  const StandInCluster cluster;
  std::string bytes;
  for (int i = 0; i < 300'000; ++i) bytes += static_cast<char>(i * 7);
  cluster.write("dumps/it's $(touch ran) *.dump", bytes);
  cluster.write("dumps/long.log", "start\n" + std::string(base::mib, '.') + "\nend\n");
  const Collected bundle = cluster.collect(
      "--nodes 'n[1-3]' --probes clock --path 'dumps/*' --path '/none/$(touch ran)' "
      "--max-file-bytes 400K");
  REQUIRE(bundle.names_with(".dump").size() == 1);
  CHECK(bundle.file(bundle.names_with(".dump").front()) == bytes);
  const std::string cut = bundle.file(bundle.names_with("long.log").at(0));
  CHECK(cut.size() == 400 * base::kib);
  CHECK((cut.starts_with("start\n") && cut.ends_with("\nend\n")));
  CHECK(bundle.field("workload/files/none/$(touch ran)", "reason") == "no file matches /none/$(touch ran)");
  CHECK_FALSE((std::filesystem::exists(cluster.path("ran")) || std::filesystem::exists("/ran")));
}

TEST_CASE("a file that nodes share is not filed under the one that happened to read it") {
  const StandInCluster cluster;
  cluster.use_network_storage();
  cluster.write("shared/rank7.log", "hello\n");
  const auto names = cluster.collect("--nodes 'n[1-3]' --probes clock --path shared").names_with("rank7.log");
  REQUIRE(names.size() == 1);
  CHECK(names.front().starts_with("workload/shared/"));
}

TEST_CASE("a terminal shows which nodes are awaited") {
  const StandInCluster cluster;
  cluster.write("nodes/n1/login", "sleep 1");
  cluster.write("nodes/n2/login", "sleep 2");
  const auto result = cluster.run(
      "TERM=xterm script -qec 'gpuforensics collect --config config.yaml --nodes n1,n2 --probes clock' "
      "/dev/null");
  CHECK_CONTAINS(result.out, "waiting for n2");
}

TEST_CASE("a signal or the deadline seals what has arrived") {
  const StandInCluster cluster;
  cluster.program("nodes/n1/bin/nvidia-smi", "touch \"$CLUSTER/reached\"; sleep 20");
  const std::string command =
      "gpuforensics collect --config config.yaml --nodes n1 --probes kernel_log,nvidia_smi --force -o bundle "
      "--json";
  std::vector<std::string> scripts{command + " --deadline 5s"};
  for (const char* signal : {"INT", "TERM", "HUP"}) {
    scripts.push_back(fmt::format(
        "rm -f reached; set -m; {} & until [ -e reached ]; do sleep 0.05; done; kill -{} $!; wait $!",
        command, signal));
  }
  for (const std::string& script : scripts) {
    const auto result = cluster.run(script);
    REQUIRE_MESSAGE(result.status == 0, result.err);
    CHECK(base::json_text(base::parse_json(result.out, "output"), "live.partial") == "true");
    const Collected bundle(cluster.path("bundle"));
    CHECK(bundle.has("hosts/n1/kernel.log"));
    CHECK(bundle.field("hosts/n1/nvidia-smi.xml", "reason") == "the collection was stopped first");
    CHECK_CONTAINS(base::read_file(cluster.path("bundle/bag-info.txt")), "Partial: true");
    CHECK(run_cli({"verify", bundle.path()}).status == 0);
  }
}

TEST_CASE("nothing is probed by a dry run, or with INPUT unless asked") {
  const StandInCluster cluster;
  cluster.write("logs/kern.log", "[ 81.4] NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.\n");
  const auto plan = cluster.run("collect --nodes 'n[1-2]' --dry-run -o bundle");
  CHECK_CONTAINS(plan.out, "-o BatchMode=yes");
  CHECK_CONTAINS(plan.out, " n2 sh -s\n");
  CHECK_CONTAINS(plan.out, "nvidia-smi -q -x");
  CHECK_LACKS(plan.out, "nvidia-bug-report.sh >");
  CHECK_FALSE(std::filesystem::exists(cluster.path("bundle")));
  cluster.collect("logs --nodes n1");
  CHECK_FALSE(std::filesystem::exists(cluster.path("logins")));

  const Collected both = cluster.collect("logs --nodes n1 --via ssh --probes clock");
  CHECK(both.has("hosts/n1/clock.txt"));
  CHECK(both.names_with("kern.log").size() == 1);
}

TEST_CASE("mistakes are refused with the next step") {
  const StandInCluster cluster;
  cluster.program("bin/scontrol", "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1");
  cluster.program("bin/sacct", "true");
  const std::pair<const char*, const char*> cases[] = {
      {"", "gpuforensics collect LOG --via auto"},
      {"--job 99", "Slurm knows no job 99"},
      {"--job '1; reboot'", "lists no job called '1; reboot'"},
      {"--job 1 --k8s a/b", "Give one of them"},
      {"--k8s llama", "is not NAMESPACE/NAME"},
      {"--nodes n1 --via srun", "--allocate"},
      {"--nodes n1 --probes kernel_logs", "Did you mean kernel_log?"},
      {"--nodes n1 --probe-timeout 0", "--probe-timeout"},
      {"--nodes n1 --loki file:///etc/passwd", "not the address of a server"},
  };
  for (const auto& entry : cases) {
    const auto result = cluster.run(fmt::format("collect -o bundle {}", entry.first));
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, entry.second);
  }
  CHECK_FALSE(std::filesystem::exists(cluster.path("logins")));
  CHECK_FALSE(std::filesystem::exists(cluster.path("bundle")));
}

}  // namespace
}  // namespace gpuforensics::test
