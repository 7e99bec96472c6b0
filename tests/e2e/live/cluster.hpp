#pragma once

#include <filesystem>
#include <string>

#include "support/collected.hpp"
#include "support/support.hpp"

namespace gpuforensics::test {

/// Nodes that are folders, behind stand-ins for ssh and the nodes' tools. Nothing leaves this machine.
class StandInCluster : public TempDir {
 public:
  StandInCluster() {
    write("config.yaml", "sample_interval: 10ms\n");
    write("nodes/local/root/proc/uptime", "");
    for (const char* absent : {"journalctl", "chronyc", "ibstat", "ncclras", "nvcc", "slurmd", "ldconfig",
                               "sudo", "kubectl", "ipmitool", "sacct", "scontrol", "squeue"}) {
      program(std::string("bin/") + absent, "exit 1");
    }
    program("bin/dmesg", "echo '[    0.000000] Linux version 6.1.0-test'");
    program("bin/lspci", "echo '0000:00:00.0 Host bridge [0600]: Example'");
  }

  void program(const std::string& name, const std::string& script) const {
    std::filesystem::permissions(write(name, "#!/bin/sh\n" + script + "\n"),
                                 std::filesystem::perms::owner_all);
  }

  /// Makes every file system look like NFS.
  void use_network_storage() const {
    program("bin/stat", "[ \"$1\" != -f ] || exec echo type nfs; command -p stat \"$@\"");
  }

  /// Runs a bash script here, in which `collect` is the command with this cluster's configuration.
  base::ProcessResult run(const std::string& script) const {
    return run_shell(
        "unset \"${!SLURM@}\"; export no_proxy=127.0.0.1 HOME=$PWD CLUSTER=$PWD "
        "GPUFORENSICS_SYSROOT=$PWD/nodes/local/root PATH=$PWD/bin:" +
            base::shell_quote(source_path("tests/support/stand-ins")) +
            ":$PATH\ncollect() { gpuforensics collect --config config.yaml \"$@\"; }\n" + script,
        path());
  }

  /// Collects into a folder, which must work. `output` gets what was printed.
  Collected collect(const std::string& arguments, std::string* output = nullptr) const {
    const base::ProcessResult result = run("collect --force -o bundle " + arguments);
    REQUIRE_MESSAGE(result.status == 0, result.err);
    if (output != nullptr) *output = result.out + result.err;
    return Collected(path("bundle"));
  }
};

/// Undoes the wrapping of terminal output.
inline std::string unwrapped(const std::string& text) {
  const auto words = base::words(text);
  return base::join({words.begin(), words.end()}, " ");
}

}  // namespace gpuforensics::test
