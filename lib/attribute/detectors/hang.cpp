#include "attribute/detectors/hang.hpp"

#include <algorithm>
#include <numeric>

#include "attribute/detectors/gpu_loads.hpp"
#include "attribute/detectors/log_detectors.hpp"
#include "attribute/detectors/rank_samples.hpp"
#include "base/collections.hpp"
#include "extract/system/live_samples.hpp"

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
/// Every rank stands on one line in all of its samples, or one is held where no collective waits.
constexpr HangThreshold when_ranks_stand_still{extract::node::stillness_of_a_hang, 5};
/// The GPUs all spin or all idle, or some stacks stand still. An evaluation that logs nothing looks the same.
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
  /// Of the sampled ranks, those that are stopped, and those that are that, asleep or blocked in the kernel.
  std::size_t sampled_ranks = 0;
  std::size_t stopped_ranks = 0;
  std::size_t held_ranks = 0;

  bool ranks_stand_still() const {
    const auto are_some = [&](std::size_t count) { return count > 0 && count < sampled_ranks; };
    return are_some(stopped_ranks) || (moving_stacks == 0 && (still_stacks > 1 || are_some(held_ranks)));
  }

  void note_alive(const Moment& moment) {
    if (moment.nominal && moment.frame == alive.frame && moment.nominal > alive.nominal) alive = moment;
  }
};

LaterSigns signs_after(const DetectorInput& input, const Moment& last_step) {
  LaterSigns signs{input.attempt->end};
  // A sample from `collect` shows that the job was still there, since it samples a node only while the job
  // has processes on it. The node's clock is read at the same time.
  bool was_sampled = false;
  for (const incident::PlacedEvent* event : input.events) {
    was_sampled |= event->kind.starts_with("probe.");
    if (event->kind == "probe.watched") signs.note_alive(event->time);
  }
  for (const RankSample& sample : rank_samples(input)) {
    ++signs.sampled_ranks;
    signs.still_stacks += sample.stands_still() ? 1 : 0;
    signs.moving_stacks += sample.moves() ? 1 : 0;
    signs.stopped_ranks += sample.is_stopped() ? 1 : 0;
    signs.held_ranks += sample.condition().empty() ? 0 : 1;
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
  if (signs.ranks_stand_still()) return when_ranks_stand_still;
  const bool gpus_are_level = signs.gpus > 0 && signs.busy_gpus + signs.idle_gpus == signs.gpus;
  if (gpus_are_level && signs.a_rank_is_idle && signs.busy_gpus >= signs.idle_gpus) return when_ranks_wait;
  if (signs.moving_stacks > signs.still_stacks) return when_only_silent;
  return gpus_are_level || signs.still_stacks > 0 ? when_sampled : when_only_silent;
}

std::string describe_gpus(const LaterSigns& signs) {
  if (signs.gpus > 0 && signs.busy_gpus == signs.gpus) return "its GPUs stayed fully busy";
  return signs.gpus > 0 && signs.idle_gpus == signs.gpus ? "its GPUs stayed idle" : "";
}

/// The most that can have passed between two progress lines that carry no times: the job's life over their
/// number.
base::Duration interval_from_start(const incident::Attempt& attempt, const Moment& last_progress) {
  const std::vector<incident::PlacedProgress>& steps = attempt.steps;
  if (!attempt.start.nominal || !last_progress.nominal || attempt.start.frame != last_progress.frame)
    return {};
  std::int64_t steps_a_line = 0;
  for (std::size_t i = 1; i < steps.size(); ++i)
    steps_a_line = std::gcd(steps_a_line, steps[i].step - steps[i - 1].step);
  const std::int64_t lines =
      (steps.back().step - steps.front().step) / std::max<std::int64_t>(1, steps_a_line) + 1;
  return (*last_progress.nominal - *attempt.start.nominal) / std::max(lines, std::ssize(steps));
}

/// For a job whose output shows no steps, or cannot be read: some ranks wait in a collective and another
/// stays elsewhere, for as long as the job is known to have been silent.
std::optional<incident::PlacedEvent> find_standstill(const DetectorInput& input) {
  const std::vector<RankSample> samples = rank_samples(input);
  const auto any = [&](const auto& holds) { return std::any_of(samples.begin(), samples.end(), holds); };
  const auto may_wait = [](const RankSample& one) { return one.is_in_collective() || one.is_in_backward(); };
  const auto is_running = [](const RankSample& one) { return !one.is_stopped(); };
  const bool one_holds_up_others =
      !std::all_of(samples.begin(), samples.end(), is_running)
          ? any(is_running)
          : any(may_wait) && !std::all_of(samples.begin(), samples.end(), may_wait);
  if (!one_holds_up_others || any([](const RankSample& one) { return one.moves(); })) return std::nullopt;

  // Where the job's output was seen, its silence counts. Elsewhere only the time between the samples does.
  const incident::PlacedEvent* shortest = nullptr;
  const auto stillness = [](const incident::PlacedEvent* event) {
    return std::pair(
        !event->fields.has("silent_s"),
        event->fields.number(event->fields.has("silent_s") ? "silent_s" : "watched_s").value_or(0));
  };
  for (const incident::PlacedEvent* event : input.events) {
    if (event->kind == "probe.watched" && (shortest == nullptr || stillness(event) < stillness(shortest)))
      shortest = event;
  }
  if (shortest == nullptr) return std::nullopt;
  const base::Duration length = std::chrono::seconds(stillness(shortest).second);
  if (length < when_ranks_stand_still.least) return std::nullopt;
  incident::PlacedEvent event = derived_from(*shortest, "progress.stood_still");
  event.place = {};
  for (std::optional<base::Time>* time : {&event.time.earliest, &event.time.latest, &event.time.nominal}) {
    if (*time) **time -= length;
  }
  event.fields = {{"stillness", base::format_duration(length)}};
  return event;
}

}  // namespace

std::optional<incident::PlacedEvent> find_hang(const DetectorInput& input) {
  const incident::Attempt& attempt = *input.attempt;
  if (shows_completion(input)) return std::nullopt;
  const bool has_ended =
      std::any_of(input.events.begin(), input.events.end(), [](const incident::PlacedEvent* event) {
        return mechanism_of(*event) == extract::Mechanism::exit ||
               mechanism_of(*event) == extract::Mechanism::wait ||
               event->meaning->defaults.get("state") == "completed";
      });
  if (has_ended) return std::nullopt;
  if (attempt.steps.empty()) return find_standstill(input);
  const incident::PlacedProgress& last = attempt.steps.back();
  const bool is_server = last.total == 0;
  if (is_server || last.total == last.step) return std::nullopt;

  const Moment since = last_progress_of(input);
  const LaterSigns signs = signs_after(input, since);
  const HangThreshold patience = patience_for(signs);
  Pace pace = pace_of(attempt.steps);
  if (pace.interval == base::Duration() && !last.time.latest && signs.ranks_stand_still())
    pace.interval = interval_from_start(attempt, since);
  const base::Duration limit =
      std::max({patience.least, patience.intervals * pace.interval, pause_allowance * pace.longest_pause});
  const bool knows_the_pace = pace.interval > base::Duration() || last.time.latest;
  if (!knows_the_pace || !incident::before(since, signs.alive, limit)) return std::nullopt;
  incident::PlacedEvent event = at_last_step(attempt, "progress.stalled");
  event.time = since;
  event.fields.set("silence", base::format_duration(signs.alive.nominal.value() - since.nominal.value()));
  event.fields.set("gpus_busy", describe_gpus(signs));
  return event;
}

}  // namespace gpuforensics::attribute::detectors
