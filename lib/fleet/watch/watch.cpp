#include "fleet/watch/watch.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/system/output.hpp"
#include "base/text.hpp"
#include "fleet/remediate/action_log.hpp"
#include "fleet/watch/kernel_events.hpp"
#include "fleet/watch/kernel_lines.hpp"
#include "fleet/watch/maintenance.hpp"
#include "fleet/watch/metrics.hpp"
#include "fleet/watch/reactions.hpp"

namespace gpuforensics::fleet {
namespace {

using Severity = WatchEvent::Severity;

std::string current_boot_id() {
  std::string id;
  std::getline(std::ifstream("/proc/sys/kernel/random/boot_id"), id);
  return id;
}

void require_log(const std::string& path) {
  base::open_file(path, O_RDONLY | O_NONBLOCK);
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored) || std::filesystem::is_character_file(path, ignored))
    return;
  throw base::Error(path, "this cannot be followed", "Name /dev/kmsg or a file such as /var/log/kern.log.");
}

base::Output metrics_output(const WatchSettings& settings) {
  base::Output output{.path = settings.textfile,
                      .signature = metrics_signature,
                      .inputs = settings.other_inputs,
                      .force = settings.force,
                      .is_public = true};
  base::append(output.inputs, {settings.kernel_log, settings.state});
  return output;
}

/// It may replace the file, because one that was not a state would have been refused when it was read.
base::Output state_output(const WatchSettings& settings) {
  return {.path = settings.state, .inputs = {settings.kernel_log}, .force = true};
}

}  // namespace

Watcher::Watcher(WatchSettings settings, Emit emit)
    : settings_(std::move(settings)), emit_(std::move(emit)), condition_(settings_.host, settings_.apply) {
  require_log(settings_.kernel_log);
  if (!settings_.textfile.empty()) base::require_writable(metrics_output(settings_));
  if (!settings_.state.empty()) {
    base::require_writable(state_output(settings_));
    lock_ = FileLock::try_take(settings_.state + ".lock", "watch");
    if (!lock_) {
      throw base::Error(settings_.state, "another monitor is using it",
                        "Stop that one, or name another file.");
    }
    state_ = load_watch_state(settings_.state);
  }
  if (const std::string boot = current_boot_id(); std::exchange(state_.boot_id, boot) != boot) {
    // Ports take a while to come up, and a reboot is how most faults are cleared.
    state_.cursor.sequence = 0;
    state_.ports.clear();
    state_.faults.clear();
  }
  const std::string log = std::filesystem::absolute(settings_.kernel_log).lexically_normal().string();
  if (std::exchange(state_.kernel_log, log) != log) state_.cursor = {};
}

void Watcher::poll() {
  now_ = base::now();
  poll_kernel_log();
  poll_ports();
  attempt("maintenance", &Watcher::poll_maintenance);
  last_poll_ = now_;
  attempt("repairs", &Watcher::forget_cured_faults);
  save();

  attempt("textfile", &Watcher::write_metrics);
  attempt("condition", &Watcher::publish_condition);
  attempt("remediate", &Watcher::hand_over);
  attempt("collect", &Watcher::collect_evidence);
  save();
}

void Watcher::poll_kernel_log() {
  const std::vector<std::string> names{base::lower(base::short_host(settings_.host)),
                                       base::lower(base::short_host(settings_.machine_name)), "localhost"};
  for (bool more = true; more && !(settings_.cancelled && settings_.cancelled());) {
    NewLines read = read_new_lines(state_.kernel_log, state_.cursor);
    more = read.more;
    if (read.lost) {
      report({"watch", "watch.lines_lost", Severity::warning,
              "The kernel log was truncated or overwritten, so some lines may not have been read."});
    }
    std::vector<std::string> boots = own_kernel_lines(read.text, names);
    for (std::size_t i = 0; i < boots.size(); ++i) {
      if (i > 0) state_.faults.clear();
      judge_boot(std::move(boots[i]));
    }
    save();
  }
}

void Watcher::judge_boot(std::string lines) {
  // /dev/kmsg dates its records exactly, and what a file held before the monitor started may be of any age.
  const bool is_new = state_.kernel_log != "/dev/kmsg" && last_poll_;
  KernelNews news = judge_kernel_lines(
      {std::move(lines), settings_.host, is_new ? std::optional(now_) : std::nullopt}, settings_.ruleset);
  for (WatchEvent& event : news.events) {
    if (event.severity == Severity::fault) {
      const WatchState::Fault fault{event.time.value_or(now_), event.summary, event.passes};
      WatchState::Fault& known =
          state_.faults.try_emplace(event.cause.empty() ? "unknown" : event.cause, fault).first->second;
      if (known.passes || !fault.passes) known = fault;
      wants_evidence_ |= now_ - fault.time <= settings_.forget_after;
    }
    report(std::move(event));
  }
  if (news.verdict) queue(std::move(*news.verdict));
}

