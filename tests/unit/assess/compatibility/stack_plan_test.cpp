#include "assess/compatibility/stack_plan.hpp"

#include <set>

#include "assess/catalogue_entries.hpp"
#include "assess/compatibility/stack_check.hpp"
#include "assess/drift.hpp"
#include "support/support.hpp"
#include "unit/assess/evidence.hpp"

namespace gpuforensics::test {
namespace {

assess::StackPlan plan_for(const assess::StackChoice& choice,
                           const assess::CheckCatalogue& catalogue = built_in_catalogue()) {
  return assess::plan_stack(catalogue.stack, assess::settle_choice(catalogue.stack, choice));
}

std::string order_for(const assess::StackChoice& choice) {
  std::vector<std::string> components;
  for (const assess::InstallStep& step : plan_for(choice).steps) components.push_back(step.entry->component);
  return base::join(components, " ");
}

std::string flags_from(const Files& files, const assess::StackChoice& given = {}) {
  const assess::StackData& data = built_in_catalogue().stack;
  const attribute::Analysis analysis = attribute::analyse_texts(files);
  return assess::settle_choice(data,
                               assess::choose_from_evidence(data, assess::node_evidence(analysis), given))
      .flags();
}

/// The recipe for an H100 node with `entries` laid over the data, or the error.
std::string recipe_with(const std::string& entries) {
  const TempDir folder;
  const std::string site = folder.write(
      "site.yaml", "stack:\n  sources: [{id: ours, title: Our notes, read: 2027-01-05}]\n" + entries + "\n");
  std::string text;
  const std::string error = error_from([&] {
    text = assess::plan_text(plan_for({"h100", "ubuntu-24.04"}, *assess::load_catalogue({site})));
  });
  return text + error;
}

}  // namespace

TEST_CASE("every listed combination gives a lock file that passes the constraints") {
  const assess::StackData& data = built_in_catalogue().stack;
  std::set<std::string> covered;
  for (const assess::StackChoice& choice : assess::covered_choices(data)) {
    INFO(choice.flags());
    covered.insert(choice.gpu + " " + choice.os);
    const assess::StackPlan plan = assess::plan_stack(data, choice);
    const assess::Lock lock = assess::parse_lock(assess::plan_text(plan), "stack.lock");
    CHECK((lock.pins == plan.lock.pins && lock.if_collected == plan.lock.if_collected));
    // A recipe has no PyTorch to judge.
    for (const auto& result : assess::check_stacks(data, {assess::installed_as_pinned(lock)}).constraints)
      CHECK_MESSAGE((result.id == "torch_build" || result.status <= assess::Health::pass), result.id);
  }
  for (const std::string gpu : {"a100", "h100", "h200", "b200", "gb200", "l40s"})
    CHECK((covered.contains(gpu + " ubuntu-24.04") && covered.contains(gpu + " rhel-9")));
}

TEST_CASE("the steps follow the hardware, the platform and the fabric") {
  CHECK(order_for({"h100", "ubuntu-24.04"}) == "rdma driver fabric_manager container_toolkit cuda nccl dcgm");
  CHECK(order_for({"NVIDIA H100 PCIe", "Ubuntu 22.04.4", "inference"}) ==
        "driver container_toolkit cuda nccl dcgm");
  CHECK(order_for({"b200", "rhel9.4", "", "", "efa"}) ==
        "efa driver nvlsm fabric_manager container_toolkit cuda nccl ofi_nccl dcgm");
  CHECK(
      order_for({"GB200", "ubuntu-24.04", "", "kubernetes"}) ==
      "kubernetes network_operator rdma gpu_operator driver imex dra_driver container_toolkit cuda nccl dcgm "
      "cert_manager health_monitor");
}

TEST_CASE("a version without a source is left open, and is not pinned") {
  const assess::StackPlan plan = plan_for({"b200", "ubuntu-24.04"});
  CHECK_CONTAINS(assess::plan_text(plan), "(NVLSM): left open, because");
  CHECK_FALSE(plan.lock.pins.contains({assess::Section::versions, "nvlsm"}));
}

TEST_CASE("a combination without a recipe is refused with the nearest that has one") {
  const auto refusal = [](const assess::StackChoice& choice) {
    return error_from([&] { plan_for(choice); });
  };
  CHECK_CONTAINS(refusal({"h100", "ubuntu-20.04"}), "--gpu h100 --os ubuntu-22.04 ");
  CHECK_CONTAINS(refusal({"h100", "Rocky Linux 9.4"}), "--os rhel-9 ");
  CHECK_CONTAINS(refusal({"gh200", "rhel-9", "inference"}), "--os rhel-9 --intent inference");
  CHECK_CONTAINS(refusal({"l4", "rhel-9"}), "--gpu l40s ");
  CHECK_CONTAINS(refusal({"h100", "rhel-8", "", "", "efa"}),
                 "--os rhel-9 --intent training --platform slurm --fabric efa");
  CHECK_CONTAINS(refusal({"gb200", "rhel-9", "", "kubernetes"}), "Arm processor");
  CHECK_CONTAINS(refusal({"h100"}), "--os");
}

TEST_CASE("the choices are taken from the evidence, unless a flag gives them") {
  const Files nodes =
      changed(changed(complete_evidence(), "kernel.log", "6.1.0-18-amd64", "5.14.0-427.el9.x86_64"), "tools",
              "Rate: 400", "Rate: 400\n\t\tLink layer: Ethernet");
  CHECK(flags_from(nodes) ==
        "--gpu h100 --no-nvswitch --os rhel-9 --intent training --platform slurm --fabric roce");
  CHECK_CONTAINS(flags_from(nodes, {.gpu = "b200", .fabric = "none"}), "--gpu b200 --os rhel-9");
  CHECK_CONTAINS(
      flags_from(with(without(nodes, "logs/"), "gpu01/pip.txt", "a==1.0\nnumpy==1.26.4\nvllm==0.8.5\n")),
      "--intent inference");
  CHECK_CONTAINS(error_from([&] { flags_from(changed(nodes, "gpu02/smi", "H100 PCIe", "L40S")); }),
                 "the nodes differ");
  CHECK_CONTAINS(error_from([&] { flags_from(complete_evidence()); }), "--os");
}

TEST_CASE("a site's versions replace the built-in ones, with their own sources") {
  const std::string driver = "  components:\n  - {id: driver, version: 550.90.07, cite: {ours: page 2}}\n";
  const std::string recipe = recipe_with(driver + "  - {id: cuda, version: 12.4, cite: {ours: page 3}}");
  CHECK_CONTAINS(recipe, "  fabric_manager: 550.90.07\n");
  CHECK_CONTAINS(recipe, "Our notes, read on 2027-01-05");
  CHECK_CONTAINS(recipe, " to 2027-01-05");
  CHECK_LACKS(recipe, "R580 is");
  CHECK_CONTAINS(recipe_with(driver),
                 "would break a constraint: CUDA 13.0 cannot run on the driver 550.90.07");
}

TEST_CASE("a mistake in a site's data is refused with its place") {
  const auto component = [](const std::string& entry) {
    return recipe_with("  components: [" + entry + "]");
  };
  CHECK_CONTAINS(component("{id: driver, version: 580.95.05}"), "site.yaml:3: 'driver' does not say where");
  CHECK_CONTAINS(component("{id: driver, version: latest, cite: {ours: x}}"), "'latest' is not a version");
  CHECK_CONTAINS(component("{id: driver, version: 580.95.05, cite: {theirs: x}}"), "no source 'theirs'");
  CHECK_CONTAINS(component("{id: driver, when: {gpus: h100}}"), "no field 'gpus'");
  CHECK_CONTAINS(component("{id: driver, after: [firmware]}"), "no component 'firmware'");
  CHECK_CONTAINS(component("{id: driver, after: [dcgm]}"), "wait for each other");
  CHECK_CONTAINS(component("{id: dcgm, needs: {driver: 595}}"), "dcgm needs driver 595 or later");
}

TEST_CASE("a version that is pinned if collected can differ, but is no gap") {
  const auto drift = [](const std::string& pins) {
    return assess::drift_from_lock(assess::parse_lock("schema: gpuforensics.lock/1\n" + pins, "stack.lock"),
                                   attribute::analyse_texts(complete_evidence()), built_in_catalogue());
  };
  CHECK(drift("versions: {driver: 550.90.07}\nversions_if_collected: {dcgm: 4.6.0}").passes());
  CHECK_FALSE(drift("versions: {driver: 550.90.07, dcgm: 4.6.0}").passes());
  CHECK_FALSE(drift("versions_if_collected: {dcgm: 4.6.0}").passes());
  CHECK(drift("versions_if_collected: {nccl: 2.30.7}").differences.size() == 1);
}

TEST_CASE("package lists and Helm show the versions that a recipe pins") {
  const auto pinned = [](const std::string& listing) {
    return assess::lock_text(
        assess::pin_stack(attribute::analyse_texts({{"gpu01/list.txt", listing}}), built_in_catalogue()));
  };
  const std::string packages = "  container_toolkit: 1.20.0\n  dcgm: 4.6.0\n  imex: 580.173.02\n";
  CHECK_CONTAINS(pinned("ii  datacenter-gpu-manager-4-core  1:4.6.0-1  amd64  DCGM\n"
                        "ii  nvidia-container-toolkit  1.20.0-1  amd64  Toolkit\n"
                        "ii  nvidia-imex  580.173.02-1  amd64  IMEX\n"),
                 packages);
  CHECK_CONTAINS(
      pinned("datacenter-gpu-manager-4-core-4.6.0-1.x86_64\nnvidia-container-toolkit-1.20.0-1.x86_64\n"
             "nvidia-imex-580.173.02-1.x86_64\n"),
      packages);
  CHECK_CONTAINS(
      pinned("gpu\tgpu\t1\t2026-09-01 10:00:00 +0000 UTC\tdeployed\tgpu-operator-v26.7.0\tv26.7.0\n"
             "net\tnet\t1\t2026-09-01 10:00:00 +0000 UTC\tdeployed\tnetwork-operator-26.1.1\tv26.1.1\n"
             "nvs\tnvs\t1\t2026-09-01 10:00:00 +0000 UTC\tdeployed\tnvsentinel-v1.1.0\tv1.1.0\n"),
      "  gpu_operator: 26.7.0\n  health_monitor: 1.1.0\n  network_operator: 26.1.1\n");
}

}  // namespace gpuforensics::test
