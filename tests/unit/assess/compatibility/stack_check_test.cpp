#include "assess/compatibility/stack_check.hpp"

#include <fmt/core.h>

#include "assess/catalogue_entries.hpp"
#include "support/support.hpp"
#include "unit/assess/evidence.hpp"

namespace gpuforensics::test {
namespace {

/// A synthetic node, as `nvidia-smi -q` shows it.
Files node_with(const std::string& gpu, const std::string& driver, const std::string& cuda) {
  return {{"gpu01/smi.txt",
           fmt::format("Timestamp : Wed Mar  4 02:20:00 2026\nDriver Version : {}\nCUDA Version : {}\n"
                       "Attached GPUs : 1\nGPU 00000000:19:00.0\n    Product Name : {}\n",
                       driver, cuda, gpu)}};
}

Files with_packages(Files files, const std::string& pinned) {
  return with(std::move(files), "gpu01/pip.txt",
              "filelock==3.13.1\nnumpy==1.26.4\nsympy==1.13.1\n" + pinned + "\n");
}

Files with_error(Files files, const std::string& error) {
  return with(std::move(files), "gpu01/train.log",
              "Traceback (most recent call last):\n  File \"train.py\", line 9, in <module>\n    main()\n" +
                  error + "\n");
}

Files with_steps(Files files) {
  for (int step = 1; step <= 8; ++step)
    files["gpu01/train.log"] +=
        fmt::format("2026-03-04 02:0{0}:00,000 INFO step {0}00/1000 loss 2.5\n", step);
  return files;
}

/// The constraint's status, followed by " explains" if it explains the job's error.
std::string judged(const Files& files, const std::string& constraint) {
  const attribute::Analysis analysis = attribute::analyse_texts(files);
  const assess::StackCheck check = assess::check_stacks(
      built_in_catalogue().stack, assess::installed_stacks(assess::node_evidence(analysis)));
  const assess::ConstraintResult& result = *assess::entry_called(check.constraints, constraint);
  const bool explains = !result.findings.empty() && !result.findings.front().explained_error.file.empty();
  return std::string(assess::name_of(result.status)) + (explains ? " explains" : "");
}

const std::string h100_board = "NVIDIA H100 80GB HBM3";

}  // namespace

TEST_CASE("Fabric Manager must have the driver's version where there are NVSwitches") {
  const auto manager = [](const std::string& gpu, const std::string& version) {
    return with(node_with(gpu, "550.90.07", "12.4"), "gpu01/fm.txt",
                "Fabric Manager version is : " + version + "\n");
  };
  CHECK(judged(manager(h100_board, "550.90.07"), "fabric_manager") == "pass");
  const Files wrong = manager(h100_board, "550.127.05");
  CHECK(judged(wrong, "fabric_manager") == "fail");
  CHECK(judged(with_error(wrong, "ValueError: bad batch size"), "fabric_manager") == "fail");
  CHECK(judged(with_error(wrong, "RuntimeError: Error 802: system not yet initialized"), "fabric_manager") ==
        "fail explains");
  CHECK(judged(with(wrong, "gpu01/smi.txt", "    Fabric\n        State : Completed\n"), "fabric_manager") ==
        "warn");
  CHECK(judged(manager("NVIDIA H100 PCIe", "550.127.05"), "fabric_manager") == "not_applicable");
  CHECK(judged(manager("NVIDIA A10", "550.127.05"), "fabric_manager") == "warn");
  CHECK(judged(node_with(h100_board, "550.90.07", "12.4"), "fabric_manager") == "unknown");
}

TEST_CASE("a breach that the job's error does not fit is not the verdict") {
  const Files wrong = with(with_packages(node_with(h100_board, "550.90.07", "12.4"), "torch==2.9.0+cu130"),
                           "gpu01/fm.txt", "Fabric Manager version is : 550.127.05\n");
  const attribute::Analysis analysis = attribute::analyse_texts(with_error(wrong, "KeyError: 'input_ids'"));
  CHECK(analysis.verdict.domain == "job");
  CHECK(analysis.verdict.exclude_hosts.empty());
}

TEST_CASE("a driver must be new enough for the GPU") {
  CHECK(judged(node_with("NVIDIA B200", "570.86.15", "12.8"), "gpu_driver") == "pass");
  CHECK(judged(node_with("NVIDIA B200", "565.57.01", "12.7"), "gpu_driver") == "fail");
  CHECK(judged(with_steps(node_with("NVIDIA B200", "565.57.01", "12.7")), "gpu_driver") == "warn");
  CHECK(judged(node_with("NVIDIA H200", "535.161.08", "12.2"), "gpu_driver") == "warn");
  CHECK(judged(node_with("NVIDIA B200", "700.10.01", "15.0"), "gpu_driver") == "unknown");
  CHECK(judged(node_with("NVIDIA Z900", "580.65.06", "13.0"), "gpu_driver") == "unknown");

  const Files unnamed = with(node_with("NVIDIA Graphics Device", "550.90.07", "12.4"), "gpu01/lspci.txt",
                             "19:00.0 3D controller: NVIDIA Corporation Device 2901 (rev a1)\n");
  CHECK(judged(with_error(unnamed, "RuntimeError: No CUDA GPUs are available"), "gpu_driver") ==
        "fail explains");

  const Files refusal{
      {"gpu01/kernel.log",
       "Mar 03 02:14:07 gpu01 kernel: NVRM: The NVIDIA GPU 0000:3b:00.0 (PCI ID: 10de:2901)\n"
       "Mar 03 02:14:07 gpu01 kernel: NVRM: installed in this system is not supported by the\n"
       "Mar 03 02:14:07 gpu01 kernel: NVRM: NVIDIA 535.161.08 driver release.\n"}};
  CHECK(judged(refusal, "gpu_driver") == "fail");
  Files upgraded = node_with("NVIDIA B200", "580.65.06", "13.0");
  upgraded.insert(refusal.begin(), refusal.end());
  CHECK(judged(upgraded, "gpu_driver") == "pass");
}

TEST_CASE("a CUDA runtime needs a driver of its major version, or forward compatibility") {
  const Files node = node_with(h100_board, "535.161.08", "12.2");
  const std::string too_old = "RuntimeError: CUDA driver version is insufficient for CUDA runtime version";
  CHECK(judged(with_packages(node, "torch==2.1.0+cu118"), "cuda_runtime") == "pass");
  const Files newer_minor = with_packages(node, "torch==2.9.0+cu128");
  CHECK(judged(newer_minor, "cuda_runtime") == "pass");
  CHECK(judged(with_error(newer_minor,
                          "RuntimeError: the provided PTX was compiled with an unsupported toolchain"),
               "cuda_runtime") == "fail explains");

  const Files newer_major = with_packages(node, "torch==2.9.0+cu130");
  CHECK(judged(newer_major, "cuda_runtime") == "fail");
  CHECK(judged(with_error(newer_major, too_old), "cuda_runtime") == "fail explains");
  CHECK(judged(with_steps(newer_major), "cuda_runtime") == "warn");
  CHECK(judged(with_packages(node, "nvidia-cuda-runtime==13.0.48"), "cuda_runtime") == "fail");
  CHECK(judged(with_packages(node, "torch==3.1.0+cu150"), "cuda_runtime") == "unknown");

  const Files toolkit = with(node, "gpu01/nvcc.txt", "Cuda compilation tools, release 13.0, V13.0.88\n");
  CHECK(judged(toolkit, "cuda_runtime") == "fail");
  CHECK(judged(with_error(toolkit, "KeyError: 'lr'"), "cuda_runtime") == "warn");
  CHECK(judged(with_error(toolkit, too_old), "cuda_runtime") == "fail explains");

  CHECK(judged(changed(newer_major, "smi", "12.2", "13.0"), "cuda_runtime") == "pass");
  for (const char* sign :
       {"gpu01:41:41 [0] NCCL INFO cudaDriverVersion 13000\n",
        "  Using CUDA 13.0 driver version 580.65.06 with kernel driver version 535.161.08.\n"})
    CHECK(judged(with(newer_major, "gpu01/train.log", sign), "cuda_runtime") == "pass");
  const Files on_path =
      with(newer_major, "gpu01/env.txt", "NCCL_DEBUG=INFO\nLD_LIBRARY_PATH=/usr/local/cuda/compat\n");
  CHECK(judged(on_path, "cuda_runtime") == "pass");
  CHECK(judged(with_error(on_path,
                          "RuntimeError: Error 804: forward compatibility was attempted on non supported HW"),
               "cuda_runtime") == "fail explains");
}

TEST_CASE("NCCL's log alone shows the runtime and what the driver runs") {
  const auto log = [](const std::string& library) {
    return Files{{"train.log", "gpu01:41:41 [0] NCCL INFO cudaDriverVersion " + library +
                                   "\ngpu01:41:41 [0] NCCL INFO NCCL version 2.27.7+cuda13.0\n"}};
  };
  CHECK(judged(log("13010"), "cuda_runtime") == "pass");
  CHECK(judged(log("12080"), "cuda_runtime") == "fail");
}

TEST_CASE("a PyTorch wheel must have code for the GPU") {
  const auto wheel = [](const std::string& gpu, const std::string& pinned) {
    return with_packages(node_with(gpu, "580.65.06", "13.0"), pinned);
  };
  CHECK(judged(wheel(h100_board, "torch==2.4.1+cu124"), "torch_build") == "pass");
  CHECK(judged(wheel("NVIDIA L40S", "torch==1.13.1+cu117"), "torch_build") == "pass");
  CHECK(judged(wheel(h100_board, "torch==1.13.1+cu117"), "torch_build") == "fail");
  CHECK(judged(wheel("Tesla V100-SXM2-32GB", "torch==2.11.0+cu128"), "torch_build") == "fail");
  CHECK(judged(wheel("NVIDIA B200", "torch==2.7.1+cu126"), "torch_build") == "fail");
  CHECK(judged(wheel("NVIDIA B200", "torch==2.4.1\nnvidia-cuda-runtime-cu12==12.1.105"), "torch_build") ==
        "fail");
  CHECK(judged(wheel("NVIDIA B200", "torch==2.4.1"), "torch_build") == "warn");
  CHECK(judged(wheel("NVIDIA B200", "torch==2.8.0+cu128"), "torch_build") == "unknown");
  CHECK(judged(wheel("NVIDIA B200", "torch==2.3.0a0+6ddf5cf85e"), "torch_build") == "unknown");
  CHECK(judged(wheel("NVIDIA B200", "torch==2.99.0+cu126"), "torch_build") == "unknown");
  CHECK(
      judged(with_error(wheel("NVIDIA B200", "torch==2.4.1+cu124"),
                        "RuntimeError: CUDA error: no kernel image is available for execution on the device"),
             "torch_build") == "fail explains");
  CHECK(judged({{"train.log",
                 "NVIDIA Z900 with CUDA capability sm_150 is not compatible with the current PyTorch "
                 "installation.\n"}},
               "torch_build") == "fail");
}

TEST_CASE("triage's software question fails on a stack that is uniform and wrong") {
  const auto software = [](const Files& files) {
    const assess::Triage triage = assess::triage(attribute::analyse_texts(files), built_in_catalogue());
    std::string text;
    for (const assess::Check& check : assess::entry_called(triage.questions, "software")->checks) {
      if (!check.observations.empty() && check.observations.front().status > assess::Health::pass)
        text += fmt::format("{} {} {}\n", check.id, assess::name_of(check.status),
                            check.observations.front().host);
    }
    return text;
  };
  CHECK(software(with_packages(node_with("NVIDIA B200", "580.65.06", "13.0"), "torch==2.9.0+cu130")) == "");
  CHECK(software(with_packages(node_with("NVIDIA B200", "470.82.01", "11.4"), "torch==2.4.1+cu124")) ==
        "driver fail gpu01\ncuda fail gpu01\ntorch_build fail gpu01\n");
  CHECK(software(node_with("NVIDIA B200", "700.10.01", "15.0")) == "driver unknown gpu01\n");
}

}  // namespace gpuforensics::test
