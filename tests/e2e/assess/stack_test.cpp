#include <fmt/core.h>

#include <string>

#include "../live/cluster.hpp"
#include "base/json.hpp"
#include "base/system/file.hpp"
#include "support/support.hpp"

namespace gpuforensics::test {
namespace {

std::string half_upgraded() { return source_path("examples/half-finished-upgrade"); }

/// A line for each difference from the lock file: "driver node-01,node-02".
std::string differences_from(const std::string& lock) {
  const TempDir folder;
  const base::Json drift = run_json({"diff", folder.write("stack.lock", lock), half_upgraded()});
  std::string text;
  for (const base::Json& difference : base::json_items(drift, "differences"))
    text += base::json_text(difference, "name") + " " +
            base::join(difference.at("hosts").get<std::vector<std::string>>(), ",") + "\n";
  return text;
}

}  // namespace

TEST_CASE("diff against a recipe names the node whose upgrade stopped half way") {
  const std::string recipe =
      run_cli({"stack", "--gpu", "h100", "--os", "ubuntu-24.04", "--intent", "training"}).out;
  CHECK_CONTAINS(recipe, "The sources were read on 20");
  CHECK(differences_from(recipe) == "driver node-01,node-02,node-03,node-04\nfabric_manager node-03\n");

  // The manual's site file pins the driver that the example's nodes run.
  const std::string manual = base::read_file(source_path("man/man5/gpuforensics-checks.md"));
  const std::size_t start = manual.find("# site-stack.yaml\n");
  const TempDir folder;
  const std::string site = folder.write("site.yaml", manual.substr(start, manual.find("```", start) - start));
  const std::string own = run_cli({"stack", half_upgraded(), "--checks", site}).out;
  CHECK_CONTAINS(own, "--gpu h100 --os ubuntu-22.04 --intent training --platform slurm --fabric infiniband");
  CHECK(differences_from(own) == "fabric_manager node-03\n");
}

TEST_CASE("a node that has the recipe's versions passes diff and certify, and one that lacks one does not") {
  const TempDir folder;
  const base::Json plan = run_json({"stack", "--gpu", "h100", "--os", "ubuntu-24.04"});
  folder.write("stack.lock", base::json_text(plan, "lock"));
  folder.write("suite.yaml", "drift: {lock: stack.lock}\n");
  std::string versions = "# gpuforensics versions 1\nos: Ubuntu 24.04.3 LTS\n";
  for (const base::Json& step : base::json_items(plan, "steps"))
    versions += base::json_text(step, "component") + ": " + base::json_text(step, "version") + "\n";
  for (const std::string input : {"good", "bad"}) {
    folder.write(input + "/gpu01/smi.csv",
                 "index, name, pci.bus_id\n0, NVIDIA H100 80GB HBM3, 00000000:19:00.0\n");
    folder.write(input + "/gpu01/versions.txt",
                 input == "good" ? versions : base::replace_all(versions, "dcgm", "other"));
    for (const char* command : {"diff stack.lock {} --fail-on-drift", "certify {} --thresholds suite.yaml"}) {
      const auto result =
          run_shell("gpuforensics " + fmt::format(fmt::runtime(command), input), folder.path());
      CHECK_MESSAGE(result.status == (input == "good" ? 0 : 1), result.out, result.err);
    }
  }
}

TEST_CASE(
    "certify keeps a node out for a driver that is too old, and not for one that is newer than the data") {
  const TempDir folder;
  const std::string suite = folder.write("suite.yaml",
                                         "triage:\n  questions: [software]\n  skip: [fabric_manager_version, "
                                         "cuda, nccl, rdma, firmware, other_software]\n");
  const auto status_with = [&](const std::string& driver) {
    folder.write("in/gpu01/smi.csv", "index, name, driver_version\n0, NVIDIA B200, " + driver + "\n");
    return run_cli({"certify", folder.path("in"), "--thresholds", suite}).status;
  };
  CHECK(status_with("550.90.07") == 1);
  CHECK(status_with("900.10.01") == 0);
}

TEST_CASE("stack --local takes the choices and the versions from this node's probes") {
  const StandInCluster cluster;
  cluster.write("root/etc/os-release", "PRETTY_NAME=\"Red Hat Enterprise Linux 9.6 (Plow)\"\n");
  cluster.write("root/opt/amazon/efa_installed_packages", "# EFA installer version: 1.43.2\n");
  cluster.program("bin/dcgmi", "echo; echo 'dcgmi  version: 3.3.9'");
  cluster.program("bin/nvidia-ctk", "echo 'NVIDIA Container Toolkit CLI version 1.20.0'");
  const base::ProcessResult result = cluster.run(
      "export GPUFORENSICS_SYSROOT=$PWD/root\ngpuforensics stack --local | tee lock\ngpuforensics diff lock "
      "--json");
  CHECK_CONTAINS(result.out,
                 "--gpu h100 --no-nvswitch --os rhel-9 --intent training --platform slurm --fabric efa");
  const base::Json drift = base::parse_json(result.out.substr(result.out.find("\n{")), "");
  std::string differing;
  for (const base::Json& difference : base::json_items(drift, "differences"))
    differing += base::json_text(difference, "name") + "=" + base::json_text(difference, "value") + " ";
  CHECK(differing == "dcgm=3.3.9 driver=550.90.07 efa=1.43.2 ");
}

TEST_CASE("stack --check fails on the odd node, and cites the error that this explains") {
  const auto result = run_cli({"stack", half_upgraded(), "--check", "--json"});
  CHECK(result.status == 1);
  const base::Json finding = base::parse_json(result.out, "").at("constraints").at(0).at("findings").at(0);
  CHECK(finding.at("hosts") == base::Json::array({"node-03"}));
  CHECK_CONTAINS(base::json_text(finding, "explains.text"), "Error 802");
}

TEST_CASE("stack --check judges a lock file") {
  const TempDir folder;
  const std::string lock = run_cli({"stack", "--gpu", "b200", "--os", "rhel-9"}).out;
  CHECK(run_cli({"stack", folder.write("good.lock", lock), "--check"}).status == 0);
  const auto edited =
      run_cli({"stack", folder.write("bad.lock", base::replace_all(lock, ": 580.", ": 550.")), "--check"});
  CHECK(edited.status == 1);
  CHECK_CONTAINS(edited.out, "too old for the NVIDIA B200");
}

TEST_CASE("stack refuses flags that do not go together") {
  for (const char* flags : {"", "--check", "--list --gpu h100", "--local logs", "logs --check --gpu h100",
                            "--gpu h100 --os ubuntu-24.04 --fabric myrinet", "--gpu h100 --os debian-12"}) {
    const auto result = run_shell(std::string("gpuforensics stack ") + flags);
    CHECK_MESSAGE((result.status == 2 && result.out.empty()), flags);
  }
}

}  // namespace gpuforensics::test
