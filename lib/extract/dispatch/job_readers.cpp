#include "extract/dispatch/job_readers.hpp"

#include "extract/kubernetes/kubectl_text.hpp"
#include "extract/kubernetes/kubernetes_objects.hpp"
#include "extract/lsf/lsf.hpp"
#include "extract/nccl/nccl_tests.hpp"
#include "extract/nccl/ras.hpp"
#include "extract/pbs/pbs.hpp"
#include "extract/pytorch/error_file.hpp"
#include "extract/pytorch/flight_recorder.hpp"
#include "extract/slurm/sacct.hpp"
#include "extract/slurm/scontrol.hpp"
#include "extract/slurm/slurm_events.hpp"
#include "extract/system/site_workload.hpp"

namespace gpuforensics::extract::job {

void add_readers(Readers& readers) {
  add_error_file_readers(readers);
  add_flight_recorder_readers(readers);
  add_kubectl_text_readers(readers);
  add_kubernetes_objects_readers(readers);
  add_nccl_tests_readers(readers);
  add_ras_readers(readers);
  add_sacct_readers(readers);
  add_scontrol_readers(readers);
  add_slurm_events_readers(readers);
  add_qstat_readers(readers);
  add_pbs_history_readers(readers);
  add_pbsnodes_readers(readers);
  add_lsf_history_readers(readers);
  add_bjobs_json_readers(readers);
  add_lsf_report_readers(readers);
  add_bhosts_readers(readers);
  add_site_workload_readers(readers);
}

}  // namespace gpuforensics::extract::job
