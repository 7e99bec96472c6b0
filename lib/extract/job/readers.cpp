#include "extract/job/readers.hpp"

#include "extract/job/error_file.hpp"
#include "extract/job/flight_recorder.hpp"
#include "extract/job/kubectl_text.hpp"
#include "extract/job/kubernetes_objects.hpp"
#include "extract/job/nccl_tests.hpp"
#include "extract/job/ras.hpp"
#include "extract/job/sacct.hpp"
#include "extract/job/scontrol.hpp"
#include "extract/job/site_workload.hpp"
#include "extract/job/slurm_events.hpp"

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
  add_site_workload_readers(readers);
}

}  // namespace gpuforensics::extract::job
