#include "assess/triage.hpp"

#include <fmt/core.h>

#include <vector>

#include "support/support.hpp"
#include "unit/assess/evidence.hpp"

namespace gpuforensics::test {
namespace {

/// A line for each check that neither passes nor is beside the point: "hardware/ecc fail gpu02".
std::string open_checks(const Files& files, const assess::CheckCatalogue& catalogue = built_in_catalogue()) {
  std::string text;
  for (const assess::TriageQuestion& question :
       assess::triage(attribute::analyse_texts(files), catalogue).questions) {
    for (const assess::Check& check : question.checks) {
      CHECK(question.status >= check.status);
      if (check.status <= assess::Health::pass) continue;
      const bool is_gap = check.status == assess::Health::unknown;
      if (!is_gap) CHECK(files.contains(check.observations.front().source.file));
      text += fmt::format("{}/{} {} {}\n", question.id, check.id, assess::name_of(check.status),
                          is_gap ? base::join(check.missing_hosts, ",") : check.observations.front().host);
    }
  }
  return text;
}

}  // namespace

TEST_CASE("sound nodes pass every check") { CHECK(open_checks(complete_evidence()) == ""); }

TEST_CASE("each check finds its fault, on the right node") {
  const Files all = complete_evidence();
  const auto smi = [&](const std::string& from, const std::string& to) {
    return changed(all, "gpu02/smi", from, to);
  };
  const auto tools = [&](const std::string& from, const std::string& to) {
    return changed(all, "gpu02/tools", from, to);
  };
  const std::vector<std::pair<Files, std::string>> cases{
      {smi("40 C", "GPU is lost"), "hardware/gpu_count fail gpu02"},
      {with(all, "gpu02/kernel.log",
            "2026-03-02T00:00:00+0000 gpu02 kernel: NVRM: Xid (PCI:0000:19:00): 13, Graphics Exception\n"),
       "hardware/xids warn gpu02"},
      {smi("Pending : No", "Pending : Yes"), "hardware/ecc fail gpu02"},
      {smi("40 C", "78 C"), "hardware/temperature warn gpu02"},
      {smi("Not Active", "Active"), "hardware/slowdown fail gpu02"},
      {smi("Current : 16x", "Current : 8x"), "hardware/pcie fail gpu02"},
      {tools("Active", "Down"), "fabric/ports fail gpu02"},
      {with(all, "gpu02/tools.txt", "/sys/class/infiniband/mlx5_0/ports/1/counters/link_downed:2\n"),
       "fabric/counters fail gpu02"},
      {tools("mtu 9000", "mtu 1500"), "fabric/mtu fail gpu02"},
      {smi("550.90.07", "535.161.08"), "software/driver fail gpu02"},
      {smi("12.4", "12.2"), "software/cuda fail gpu02"},
      {changed(all, "logs/gpu02", "2.22.3", "2.18.1"), "software/nccl fail gpu02"},
      {tools("24.10-1", "23.10-1"), "software/rdma fail gpu02"},
      {tools("28.41", "28.39"), "software/firmware warn gpu02"},
      {with(all, "logs/gpu01.log", "  tensor_model_parallel_size ...... 2\n"), "job/parallel_sizes fail"},
      {changed(changed(all, "logs/gpu02", "network IB", "network Socket"), "logs/gpu02", "NET/IB",
               "NET/Socket"),
       "job/transport fail gpu02"},
      {tools("500G", "64M"), "job/shared_memory fail gpu02"},
      {tools("unlimited", "64"), "job/memlock fail gpu02"},
      {with(all, "gpu02/env.txt", "NCCL_P2P_DISABLE=1\n"), "job/nccl_overrides warn gpu02"},
  };
  for (const auto& [files, wanted] : cases) CHECK_CONTAINS(open_checks(files), wanted);
}

TEST_CASE("a node without the evidence keeps a check from passing") {
  CHECK_CONTAINS(open_checks(without(complete_evidence(), "gpu03/kernel")), "hardware/xids unknown gpu03");
  const std::string only_logs = open_checks({{"a.log", complete_evidence().at("logs/gpu01.log")}});
  for (const char* check :
       {"hardware/ecc", "fabric/nvlinks", "fabric/fabric_manager", "software/driver", "job/memlock"}) {
    CHECK_CONTAINS(only_logs, std::string(check) + " unknown");
  }
}

TEST_CASE("a site can add a check, and a mistake in one names its line") {
  const TempDir folder;
  const std::string check =
      "checks:\n- {id: eight, question: hardware, title: T, each: node, reads: [gpus], value: v,\n"
      "   tests: [{fail: {gpus: {not: 8}}, says: s}]}\n";
  CHECK(open_checks(complete_evidence(), *assess::load_catalogue({folder.write("site.yaml", check)})) ==
        "hardware/eight fail gpu01\n");
  const auto error_in = [&](const std::string& text) {
    return error_from([&] { assess::load_catalogue({folder.write("bad.yaml", text)}); });
  };
  CHECK_CONTAINS(error_in(base::replace_all(check, "each: node", "each: nodes")), "bad.yaml:2");
  CHECK_CONTAINS(error_in("version: 2\n"), "newer gpuforensics");
}

}  // namespace gpuforensics::test
