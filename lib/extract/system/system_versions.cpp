#include <string>

#include "base/hostlist.hpp"
#include "base/regex.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {
namespace {

struct VersionLine {
  std::string_view component;
  base::Regex pattern;
};

/// `uname -a`, alone or in the header of nvidia-bug-report. It names the host that the whole report is about.
void read_uname(const Listing& listing, const ListingLine& line) {
  static const base::Regex uname(R"(^(uname: )?Linux (\S+) (\d+\.\d+\S*) #\d)");
  const auto found = uname.find(line.text);
  if (!found) return;
  Listing named{listing.file, listing.findings, listing.host};
  if (named.host.empty() && (*found)[2] != "localhost") named.host = base::short_host((*found)[2]);
  named.add_version((*found)[1].empty() ? "versions" : "nvidia_bug_report", line, "kernel", (*found)[3]);
}

void read_system_versions(const Listing& listing) {
  static const VersionLine known[] = {
      {"rdma", base::Regex(R"(^(?:MLNX_OFED_LINUX|OFED-internal)-(\d[\w.-]*\d)(?: \(.*\))?:$)")},
      {"driver", base::Regex(R"(^NVRM version: NVIDIA UNIX .*Kernel Module(?: for \S+)? +(\d+\.[\d.]+))")},
      {"fabric_manager", base::Regex(R"(^Fabric Manager version is ?: *(\d+\.[\d.]+))")},
      {"cuda_toolkit", base::Regex(R"(^Cuda compilation tools, release (\d+\.\d+))")},
      {"rocm", base::Regex(R"(^AMDSMI Tool: .* ROCm version: (\d+\.[\d.]+))")},
      // Installed packages, as `dpkg -l` and `rpm -qa` list them.
      {"fabric_manager", base::Regex(R"(^[hi]i +nvidia-fabricmanager(?:-\d+)?(?::\w+)? +(\d+\.[\d.]+))")},
      {"fabric_manager", base::Regex(R"(^nvidia-fabric-?manager-(\d+\.[\d.]+)-\d)")},
      {"nvml", base::Regex(R"(^[hi]i +libnvidia-compute-\d+(?:-server)?(?::\w+)? +(\d+\.[\d.]+))")},
      {"imex", base::Regex(R"(^(?:[hi]i +nvidia-imex(?:-\d+)? +|nvidia-imex-(?:\d+-)?)(\d+\.[\d.]+)-\d)")},
      {"dcgm", base::Regex(R"(^(?:[hi]i +)?datacenter-gpu-manager(?:-\d-core)?(?: +\d:|-)(\d+\.[\d.]*\d))")},
      {"container_toolkit", base::Regex(R"(^(?:[hi]i +)?nvidia-container-toolkit(?: +|-)(\d+\.[\d.]+)-\d)")},
      {"rocm", base::Regex(R"(^(?:[hi]i +)?rocm-core(?: +|-)(\d+\.\d+\.\d+))")},
      {"rccl_installed", base::Regex(R"(^(?:[hi]i +)?rccl(?: +|-)(\d+\.\d+\.\d+))")},
      // Charts, as `helm list` shows them.
      {"gpu_operator", base::Regex(R"(\sdeployed\s+gpu-operator-v(\d+\.[\d.]+)\s)")},
      {"network_operator", base::Regex(R"(\sdeployed\s+network-operator-(\d+\.[\d.]+)\s)")},
      {"health_monitor", base::Regex(R"(\sdeployed\s+nvsentinel-v?(\d+\.[\d.]+)\s)")},
  };
  for (const ListingLine& line : listing.lines) {
    read_uname(listing, line);
    for (const VersionLine& kind : known) {
      if (const auto found = kind.pattern.find(line.text))
        listing.add_version("versions", line, kind.component, (*found)[1]);
    }
  }
}

}  // namespace

void add_system_versions(Readers& readers) {
  readers.sections.push_back({{" GNU/Linux",
                               "uname: Linux ",
                               "MLNX_OFED_LINUX-",
                               "OFED-internal-",
                               "NVRM version: ",
                               "Fabric Manager version is",
                               "Cuda compilation tools",
                               "i  nvidia-fabricmanager",
                               "nvidia-fabric-manager-",
                               "nvidia-fabricmanager-5",
                               "i  libnvidia-compute-",
                               "i  nvidia-imex",
                               "nvidia-imex-5",
                               "datacenter-gpu-manager",
                               "i  nvidia-container-toolkit",
                               "nvidia-container-toolkit-1.",
                               "gpu-operator-v",
                               "network-operator-2",
                               "nvsentinel-v",
                               "AMDSMI Tool: ",
                               "rocm-core",
                               "i  rccl ",
                               "rccl-2."},
                              256,
                              each_listing<read_system_versions>});
}

}  // namespace gpuforensics::extract::node
