#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/hostlist.hpp"
#include "base/regex.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {
namespace {

/// Only variables that steer GPUs, collectives or the launch are kept: the rest is where secrets live.
bool is_diagnostic_variable(std::string_view name) {
  static const base::Regex kept(
      "^(?:(?:NCCL|TORCH|PYTORCH|CUDA|CUDNN|CUBLAS|NVIDIA|NVSHMEM|NVTE|UCX|UCC|FI|OFI|OMPI_MCA|PMIX_MCA|GLOO|"
      "XLA|RCCL|HSA|HIP|ROCR|"
      "SHARP|OMP|MLX5|IBV|RDMAV)_\\w+|LD_LIBRARY_PATH|LD_PRELOAD|(?:LOCAL_)?WORLD_SIZE|GIT_(?:COMMIT|SHA)|"
      "SLURM_(?:NTASKS|NTASKS_PER_NODE|NNODES|GPUS_ON_NODE|GPUS_PER_NODE))$");
  static const base::Regex secret("KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH");
  return kept.find(name) && (!secret.find(name) || name == "NCCL_IB_PKEY");
}

std::string_view unquoted(std::string_view value) {
  const bool is_quoted =
      value.size() >= 2 && (value.front() == '"' || value.front() == '\'') && value.back() == value.front();
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

/// `env`, `export -p`, and the exports of a batch script or its trace.
void read_environment(const Listing& listing) {
  static const base::Regex assignment(
      R"re(^(?:\++ )?(?:export |declare -x )?([A-Za-z_]\w*)=("[^"]*"|'[^']*'|\S*)\s*(?:#.*)?$)re");
  Listing named{listing.file, listing.findings, listing.host};
  std::vector<Setting> settings;
  for (const ListingLine& line : listing.lines) {
    const auto found = assignment.find(line.text);
    if (!found) continue;
    const std::string_view value = unquoted((*found)[2]);
    // A script's "$VARIABLE" is not the value that the job had.
    if (base::contains(value, "$")) continue;
    if ((*found)[1] == "SLURMD_NODENAME" && named.host.empty()) named.host = base::short_host(value);
    if (is_diagnostic_variable((*found)[1])) {
      settings.push_back({listing.source(line), std::string((*found)[1]), std::string(value)});
    }
  }
  if (!settings.empty()) base::append(named.facts("environment").settings, std::move(settings));
}

/// A whole file of assignments, most of which may lie far above the variables that serve as anchors.
bool is_environment(std::string_view /*name*/, std::string_view head) {
  static const base::Regex assignment(R"(^(?:export |declare -x )?[A-Z_][A-Za-z0-9_]*=)");
  if (!assignment.find(head.substr(0, 200))) return false;
  const std::vector<std::string_view> lines = base::lines(head);
  const auto is_assignment = [](std::string_view line) { return line.empty() || assignment.find(line); };
  const auto is_diagnostic = [](std::string_view line) {
    line = line.substr(0, line.find('='));
    return is_diagnostic_variable(line.substr(line.rfind(' ') + 1));
  };
  return std::all_of(lines.begin(), lines.end(), is_assignment) &&
         std::any_of(lines.begin(), lines.end(), is_diagnostic);
}

}  // namespace

void add_environment(Readers& readers) {
  readers.documents.push_back({is_environment, each_listing<read_environment>});
  readers.sections.push_back(
      {{"export NCCL_", "export TORCH_", "export CUDA_", "export FI_", "export UCX_", "declare -x ",
        "NCCL_VERSION=", "NCCL_SOCKET_IFNAME=", "NCCL_IB_HCA=", "NCCL_IB_DISABLE=", "NCCL_P2P_DISABLE=",
        "CUDA_VISIBLE_DEVICES=", "LD_LIBRARY_PATH=", "SLURM_NTASKS=", "SHELL=/"},
       16 * base::kib,
       each_listing<read_environment>});
}

}  // namespace gpuforensics::extract::node
