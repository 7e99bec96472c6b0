#pragma once

#include <span>
#include <string>
#include <string_view>

#include "simulator/run.hpp"

// The pieces that an incident is told in.
namespace gpuforensics::simulator {

struct Fault {
  enum class Names { nothing, host, rank, gpu };
  enum class Onset {
    sudden,
    at_start,    // before the job forms
    slow,        // the later steps take longer
    after_hang,  // just before the others time out
  };

  std::string_view name;
  std::string_view domain;
  std::string_view sub_domain;
  Names names;
  void (*inject)(Run&);
  Onset onset = Onset::sudden;
};

std::span<const Fault> node_faults();
std::span<const Fault> job_faults();

// training.cpp

constexpr milliseconds step_time{2200};
void form_job(Run& run);
/// Logs `count` steps from `run.now` on, and moves it past them.
void train(Run& run, std::int64_t count, Duration each);
void trace_collective(Run& run, int rank);
void print_clutter(Run& run);
void complete(Run& run);

// failure.cpp

/// A Python traceback that ends in `error`, as `rank` prints it once it knows its rank.
std::string traceback(int rank, std::string_view call, std::string_view error);
std::string cuda_error(std::string_view text);
/// torchrun notices that `rank` exited, ends its other workers and prints its summary.
void launcher_fails(Run& run, int rank, int exit_code, Time time);
/// The watchdog of every rank but the culprit fires, each at the time that `when` gives for it.
void others_time_out(Run& run, Time (*when)(const Run&, int rank));
/// The nodes other than the culprit's notice in their different ways, and fail.
void other_nodes_fail(Run& run);
/// The culprit prints `lines` and exits, and the rest of the job follows.
void culprit_dies(Run& run, std::string lines, int exit_code = 1);
void rank_times_out(Run& run, int rank, Time time, std::string_view operation = "ALLREDUCE");
/// A rank's watchdog sees NCCL fail with `last_error`, and aborts.
void nccl_fails(Run& run, int rank, Time time, std::string_view source, const std::string& last_error);
std::string retries_exceeded(const Run& run, int rank, int peer_node);
/// When a rank's watchdog fires for a collective that began at `run.now`.
Time timeout_of(const Run& run, int rank);

// dumps.cpp

enum class CulpritDump { none, behind, other_operation };
void write_dumps(Run& run, CulpritDump culprit);

// nodes.cpp

void write_boot(Run& run);
void add_node_noise(Run& run);
/// What nvidia-smi and the InfiniBand tools say about each node once the run is over.
void write_probes(Run& run);
void write_accounting(const Run& run);

}  // namespace gpuforensics::simulator
