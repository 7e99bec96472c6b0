#include "support/support.hpp"
#include "unit/extract/node_files.hpp"

namespace gpuforensics::test {
namespace {

std::string stack_sample(const std::string& frame) {
  return "# gpuforensics stacks 1\nprocess: 41 3\nProcess 41: python train.py\nThread 41 (idle): "
         "\"MainThread\"\n    " +
         frame + "\n    main (train.py:90)\nThread 52 (idle): \"Thread-1\"\n    wait (threading.py:320)\n";
}

TEST_CASE("the probes' own formats") {
  const std::string clock =
      "# gpuforensics clock 1\nzone: Europe/Berlin\nboot_id: b1\ntime: 1772590000.5\nuptime: 3600.5\n";
  const std::string busy =
      "# gpuforensics utilisation 1\n0, 00000000:3B:00.0, 100, 118.2\n1, 00000000:5D:00.0, 99, [N/A]\n";
  const std::string idle =
      "# gpuforensics utilisation 1\n0, 00000000:3B:00.0, 100, 118.2\n1, 00000000:5D:00.0, 0, 70.1\n";
  check_reader_cases({
      {"a clock",
       "f",
       clock + "utc_offset: +0100\noffset: -90.25\nuncertainty: 0.001\n",
       {"clock Europe/Berlin -90250000us b1 2026-03-04T01:06:40Z"},
       {}},
      {"a zone that date did not use", "f", clock + "utc_offset: +0900\n", {"clock +09:00 b1"}, {}},
      {"versions",
       "f",
       "# gpuforensics versions 1\n# /usr/lib/a:b\nnccl: 2.21.5\n",
       {"version nccl 2.21.5"},
       {"/usr/lib"}},
      {"busy twice", "f", busy + busy, {"probe.gpu_load", "least=100 most=100"}, {}},
      {"busy once", "f", busy, {"type utilisation"}, {"probe.gpu_load"}},
      {"one GPU went idle", "f", busy + idle, {"least=0 most="}, {}},
      {"a stack that stood still",
       "f",
       stack_sample("load (data.py:7)") + stack_sample("load (data.py:7)"),
       {"probe.stack_still", "frame=load (data.py:7)"},
       {}},
      {"a stack that moved",
       "f",
       stack_sample("load (data.py:7)") + stack_sample("step (model.py:9)"),
       {"probe.stack_moved"},
       {}},
      {"a newer format", "f", "# gpuforensics versions 2\nnccl: 2.21.5\n", {}, {"version nccl"}},
  });
}

}  // namespace
}  // namespace gpuforensics::test
