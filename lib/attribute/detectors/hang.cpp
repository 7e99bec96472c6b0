#include "attribute/detectors/hang.hpp"

#include <algorithm>
#include <numeric>

#include "attribute/detectors/gpu_loads.hpp"
#include "attribute/detectors/log_detectors.hpp"
#include "base/collections.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

using incident::Moment;
using namespace std::chrono_literals;

/// How long a silence must last to be a hang: a least time, and a number of the job's usual intervals.
struct HangThreshold {
  base::Duration least;
  int intervals = 0;
};

/// Some GPUs spin while others are idle. A working job shows that only briefly, as when one rank saves.
constexpr HangThreshold when_ranks_wait{1min, 5};
/// The GPUs all spin or all idle, or the stacks stand still. An evaluation that logs nothing looks the same.
constexpr HangThreshold when_sampled{2min, 5};
/// Only the log is silent, and output can be buffered.
constexpr HangThreshold when_only_silent{5min, 20};
/// A pause that the job has already come out of, such as a checkpoint, may take this much longer next time.
constexpr int pause_allowance = 2;

/// A long log keeps only a sample of its steps, so many pauses can add up between two of them. No single one
/// is taken to have been longer than this.
constexpr base::Duration longest_inferred_pause = 30min;

struct Pace {
  /// Between two progress lines.
  base::Duration interval{};
  /// The most by which the job ever fell behind that pace between two steps, and then went on.
  base::Duration longest_pause{};
};

Pace pace_of(const std::vector<incident::PlacedProgress>& steps) {
  std::vector<std::pair<std::int64_t, double>> strides;  // steps, and the seconds that they took
  std::vector<double> step_times;
  std::int64_t steps_a_line = 0;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const Moment& from = steps[i - 1].time;
    const Moment& to = steps[i].time;
    const std::int64_t count = std::max<std::int64_t>(0, steps[i].step - steps[i - 1].step);
    steps_a_line = std::gcd(steps_a_line, count);
    if (!from.nominal || !to.nominal || from.frame != to.frame) continue;
    strides.emplace_back(count, base::to_seconds(*to.nominal - *from.nominal));
    if (count > 0) step_times.push_back(strides.back().second / static_cast<double>(count));
  }
  // A line that states the step's time leaves out the checkpoints that the stamps include.
  const double stated = steps.back().seconds.value_or(0);
  const double measured = step_times.empty() ? 0 : base::median(step_times);
  const double working = stated > 0 && measured > 0 ? std::min(stated, measured) : std::max(stated, measured);
  Pace pace{base::from_seconds(std::max(stated, measured) *
                               static_cast<double>(std::max<std::int64_t>(1, steps_a_line)))};
  for (const auto& [count, seconds] : strides) {
    const base::Duration pause = base::from_seconds(seconds - working * static_cast<double>(count));
    pace.longest_pause =
        std::max(pace.longest_pause, count > steps_a_line ? std::min(pause, longest_inferred_pause) : pause);
  }
  return pace;
}

/// When the job last made progress. An evaluation's or a data loader's after the last step counts too.
Moment last_progress_of(const DetectorInput& input) {
  const incident::Attempt& attempt = *input.attempt;
  const Moment& step = attempt.steps.back().time;
  const Moment& other = attempt.ending.last_progress_time;
  const Moment& stamped = other.frame == step.frame && other.nominal > step.nominal ? other : step;
  if (stamped.latest) return stamped;
  // Progress bars carry no stamps, but none was drawn after its file was last written.
  std::optional<base::Time> written;
  for (const incident::File& file : input.incident.files) {
    if (file.name == attempt.last_step.file || file.name == attempt.ending.last_progress.file)
      written = std::max(written, file.modified);
  }
  return {.latest = written, .nominal = written};
}

/// What shows that the job was still there after its last step, and how it stood then.
struct LaterSigns {
  Moment alive;
  std::size_t gpus = 0;
  std::size_t busy_gpus = 0;
  std::size_t idle_gpus = 0;
  bool a_rank_is_idle = false;
  std::size_t still_stacks = 0;
  std::size_t moving_stacks = 0;

