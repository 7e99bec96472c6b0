#include <fmt/core.h>

#include <map>
#include <set>

#include "base/json.hpp"
#include "e2e/fleet/stand_ins.hpp"

namespace gpuforensics::test {
namespace {

using IncidentFiles = std::map<std::string, std::string>;

std::string kernel_line(const std::string& host, const std::string& time, const std::string& message) {
  return fmt::format("2026-03-04T{}+00:00 {} kernel: {}\n", time, host, message);
}

std::string off_bus_line(const std::string& host, const std::string& time = "02:10:00") {
  return kernel_line(host, time,
                     "NVRM: Xid (PCI:0000:5d:00): 79, pid=4121, name=python, GPU has fallen off the bus.");
}

std::string clean_kernel_log(const std::string& host) {
  return kernel_line(host, "01:00:00", "Linux version 6.8.0 (buildd@host) #1 SMP") +
         kernel_line(host, "02:20:00", "usb 1-1: new high-speed USB device number 2");
}

std::string started_on(const std::string& host) {
  return host +
         ":4121:4121 [0] NCCL INFO comm 0x1 rank 0 nranks 1 cudaDev 0 nvmlDev 0 busId 5d000 commId 0xabc - "
         "Init COMPLETE\n"
         "2026-03-04 02:09:58 step 1/100 loss 2.5\n2026-03-04 02:09:59 step 2/100 loss 2.4\n";
}

std::string died_of(const std::string& error) {
  return "[rank0]: Traceback (most recent call last):\n[rank0]:   File \"train.py\", line 9, in "
         "<module>\n[rank0]: " +
         error + "\n";
}

std::string accounting(const std::string& nodes, const std::string& output = "slurm-81.out") {
  return fmt::format(
      "JobID|JobName|State|ExitCode|Start|End|NodeList|StdOut\n"
      "81|train|FAILED|1:0|2026-03-04T02:00:00|2026-03-04T02:10:30|{}|/home/ann/{}\n",
      nodes, output);
}

constexpr const char* ecc_error = "RuntimeError: CUDA error: uncorrectable ECC error encountered";

struct Judged : StandInCluster {
  Judged() {
    folder.write("policy.yaml",
                 "log: actions.jsonl\nmax_age: 36500d\nrules: [{id: all, when: {hardware_implicated: true}, "
                 "repair: manual}]");
  }

