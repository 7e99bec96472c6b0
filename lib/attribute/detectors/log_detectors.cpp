#include "attribute/detectors/log_detectors.hpp"

namespace gpuforensics::attribute::detectors {

const std::vector<Detector>& job_detectors() {
  static const std::vector<Detector> all{
      {.name = "endings",
       .needs_job = true,
       .facts = {Fact::scheduler_record, Fact::progress},
       .emits = {{"record.failed record.cancelled record.preempted record.time_limit record.node_failure",
                  "exit_code"},
                 {"progress.last progress.finished", ""}},
       .run = detect_endings},
      {.name = "slowdown",
       .needs_job = true,
       .facts = {Fact::progress},
       .emits = {{"progress.slowed", "step usual_s recent_s first_slow_step"}},
       .run = detect_slowdown},
      {.name = "waits",
       .needs_job = true,
       .reads = {{"role", "symptom fault", ""},
                 {"state", "completed", ""},
                 {"mechanism", "wait", "operation sequence elements group_rank waited_ms waited_s"},
                 {"kind", "torch.fingerprint_mismatch", "operation sequence tensor group_rank"},
                 {"kind", "torch.group_status",
                  "group guid group_name group_rank sequence enqueued completed"},
                 {"kind", "torch.desync_report", "lagging"},
                 {"class", "communicator", "comm comm_id comm_size parent split colour"},
                 {"kind", "probe.gpu_load", "least most"},
                 {"kind", "probe.stack_still probe.stack_moved", "frame"},
                 {"kind", "probe.rank_state", "condition function"},
                 {"kind", "probe.watched", "watched_s silent_s"}},
       .facts = {Fact::ranks, Fact::progress, Fact::traces, Fact::dumps, Fact::ras_reports, Fact::nodes},
       .emits = {{"progress.stalled", "step silence gpus_busy"},
                 {"progress.stood_still", "stillness"},
                 {"waits.rank_absent waits.unaccounted",
                  "absent missed waiters followers basis confidence operation sequence site group"},
                 {"waits.rank_silent waits.host_silent waits.rank_vanished",
                  "absent waiters operation step confidence"},
                 {"waits.rank_idle", "absent waiters step silence stillness basis confidence"},
                 {"waits.odd_collective waits.deadlock",
                  "odd_ranks odd_call usual_ranks usual_call differs_in operation sequence site group"},
                 {"waits.stuck_inside", "stuck attendance followers suspects operation sequence site group"},
                 {"waits.process_lost waits.ras_lag", "absent found operation"}},
       .run = detect_waits},
      {.name = "unfinished set-up",
       .needs_job = true,
       .reads = {{"class", "communicator", "comm_id comm_size group_rank stage"}},
       .emits = {{"nccl.init_unfinished nccl.init_missing_rank", "joined comm_size"}},
       .run = detect_unfinished_init},
      {.name = "common peer",
       .needs_job = true,
       .reads = {{"mechanism", "transfer_error lost_peer", "peer_gid"}},
       .emits = {{"peers.unreachable peers.left_first", "others"}},
       .run = detect_common_peer},
  };
  return all;
}

incident::PlacedEvent derived_from(const incident::PlacedEvent& basis, std::string kind) {
  incident::PlacedEvent event;
  event.kind = std::move(kind);
  event.citation = basis.citation;
  event.last_line = basis.citation.line;
  event.stamp_text = basis.stamp_text;
  event.time = event.last_time = incident::onset_of(basis);
  event.attempt = basis.attempt;
  return event;
}

}  // namespace gpuforensics::attribute::detectors