  void note_alive(const Moment& moment) {
    if (moment.nominal && moment.frame == alive.frame && moment.nominal > alive.nominal) alive = moment;
  }
};

LaterSigns signs_after(const DetectorInput& input, const Moment& last_step) {
  LaterSigns signs{input.attempt->end};
  // `collect` samples a node only while the job has processes on it, and reads the node's clock as it does.
  bool was_sampled = false;
  for (const incident::PlacedEvent* event : input.events) {
    was_sampled |= event->kind.starts_with("probe.");
    signs.still_stacks += event->kind == "probe.stack_still" ? 1 : 0;
    signs.moving_stacks += event->kind == "probe.stack_moved" ? 1 : 0;
  }
  for (const GpuLoad& load : gpu_loads_after(input, last_step)) {
    ++signs.gpus;
    signs.busy_gpus += load.is_busy ? 1 : 0;
    signs.idle_gpus += load.is_idle ? 1 : 0;
    signs.a_rank_is_idle |= load.is_idle && !load.ranks.empty();
    if (load.is_busy) signs.note_alive(load.time);
  }
  if (!was_sampled && input.attempt->state != extract::TerminalState::running) return signs;
  for (const auto& [host, facts] : input.incident.nodes) {
    for (const extract::ClockReading& clock : facts.clocks) {
      if (clock.read_at)
        signs.note_alive(incident::moment_of(input.incident, host, base::Stamp::at(*clock.read_at)));
    }
  }
  return signs;
}

HangThreshold patience_for(const LaterSigns& signs) {
  const bool gpus_are_level = signs.gpus > 0 && signs.busy_gpus + signs.idle_gpus == signs.gpus;
  if (gpus_are_level && signs.a_rank_is_idle && signs.busy_gpus >= signs.idle_gpus) return when_ranks_wait;
  if (signs.still_stacks > 1 && signs.moving_stacks == 0) return when_ranks_wait;
  if (signs.moving_stacks > signs.still_stacks) return when_only_silent;
  return gpus_are_level || signs.still_stacks > 0 ? when_sampled : when_only_silent;
}

std::string describe_gpus(const LaterSigns& signs) {
  if (signs.gpus > 0 && signs.busy_gpus == signs.gpus) return "its GPUs stayed fully busy";
  return signs.gpus > 0 && signs.idle_gpus == signs.gpus ? "its GPUs stayed idle" : "";
}

}  // namespace

std::optional<incident::PlacedEvent> find_hang(const DetectorInput& input) {
  const incident::Attempt& attempt = *input.attempt;
  if (attempt.steps.empty() || shows_completion(input)) return std::nullopt;
  const incident::PlacedProgress& last = attempt.steps.back();
  const bool has_ended =
      std::any_of(input.events.begin(), input.events.end(), [](const incident::PlacedEvent* event) {
        return mechanism_of(*event) == extract::Mechanism::exit ||
               mechanism_of(*event) == extract::Mechanism::wait ||
               event->meaning->defaults.get("state") == "completed";
      });
  const bool is_server = last.total == 0;
  if (has_ended || is_server || last.total == last.step) return std::nullopt;

  const Moment since = last_progress_of(input);
  const LaterSigns signs = signs_after(input, since);
  const HangThreshold patience = patience_for(signs);
  const Pace pace = pace_of(attempt.steps);
  const base::Duration limit =
      std::max({patience.least, patience.intervals * pace.interval, pause_allowance * pace.longest_pause});
  const bool knows_the_pace = pace.interval > base::Duration() || last.time.latest;
  if (!knows_the_pace || !incident::before(since, signs.alive, limit)) return std::nullopt;
  incident::PlacedEvent event = at_last_step(attempt, "progress.stalled");
  event.time = since;
  event.fields.set("silence", base::format_duration(*signs.alive.nominal - *since.nominal));
  event.fields.set("gpus_busy", describe_gpus(signs));
  return event;
}

}  // namespace gpuforensics::attribute::detectors
