#include <re2/re2.h>

#include <cmath>

#include "testbed.hpp"

namespace gpuforensics::test {
namespace {

void check_clock_offset(const Collected& bundle, const std::string& host, double expected) {
  double offset = 0;
  double uncertainty = 0;
  REQUIRE(RE2::PartialMatch(bundle.file("hosts/" + host + "/clock.txt"),
                            R"(\noffset: (\S+)\nuncertainty: (\S+))", &offset, &uncertainty));
  CHECK(std::abs(offset - expected) <= uncertainty + 0.001);
  CHECK(uncertainty < 2);
}

TEST_CASE("a login that is denied everywhere is an error" * doctest::test_suite("ssh")) {
  in_testbed("mv $TESTBED/trainer/.ssh/authorized_keys keys");
  const std::string said =
      in_testbed("as-trainer gpuforensics collect --nodes 'gpu-a[01-04]' 2>&1 || echo exit $?");
  in_testbed("mv keys $TESTBED/trainer/.ssh/authorized_keys");
  CHECK_CONTAINS(said, "ssh's login was denied");
  CHECK_CONTAINS(said, "exit 2");
}

TEST_CASE("a healthy, a skewed, a hung and a dead host" * doctest::test_suite("ssh")) {
  install_gpu_stand_ins();
  in_testbed(R"sh(
    faketime -f +90 sh -c 'echo "export LD_PRELOAD='\''$LD_PRELOAD'\'' FAKETIME=+90"' >$TESTBED/nodes/gpu-a02/profile
    echo 'echo Welcome to gpu-a01' >$TESTBED/nodes/gpu-a01/profile
    for node in gpu-a01 gpu-a02; do echo "only on $node" >$TESTBED/nodes/$node/debug.log; done
    echo 'on all nodes' >shared.log
    testbed freeze gpu-a03
    testbed crash gpu-a04)sh");
  const LiveRun run = collect_live(
      "--nodes 'gpu-a[01-04]' --since 1h --connect-timeout 6s --path '/run/testbed/local/*.log' --path "
      "shared.log");
  const Collected& bundle = run.bundle;

  CHECK(base::json_at(run.report, "live.reached") == base::Json{"gpu-a01", "gpu-a02"});
  CHECK(bundle.field("hosts/gpu-a03", "reason") == "ssh got no answer in time");
  CHECK(bundle.field("hosts/gpu-a04", "reason") == "ssh's connection was refused");
  check_clock_offset(bundle, "gpu-a01", 0);
  check_clock_offset(bundle, "gpu-a02", -90);
  for (const std::string host : {"gpu-a01", "gpu-a02"}) {
    CHECK(bundle.file("hosts/" + host + "/nvidia-smi.xml").starts_with("<?xml"));
    CHECK_CONTAINS(bundle.file("hosts/" + host + "/interfaces.txt"), "\"mtu\"");
    CHECK(bundle.file("hosts/" + host + "/files/run/testbed/local/debug.log") == "only on " + host + "\n");
  }
  CHECK(bundle.names_with("shared.log").size() == 1);
}

}  // namespace
}  // namespace gpuforensics::test