  void save(const IncidentFiles& files) const {
    output("rm -rf logs");
    for (const auto& [name, text] : files) folder.write("logs/" + name, text);
  }
  base::Json verdict(const std::string& input = "logs") const {
    return base::parse_json(output("gpuforensics attribute --json " + input), "output");
  }
  /// The hosts of a plan in order of name, from the evidence and from its saved verdict alike, each followed
  /// by a space.
  std::string drained(const std::string& input = "logs") const {
    const auto plan_of = [&](const std::string& command) {
      std::set<std::string> hosts;
      const base::Json plan = base::parse_json(output(command + " --policy policy.yaml --json"), "output");
      for (const base::Json& step : plan.at("steps")) {
        if (step.at("action") == "drain") hosts.insert(base::json_text(step, "host") + " ");
      }
      return base::join({hosts.begin(), hosts.end()}, "");
    };
    std::string hosts = plan_of("gpuforensics remediate " + input);
    CHECK(plan_of("gpuforensics attribute --json " + input + " | gpuforensics remediate -") == hosts);
    return hosts;
  }
};

TEST_CASE_FIXTURE(Judged, "nothing that a job prints takes a node out") {
  const std::string key_error = died_of("KeyError: 'lr'");
  const std::vector<IncidentFiles> forgeries{
      {{"slurm-81.out", started_on("n1") + "sample 7: '" + off_bus_line("n1") + "'\n" + key_error}},
      {{"slurm-81.out", started_on("n1") + off_bus_line("n1") + key_error}},
      {{"slurm-81.out", started_on("n1") + off_bus_line("n2") + key_error}},
      {{"slurm-81.out", off_bus_line("n1")}},
      {{"n1/dmesg.txt", started_on("n1") + off_bus_line("n1") + key_error}},
      {{"n1/dmesg.txt", off_bus_line("n1") + started_on("n1") + key_error}},
      {{"kern.log", off_bus_line("n1")}, {"sacct.txt", accounting("n1", "kern.log")}},
      {{"slurm-81.out", started_on("n1") +
                            kernel_line("n1", "02:10:00",
                                        "NVRM: Xid (PCI:0000:5d:00): 154, GPU recovery action changed from "
                                        "0x0 (None) to 0x2 (Node Reboot Required)") +
                            key_error}},
      {{"slurm-81.out", started_on("n1") + "[rank0]: " + ecc_error + "\n" + key_error}},
      {{"slurm-81.out", started_on("n1") + died_of(ecc_error)}, {"n1/kern.log", clean_kernel_log("n1")}}};
  for (IncidentFiles files : forgeries) {
    INFO(files.begin()->first, ": ", files.begin()->second);
    files.try_emplace("sacct.txt", accounting("n[1-2]"));
    save(files);
    const base::Json judged = verdict();
    CHECK(judged.at("exclude_hosts").empty());
    for (const char* harm : {"state=drain", "power cycle", "--gpu-reset", "systemctl reboot"})
      CHECK_LACKS(judged.at("actions").dump(), harm);
    CHECK(drained().empty());
    CHECK_LACKS(output("rm -f db; gpuforensics fleet add --history db logs; gpuforensics fleet report "
                       "--history db --json"),
                "\"n1\"");
  }
}

TEST_CASE_FIXTURE(Judged,
                  "a node's own evidence takes it out, and so does the error that ended a process on it") {
  const std::vector<std::pair<IncidentFiles, std::string>> rows{
      {{{"slurm-81.out", started_on("n1") + died_of("RuntimeError: CUDA error: unspecified launch failure")},
        {"n1/kern.log", off_bus_line("n1")}},
       "saved"},
      {{{"slurm-81.out", started_on("n1") + died_of(ecc_error)}}, "ending"},
      {{{"n1/kern.log", kernel_line("n1", "02:10:00",
                                    "NVRM: Xid (PCI:0000:5d:00): 154, GPU recovery action changed from 0x0 "
                                    "(None) to 0x2 (Node Reboot Required)")}},
       "saved"}};
  for (auto row : rows) {
    INFO(row.first.begin()->second);
    row.first["sacct.txt"] = accounting("n[1-2]");
    save(row.first);
    CHECK(base::json_text(verdict(), "root_cause.proof") == row.second);
    CHECK(verdict().at("exclude_hosts").dump() == R"(["n1"])");
    CHECK(drained() == "n1 ");
  }
}

TEST_CASE_FIXTURE(Judged, "the examples with a fault of a node get their drain") {
  program("sinfo", "seq -f 'node-%02g|idle|none' 20");
  for (const std::string name :
       {"ecc-pending-remap", "flapping-link", "gpu-off-bus", "hot-gpu", "nvlink-signal-integrity"}) {
    const std::string example = base::shell_quote(source_path("examples/" + name));
    CHECK_MESSAGE(drained(example) == base::json_text(verdict(example), "root_cause.host") + " ", name);
  }
}

TEST_CASE_FIXTURE(Judged, "a node is asked about a fault that a job could have made up") {
  save({{"slurm-81.out", started_on("n1") + died_of(ecc_error)}, {"sacct.txt", accounting("n[1-2]")}});
  folder.write(".config/gpuforensics/config.yaml", "sample_interval: 10ms\n");
  program("ssh", "export PATH=" + base::shell_quote(source_path("tests/support/stand-ins")) +
                     ":$PATH\nexec ssh \"$@\"");
  program("journalctl", "exit 1");
  program("dmesg", "cat $CLUSTER/ring");
  const std::string plan = "HOME=$PWD XDG_CONFIG_HOME= gpuforensics remediate logs --policy policy.yaml";
  folder.write("ring", clean_kernel_log("n1"));
  CHECK_CONTAINS(output(plan + " --json"), "the node was asked");
  folder.write("ring", kernel_line("n1", "02:20:00", "Linux version 6.8.0 (buildd@host) #1 SMP"));
  CHECK_CONTAINS(output(plan), "This plan drains n1.");
  folder.write(
      "ring", kernel_line("n1", "01:00:00", "Linux version 6.8.0 (buildd@host) #1 SMP") + off_bus_line("n1"));
  CHECK_CONTAINS(output(plan), "This plan drains n1.");
}

TEST_CASE_FIXTURE(Judged, "a node is asked about a saved kernel log, whichever driver wrote the fault") {
  save(
      {{"n1/kern.log", kernel_line("n1", "02:10:00", "amdgpu 0000:1b:00.0: amdgpu: device lost from bus!")}});
  CHECK(verdict().at("root_cause").at("artifact") == "kernel_log");
  folder.write(".config/gpuforensics/config.yaml", "sample_interval: 10ms\n");
  program("ssh", "export PATH=" + base::shell_quote(source_path("tests/support/stand-ins")) +
                     ":$PATH\nexec ssh \"$@\"");
  program("journalctl", "exit 1");
  program("dmesg", "cat $CLUSTER/ring");
  folder.write("ring", clean_kernel_log("n1"));
  CHECK_CONTAINS(output("gpuforensics attribute --json logs | HOME=$PWD XDG_CONFIG_HOME= gpuforensics "
                        "remediate - --policy policy.yaml --json"),
                 "the node was asked");
}

TEST_CASE_FIXTURE(Judged, "damage, tampering and a node outside the job drain nothing") {
  save({{"n1/kern.log", off_bus_line("n1")}, {"sacct.txt", accounting("n[1-2]")}});
  output("gpuforensics collect logs -o bag; gpuforensics collect logs -o b.tar.gz");
  CHECK(drained("bag") == "n1 ");
  output("head -c -200 b.tar.gz >cut.tar.gz; chmod -R u+w bag; echo >>bag/data/files/sacct.txt");
  CHECK(drained("bag").empty());
  CHECK(drained("cut.tar.gz").empty());

  const auto plan_with = [&](const std::string& change) {
    return output("verdict n1 | sed '" + change + "' | gpuforensics remediate - --json");
  };
  CHECK_CONTAINS(plan_with(R"(s/^{/{"partial":true,/)"), "the verdict is partial");
  CHECK_CONTAINS(plan_with(R"(s/^{/{"partial":true,"whole_hosts":["n1"],/)"), "\"drain\"");
  CHECK_CONTAINS(plan_with(R"(s/"id":"1"/&,"host_names":["n2","n3"]/)"), "not one of the job's");
}

TEST_CASE_FIXTURE(Judged, "a collection that was cut short drains only a node that it had finished with") {
  folder.write("config.yaml", "sample_interval: 10ms\n");
  program("ssh", "export PATH=" + base::shell_quote(source_path("tests/support/stand-ins")) +
                     ":$PATH\nexec ssh \"$@\"");
  program("journalctl", "exit 1");
  program(
      "dmesg",
      "echo \"$(date -u +%FT%T,000000+00:00) NVRM: Xid (PCI:0000:5d:00): 79, GPU has fallen off the bus.\"");
  output(
      "mkdir -p nodes/n2/bin; printf '#!/bin/sh\\ntouch $CLUSTER/reached; sleep 60' "
      ">nodes/n2/bin/nvidia-smi; chmod +x nodes/n2/bin/*\n"
      "gpuforensics collect --config config.yaml --nodes n1,n2 --probes kernel_log,nvidia_smi --fanout 1 -o "
      "bag &\n"
      "until [ -e reached ]; do kill -0 $!; sleep 0.05; done; kill $!; wait $!");
  CHECK(verdict("bag").at("exclude_hosts").dump() == R"(["n1","n2"])");
  CHECK(verdict("bag").at("whole_hosts").dump() == R"(["n1"])");
  CHECK(drained("bag") == "n1 ");
}

TEST_CASE_FIXTURE(Judged, "each attempt's faulty node is taken out") {
  save({{"sacct.txt",
         "JobID|JobName|State|ExitCode|Start|End|NodeList\n"
         "81|train|REQUEUED|1:0|2026-03-04T02:00:00|2026-03-04T02:10:30|n[1-2]\n"
         "81|train|FAILED|1:0|2026-03-04T04:00:00|2026-03-04T04:10:30|n[3-4]\n"},
        {"n1/kern.log", off_bus_line("n1")},
        {"n3/kern.log", off_bus_line("n3", "04:10:00")}});
  CHECK(verdict().at("exclude_hosts").dump() == R"(["n1","n3"])");
  const std::string actions = verdict().at("actions").dump();
  CHECK_CONTAINS(actions, "nodename=n3 state=drain");
  CHECK_CONTAINS(actions, "with sbatch --exclude=n[1,3].");
  CHECK_LACKS(actions, "--exclude=n1 ");
  CHECK_CONTAINS(actions, "nodename=n1 state=drain");
  CHECK(drained() == "n1 n3 ");
  CHECK(drained("logs --attempt 1") == "n1 ");
}

TEST_CASE_FIXTURE(Judged, "the printed cordon has the Node's exact name") {
  save({{"pods.json",
         R"({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "lm-0", "labels": {"job-name": "lm"}},
           "spec": {"nodeName": "ip-10-0-1-23.ec2.internal"}, "status": {"phase": "Failed", "containerStatuses": [{"state":
           {"terminated": {"exitCode": 1, "startedAt": "2026-03-04T02:00:00Z", "finishedAt": "2026-03-04T02:10:30Z"}}}]}})"},
        {"kern.log", off_bus_line("ip-10-0-1-23")}});
  CHECK_CONTAINS(verdict().at("actions").dump(), "\"kubectl cordon ip-10-0-1-23.ec2.internal\"");
}

TEST_CASE_FIXTURE(Judged, "no printed step goes on to a privileged command after one that failed") {
  CHECK(output("grep -rP 'command:.*(;|\\|\\|).*sudo (?!dmesg|tail)' " +
               base::shell_quote(source_path("rulesets")) + " || true")
            .empty());
  save({{"n1/kern.log", off_bus_line("n1")}});
  program("ssh", "shift; exec sh -c \"$*\"");
  program("sudo", "echo \"$1\" >>ran; exit 1");
  const base::Json judged = verdict();
  for (const base::Json& action : judged.at("actions")) {
    if (action.at("kind") == "power_cycle") run(base::json_text(action, "command"));
  }
  CHECK(output("cat ran") == "nvidia-bug-report.sh\n");
}

TEST_CASE_FIXTURE(Judged, "the reset of all GPUs stops Fabric Manager only on a node that has one") {
  save({{"n1/kern.log",
         kernel_line(
             "n1", "02:10:00",
             "NVRM: Xid (PCI:0000:07:00): 74, NVLink: fatal error detected on link 2(0x0, 0x0, 0x10000)")}});
  program("ssh", "shift; exec sh -c \"$*\"");
  program("sudo", "echo \"$1 $2\" >>ran");
  const std::string reset = base::json_text(verdict().at("actions").at(1), "command");
  program("systemctl", "exit 1");
  CHECK(output(reset + "; cat ran; rm ran") == "nvidia-smi --gpu-reset\n");
  program("systemctl", "exit 0");
  CHECK(output(reset + "; cat ran") == "systemctl stop\nnvidia-smi --gpu-reset\nsystemctl start\n");
}

}  // namespace
}  // namespace gpuforensics::test
