#include "extract/dispatch/node_readers.hpp"

#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {

void add_readers(Readers& readers) {
  add_smi_query(readers);
  add_smi_xml(readers);
  add_smi_table(readers);
  add_smi_csv(readers);
  add_smi_nvlink(readers);
  add_smi_topology(readers);
  add_gpu_identities(readers);
  add_dcgm_diag(readers);
  add_dcgm_table(readers);
  add_dcgm_nvlink(readers);
  add_dcgm_exporter(readers);
  add_amd_smi(readers);
  add_rocm_smi(readers);
  add_amdgpu_sysfs(readers);
  add_port_status(readers);
  add_port_counters(readers);
  add_infiniband_sysfs(readers);
  add_cxi_sysfs(readers);
  add_mlxlink(readers);
  add_switch_events(readers);
  add_ip(readers);
  add_ethtool(readers);
  add_lspci(readers);
  add_nccl_topology(readers);
  add_clock(readers);
  add_system_versions(readers);
  add_python_packages(readers);
  add_environment(readers);
  add_limits(readers);
  add_launch(readers);
  add_kept_documents(readers);
  add_probe_output(readers);
}

}  // namespace gpuforensics::extract::node
