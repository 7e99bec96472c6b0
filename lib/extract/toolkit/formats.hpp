#pragma once

#include "extract/reader.hpp"

// The readers of node tools' output. Each is defined in a file of its own, in the folder of its source.
namespace gpuforensics::extract::node {

void add_smi_query(Readers& readers);
void add_smi_xml(Readers& readers);
void add_smi_table(Readers& readers);
void add_smi_csv(Readers& readers);
void add_smi_nvlink(Readers& readers);
void add_smi_topology(Readers& readers);
void add_gpu_identities(Readers& readers);
void add_dcgm_diag(Readers& readers);
void add_dcgm_table(Readers& readers);
void add_dcgm_nvlink(Readers& readers);
void add_dcgm_exporter(Readers& readers);

void add_amd_smi(Readers& readers);
void add_rocm_smi(Readers& readers);
void add_amdgpu_sysfs(Readers& readers);

void add_port_status(Readers& readers);
void add_port_counters(Readers& readers);
void add_infiniband_sysfs(Readers& readers);
void add_cxi_sysfs(Readers& readers);
void add_mlxlink(Readers& readers);
void add_switch_events(Readers& readers);
void add_ip(Readers& readers);
void add_ethtool(Readers& readers);

void add_lspci(Readers& readers);
void add_nccl_topology(Readers& readers);
void add_clock(Readers& readers);
void add_system_versions(Readers& readers);
void add_python_packages(Readers& readers);
void add_environment(Readers& readers);
void add_limits(Readers& readers);
void add_launch(Readers& readers);
void add_kept_documents(Readers& readers);
void add_probe_output(Readers& readers);

}  // namespace gpuforensics::extract::node
