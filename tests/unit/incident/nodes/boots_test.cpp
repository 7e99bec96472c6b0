#include <fmt/core.h>

#include <string>
#include <vector>

#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {
namespace {

constexpr std::string_view halt = "NVRM: Xid (PCI:0000:41:00): 62, pid=3074, 0cb5(2d50) 00000000";
constexpr std::string_view banner = "Linux version 6.5.0-41-generic (buildd@b7)";
constexpr std::string_view driver_load =
    "NVRM: loading NVIDIA UNIX x86_64 Kernel Module  550.90.07  Fri May 31 09:35:42 UTC 2024";

/// `time` is a day and an hour of 2026: "03-04T10".
std::string kernel_line(std::string_view time, std::string_view message) {
  return fmt::format("2026-{}:00:00+00:00 gpu07 kernel: {}\n", time, message);
}

/// The cause, and on how many boots it recurred if it did.
std::string standing_in(const Files& files) {
  const Verdict verdict = analyse_texts(files).verdict;
  const std::string boots(verdict.root_cause.details.get("recurred_on"));
  return (verdict.sub_domain.empty() ? verdict.domain : verdict.sub_domain) +
         (boots.empty() ? "" : " x" + boots);
}

std::string standing_in_log(const std::string& text) { return standing_in({{"kern.log", text}}); }

std::string halts_on_two_boots() {
  return kernel_line("03-01T10", halt) + kernel_line("03-01T12", banner) + kernel_line("03-02T10", halt);
}

}  // namespace

TEST_CASE("a fault of this boot stands, and one of an earlier boot is history") {
  CHECK(standing_in_log(kernel_line("03-01T08", banner) + kernel_line("03-01T10", halt)) == "gpu_firmware");
  const std::string fault = kernel_line("03-01T10", halt);
  CHECK(standing_in_log(fault + kernel_line("03-01T12", banner)) == "none");
  CHECK(standing_in_log(fault + kernel_line("03-01T12", driver_load)) == "none");
  CHECK(standing_in_log(fault + "-- Reboot --\n" + kernel_line("03-01T12", "usb 1-1: new device")) == "none");
  CHECK(standing_in_log(fmt::format("[ 9000.000000] {}\n[    1.000000] usb 1-1: new device\n", halt)) ==
        "none");
  CHECK(standing_in({{"kern.log.1", fault}, {"kern.log", kernel_line("03-01T12", banner)}}) == "none");
}

TEST_CASE("only a restart that reaches a fault clears it") {
  const std::string fault = kernel_line("03-01T10", halt);
  CHECK(standing_in_log(fault + "2026-03-01T12:00:00+00:00 gpu08 kernel: " + std::string(banner)) ==
        "gpu_firmware");
  CHECK(standing_in_log(kernel_line("03-01T10", "EDAC MC1: 1 UE memory read error on DIMM_B2") +
                        kernel_line("03-01T12", driver_load)) == "host_hardware");
  // The driver reports what it cannot start, and then that it is loaded.
  CHECK(standing_in_log(kernel_line("03-01T10", "NVRM: BAR1 is 0M @ 0x0 (PCI:0000:3b:00.0)") +
                        kernel_line("03-01T10", driver_load)) == "pcie");
  // journalctl -r
  CHECK(standing_in_log(fault + kernel_line("03-01T08", banner)) == "gpu_firmware");
}

TEST_CASE("a recurrence outlasts one quiet boot, until the node has been quiet for long") {
  const std::string twice = halts_on_two_boots();
  const std::string quiet = twice + kernel_line("03-02T12", banner);
  CHECK(standing_in_log(twice) == "gpu_firmware x2");
  CHECK(standing_in_log(quiet) == "gpu_firmware x2");
  CHECK(standing_in_log(quiet + kernel_line("03-02T13", banner)) == "gpu_firmware x2");
  CHECK(standing_in_log(quiet + kernel_line("03-20T13", "usb 1-1: new device")) == "gpu_firmware x2");
  CHECK(standing_in_log(quiet + kernel_line("03-09T13", banner)) == "none");
  CHECK(standing_in_log(quiet + kernel_line("05-01T13", "usb 1-1: new device")) == "none");
  CHECK(standing_in_log(kernel_line("01-01T10", halt) + kernel_line("01-01T12", banner) +
                        kernel_line("03-02T10", halt) + kernel_line("03-02T12", banner)) == "none");
}

TEST_CASE("a recurrence on earlier boots is not blamed for a job's own error") {
  CHECK(standing_in({{"kern.log", halts_on_two_boots() + kernel_line("03-02T12", banner)},
                     {"job.log", "Traceback (most recent call last):\nKeyError: 'lr'\n"}}) == "exception");
}

TEST_CASE("a report's copies of the kernel log are placed by their headings, and count once") {
  const std::string load = kernel_line("03-01T08", driver_load);
  const std::string fault = kernel_line("03-01T10", halt);
  const std::string now = kernel_line("03-02T08", driver_load);
  CHECK(standing_in_log("  journalctl -b -0:\n" + now + "  journalctl -b -1:\n" + load + fault) == "none");
  CHECK(standing_in_log("  /var/log/kern.log:\n" + load + fault + now + "  journalctl -b -0:\n" + now +
                        "  journalctl -b -1:\n  journalctl -b -2:\n" + load + fault) == "none");
  CHECK(standing_in_log("  journalctl -b -0:\n" + now + kernel_line("03-02T10", halt) +
                        "  journalctl -b -1:\n" + load + fault +
                        fmt::format("dmesg:\n[ 7200.000000] {}\n", halt)) == "gpu_firmware x2");
}

TEST_CASE("a fault is not taken for a repeat of one in another copy of the log") {
  const std::string earlier = kernel_line("03-01T10", halt) + kernel_line("03-01T12", driver_load);
  CHECK(standing_in_log(
            fmt::format("  /var/log/kern.log:\n{}  journalctl -b -0:\nMar 02 10:00:00 gpu07 kernel: {}\n",
                        earlier, halt)) == "gpu_firmware x2");
}

TEST_CASE("a node whose driver demands a repair is excluded, whatever ended the job") {
  const Verdict verdict =
      analyse_texts({{"kern.log", kernel_line("03-01T10",
                                              "NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed "
                                              "from 0x0 (None) to 0x2 (Node Reboot Required)")},
                     {"job.log", "Traceback (most recent call last):\nKeyError: 'lr'\n"}})
          .verdict;
  CHECK(verdict.sub_domain == "exception");
  CHECK(verdict.exclude_hosts == std::vector<std::string>{"gpu07"});
  std::string kinds;
  for (const Action& action : verdict.actions) kinds += action.kind + " ";
  CHECK(kinds == "drain fix reboot resubmit ");
}

TEST_CASE("advice for an AMD GPU names none of NVIDIA's tools") {
  for (const char* message :
       {"2 uncorrectable hardware errors detected in umc block", "device lost from bus!",
        "1 uncorrectable hardware errors detected in xgmi_wafl block", "GPU reset(2) failed",
        "Saved bad pages 128 reaches threshold value 128", "Fatal error during GPU init"}) {
    const Verdict verdict =
        analyse_texts(
            {{"kern.log", kernel_line("03-01T10", fmt::format("amdgpu 0000:c1:00.0: amdgpu: {}", message))}})
            .verdict;
    INFO(message);
    CHECK(verdict.exclude_hosts.size() == 1);
    for (const Action& action : verdict.actions)
      CHECK_FALSE(base::contains_any(action.command, {"nvidia", "dcgmi"}));
  }
}

}  // namespace gpuforensics::attribute