void Watcher::forget_cured_faults() {
  const auto forget_until = [&](std::optional<base::Time> repaired) {
    std::erase_if(state_.faults, [&](const auto& fault) { return fault.second.time < repaired; });
  };
  std::erase_if(state_.faults, [&](const auto& fault) {
    return fault.second.passes && now_ - fault.second.time > settings_.forget_after;
  });
  if (state_.faults.empty()) return;
  if (!settings_.state.empty()) forget_until(recorded_repair(settings_.state));
  if (!settings_.policy || settings_.policy->log.empty()) return;
  for (const auto& [host, time] : ActionLog(settings_.policy->log).replay().certified) {
    if (base::short_host(host) == base::short_host(settings_.host)) forget_until(time);
  }
}

void Watcher::poll_ports() {
  for (WatchEvent& event : port_changes(state_.ports, read_ports(settings_.ports))) {
    event.place.host = settings_.host;
    event.time = now_;
    if (event.severity == Severity::fault) wants_evidence_ = true;
    if (event.severity != Severity::info) {
      attribute::Verdict verdict = verdict_on(event, "fabric");
      // One flap or a lower rate is drained only by a rule that names it.
      if (event.severity != Severity::fault) verdict.hardware_implicated.reset();
      queue(std::move(verdict));
    }
    report(std::move(event));
  }
}

void Watcher::poll_maintenance() {
  if (settings_.maintenance_command.empty() ||
      !is_due(maintenance_polled_, settings_.maintenance_interval, now_))
    return;
  const std::string notice = read_notice(settings_.maintenance_command, settings_.cancelled);
  maintenance_polled_ = now_;
  if (std::exchange(state_.notice, notice) == notice) return;
  WatchEvent event = notice_event(notice);
  event.place.host = settings_.host;
  event.time = now_;
  if (!notice.empty()) queue(verdict_on(event, "infrastructure"));
  report(std::move(event));
}

void Watcher::write_metrics() {
  if (!settings_.textfile.empty()) base::write_output(metrics_output(settings_), metrics_text(state_, now_));
}

void Watcher::publish_condition() {
  if (!settings_.node_condition) return;
  if (auto event = condition_.publish(current_problems(state_), now_)) report(std::move(*event));
}

void Watcher::hand_over() {
  if (!settings_.policy || state_.pending.empty()) return;
  for (WatchEvent& event : hand_to_remediation(settings_, state_.pending)) report(std::move(event));
  state_.pending.clear();
}

void Watcher::collect_evidence() {
  if (!std::exchange(wants_evidence_, false) || settings_.collect_folder.empty()) return;
  if (!is_due(state_.collected, settings_.collect_interval, now_)) return;
  WatchEvent event = collect_own_evidence(settings_, now_);
  if (event.severity == Severity::info) state_.collected = now_;
  report(std::move(event));
}

void Watcher::attempt(const std::string& name, void (Watcher::*step)()) {
  const base::Time* failed = base::lookup(failing_, name);
  if (failed != nullptr &&
      !is_due(*failed, std::min<base::Duration>(settings_.maintenance_interval, std::chrono::minutes(1)),
              now_))
    return;
  if (settings_.cancelled && settings_.cancelled()) return;
  try {
    (this->*step)();
    failing_.erase(name);
  } catch (const base::Error& error) {
    if (!failing_.insert_or_assign(name, now_).second || (settings_.cancelled && settings_.cancelled()))
      return;
    report({.source = "watch",
            .kind = "watch.failed",
            .severity = Severity::warning,
            .summary = fmt::format("A step failed and will be tried again: {}", error.what()),
            .details = {{"step", name}}});
  }
}

void Watcher::report(WatchEvent event) {
  event.place.host = settings_.host;
  if (event.source != "kernel") event.time = now_;
  emit_(event);
  state_.totals[{event.source, std::string(name_of(event.severity))}] += event.count;
}

void Watcher::queue(attribute::Verdict verdict) {
  if (!settings_.policy) return;
  // Only the latest verdict of each cause is kept, so the queue stays small while the scheduler is out of
  // reach.
  std::erase_if(state_.pending,
                [&](const attribute::Verdict& old) { return old.sub_domain == verdict.sub_domain; });
  state_.pending.push_back(std::move(verdict));
}

void Watcher::save() {
  if (settings_.state.empty()) return;
  std::string text = watch_state_text(state_);
  if (text == saved_) return;
  base::write_output(state_output(settings_), text);
  saved_ = std::move(text);
}

}  // namespace gpuforensics::fleet
