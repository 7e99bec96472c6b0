#include <fmt/core.h>

#include "base/json.hpp"
#include "e2e/fleet/stand_ins.hpp"

namespace gpuforensics::test {
namespace {

constexpr const char* lost_gpu = "NVRM: Xid (PCI:0000:5d:00): 79, pid=1, GPU has fallen off the bus.";

struct WatchedNode : StandInCluster {
  WatchedNode() { folder.write("kern.log", ""); }

  const std::string watch = "gpuforensics watch --state state --kernel-log kern.log --ports ports --host n1 ";

  static std::string log(const std::string& message, const std::string& file = "kern.log") {
    return fmt::format("echo \"$(date -u +%FT%T.%6N+00:00) n1 kernel: \"{} >>{}\n",
                       base::shell_quote(message), file);
  }
  /// "kind:severity " for each event.
  static std::string kinds_in(const std::string& printed) {
    std::string kinds;
    for (const std::string_view line : base::lines(printed)) {
      const base::Json event = base::parse_json(line, "an event");
      CHECK(event.at("host") == "n1");
      kinds += base::json_text(event, "kind") + ":" + base::json_text(event, "severity") + " ";
    }
    return kinds;
  }
  std::string look(const std::string& before, const std::string& flags = {}) const {
    return kinds_in(output(before + "\n" + watch + "--once " + flags));
  }
};

TEST_CASE_FIXTURE(WatchedNode, "watch reports each kernel event once, across restarts and rotation") {
  CHECK(look(log("usb 1-1: new device"), "--textfile metrics").empty());
  CHECK_CONTAINS(output("cat metrics"), "gpuforensics_node_healthy 1\n");
  CHECK(look(log("NVRM: Xid (PCI:0000:3b:00): 13, pid=7, name=python, Graphics Exception: ESR "
                 "0x404490=0x80000001")) == "kernel.xid:warning ");
  CHECK(look("").empty());
  CHECK(look(log(lost_gpu) + "mv kern.log kern.log.1\n" +
             log("mlx5_core 0000:0e:00.0: poll_health:835:(pid 0): device's health compromised - reached "
                 "miss count")) == "kernel.xid:fault kernel.nic_failed:fault ");
  CHECK(look(log("nvidia-nvswitch3: SXid (PCI:0000:05:00.0): 20034, Fatal, Link 30 LTSSM Fault Up")) ==
        "kernel.sxid:fault ");
  CHECK(look("", "--textfile metrics").empty());
  CHECK_CONTAINS(output("cat metrics"), "gpuforensics_node_healthy 0\n");
  CHECK_CONTAINS(output("cat metrics"), "gpuforensics_fault{cause=\"gpu_off_bus\"} 1\n");
}

TEST_CASE_FIXTURE(WatchedNode,
                  "a running monitor sees a new line, has its state to itself, and stops cleanly") {
  const std::string events = output(watch + R"sh(--interval 50ms --textfile metrics >events & monitor=$!
    trap 'kill $monitor 2>/dev/null || true' EXIT
    await() { for _ in $(seq 600); do test -s "$1" && return; sleep 0.1; done; return 1; }
    await metrics
    )sh" + watch + "--once 2>second || true\n" +
                                    log(lost_gpu) + "await events; kill $monitor; wait $monitor; cat events");
  CHECK(kinds_in(events) == "kernel.xid:fault ");
  CHECK_CONTAINS(output("cat second"), "another monitor");
  CHECK(look("").empty());
}

TEST_CASE_FIXTURE(WatchedNode, "ports and maintenance notices are reported when they change") {
  const std::string notices = "--maintenance-command 'cat notice'";
  folder.write("ports/mlx5_0/ports/1/state", "4: ACTIVE\n");
  CHECK(look("echo NONE >notice", notices).empty());
  CHECK(look("echo '1: DOWN' >ports/mlx5_0/ports/1/state; echo reboot at noon >notice", notices) ==
        "port.down:fault maintenance.notice:warning ");
  CHECK(look("", notices).empty());
  CHECK(look("rm notice", notices) == "watch.failed:warning ");
  CHECK(look("echo '[]' >notice", notices) == "maintenance.cleared:info ");
}

TEST_CASE_FIXTURE(WatchedNode,
                  "a fault changes the cluster only with --apply, and a failed drain is tried again") {
  folder.write(
      "policy.yaml",
      "log: logs/actions.jsonl\nrules: [{id: all, when: {domain: hardware}, repair: touch repaired}]");
  const std::string reactions = "--remediate policy.yaml --node-condition";
  CHECK(look(log(lost_gpu), reactions) == "kernel.xid:fault watch.condition:info watch.remediation:info ");
  CHECK(output("find . -name '*.reason' -o -name kubectl.calls").empty());

  CHECK(look(log(lost_gpu), reactions + " --apply").ends_with("watch.failed:warning "));
  CHECK_CONTAINS(output("cat kubectl.calls"), R"("type":"GPUNodeProblem","status":"True")");
  look("mkdir logs", reactions + " --apply");
  CHECK_CONTAINS(output("cat n1.reason; test ! -e repaired"), "gpu_off_bus");
}

TEST_CASE_FIXTURE(WatchedNode, "only this node's kernel is believed") {
  for (const std::string writer :
       {"n1 trainer[4121]: ", "n1 sudo:    ops : TTY=pts/0 ; COMMAND=/usr/bin/grep ",
        "n1 logger: kernel: ", "n1 kernel[4121]: ", "n2 kernel: "}) {
    INFO(writer);
    CHECK(look("echo \"$(date -u +%FT%T+00:00) \"" + base::shell_quote(writer + lost_gpu) + " >>kern.log")
              .empty());
  }
  CHECK(look(fmt::format("echo '12,7,81500000,-;{}' >>kern.log", lost_gpu), "--textfile metrics").empty());
  CHECK_CONTAINS(output("cat metrics"), "gpuforensics_node_healthy 1\n");
}

TEST_CASE_FIXTURE(WatchedNode, "a fault that needs a reset stands until a reboot or a repair") {
  const auto health_after = [&](const std::string& before) {
    look(before, "--textfile metrics");
    return output("grep ^gpuforensics_node_healthy metrics | cut -d' ' -f2");
  };
  const auto yesterday = [](const std::string& message) {
    return fmt::format("echo \"$(date -u -d '25 hours ago' +%FT%T+00:00) n1 kernel: {}\" >>kern.log",
                       message);
  };
  CHECK(health_after(yesterday("mlx5_core 0000:0e:00.0 ib0: Link down")) == "1\n");
  CHECK(health_after(yesterday(lost_gpu)) == "0\n");
  CHECK(health_after("") == "0\n");
  CHECK(health_after(log("[    0.000000] Linux version 6.8.0 (buildd@host)")) == "1\n");
  CHECK(health_after(yesterday(lost_gpu)) == "0\n");
  CHECK(health_after("gpuforensics watch --state state --repaired") == "1\n");
  CHECK(health_after("sleep 1\n" + log(lost_gpu)) == "0\n");
}

TEST_CASE_FIXTURE(WatchedNode, "a driver's demand for a reboot marks the node, though it names no cause") {
  look(log("NVRM: Xid (PCI:0000:5d:00): 154, GPU recovery action changed from 0x0 (None) to 0x2 (Node Reboot "
           "Required)"),
       "--textfile metrics");
  CHECK_CONTAINS(output("cat metrics"), "gpuforensics_node_healthy 0\n");
}

TEST_CASE_FIXTURE(WatchedNode, "the node condition goes to the Node's full name") {
  program("kubectl",
          R"(echo "$*" >>kubectl.calls; echo '{"items":[{"metadata":{"name":"n1.ec2.internal"}}]}')");
  look("", "--node-condition --apply");
  CHECK_CONTAINS(output("cat kubectl.calls"), "patch node n1.ec2.internal ");
}

}  // namespace
}  // namespace gpuforensics::test
