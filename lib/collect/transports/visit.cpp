#include "collect/transports/visit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"
#include "collect/probes/job_paths.hpp"
#include "collect/transports/survey.hpp"
#include "collect/window.hpp"

namespace gpuforensics::collect {
namespace {

constexpr std::string_view gpu_tool = "nvidia-smi";

struct Sample {
  bundle::Record record;
  Scratch output;
  std::vector<Extent> extents;
  Clock::time_point taken;
};

std::string numbered(const std::string& file, int number) {
  const std::size_t dot = std::min(file.rfind('.'), file.size());
  return fmt::format("{}-{}{}", file.substr(0, dot), number, file.substr(dot));
}

std::string end_of(const Scratch& output) {
  const std::uint64_t size = std::min<std::uint64_t>(output.size(), 512);
  return output.read({output.size() - size, size});
}

class Visit {
 public:
  Visit(Node& node, Shell& shell, const Context& context)
      : node_(node),
        shell_(shell),
        context_(context),
        config_(context.config),
        survey_(survey_node(shell, context)),
        budget_(config_.max_host_bytes - node.bytes_sent) {}

  void run_phase(Phase phase) {
    std::vector<std::pair<const Probe*, Sample>> first_samples;
    for (const Probe& probe : context_.catalogue.probes) {
      if (probe.phase != phase || !can_run(probe)) continue;
      std::optional<Sample> sample = take(probe, context_.evidence.scratch());
      if (!sample) continue;
      if (probe.twice && sample->record.status == Status::stored) {
        if (!probe.one_file) store(*sample, numbered(probe.file, 1));
        first_samples.emplace_back(&probe, std::move(*sample));
      } else {
        complete(probe, *sample);
        store(*sample, probe.file);
      }
    }
    for (auto& [probe, first] : first_samples) take_again(*probe, std::move(first));
  }

  void fetch(const Workload& workload, FileClaims& claims) {
    std::vector<FilePattern> patterns = workload.files;
    base::append(patterns, node_.files);
    base::sort_unique(patterns);
    fetch_files(patterns, {shell_, node_.name, survey_.clock_offset.value_or(base::Duration()), budget_},
                workload, claims, context_);
  }

  bool missed_ranks() const { return missed_ranks_; }
  std::uint64_t bytes_sent() const { return config_.max_host_bytes - budget_; }

 private:
  bundle::Record record_for(const Probe& probe) const {
    return host_record(node_.name, probe.file, probe.id);
  }

  std::string root_remedy(const Probe& probe) const {
    if (survey_.is_root || survey_.can_sudo) return fmt::format("Ask the provider for {}.", probe.what);
    return fmt::format("{}, or ask the provider for {}.",
                       config_.sudo ? "Allow sudo without a password there" : "Collect again with --sudo",
                       probe.what);
  }

  bool can_run(const Probe& probe) {
    const auto skip = [&](Status status, std::string reason, std::string remedy) {
      context_.evidence.add_gap(as_gap(record_for(probe), probe.optional ? Status::skipped : status,
                                       std::move(reason), std::move(remedy)));
      return false;
    };
    if (shell_.is_lost()) return false;
    if (budget_ == 0)
      return skip(Status::unreadable, "the node had sent all that its cap allows", "Raise --max-host-bytes.");
    if (probe.needs.empty()) return true;
    if (!base::has(survey_.programs, probe.needs)) {
      return !probe.optional &&
             skip(Status::unreadable, probe.needs + " is not in the node's PATH",
                  fmt::format("Install {} there, or collect by a route that sees it (--via).", probe.needs));
    }
    if (base::has(node_.hung_programs, probe.needs)) {
      return skip(Status::skipped, fmt::format("not run, since {} had hung", probe.needs), "");
    }
    // With no GPU in sight the tool would report them as lost.
    const bool blind = probe.needs == gpu_tool && survey_.hidden_gpus > 0 && survey_.visible_gpus == 0;
    if (blind && !probe.optional) node_.withheld.push_back(probe.what);
    return !blind ||
           skip(Status::unreadable, "the GPUs are hidden from this login by its cgroup or container",
                "Collect from inside the job, or ask the provider for " + probe.what + ".");
  }

  /// Appends to `output`. Nothing if the probe found nothing to take.
  std::optional<Sample> take(const Probe& probe, Scratch output) {
    Sample sample{record_for(probe), std::move(output), {}, {}};
    bundle::Record& record = sample.record;
    const bool as_root = probe.root && survey_.can_sudo;
    const base::Duration timeout = probe.timeout.value_or(config_.probe_timeout);
    const std::uint64_t before = sample.output.size();
    const Shell::Reply reply =
        shell_.run({probe.run, timeout, std::min(config_.max_file_bytes, budget_), as_root},
                   [&](std::string_view bytes) { sample.output.append(bytes); });
    budget_ -= sample.output.size() - before;
    sample.taken = Clock::now();
    sample.extents = {{0, sample.output.size()}};
    record.command = as_root ? "sudo -n sh -c " + base::shell_quote(probe.run) : probe.run;
    record.duration = reply.duration;

    // Only a shell that still answers shows that the program hung, and not the node or the network.
    const bool is_lost = reply.end == Shell::Reply::End::timed_out && shell_.is_lost();
    switch (is_lost ? Shell::Reply::End::lost : reply.end) {
      case Shell::Reply::End::exited:
        if (reply.status == exit_nothing) {
          if (before == 0) return {};
          sample.extents = {{0, before}};
        } else {
          judge_exit(probe, reply.status, sample);
        }
        break;
      case Shell::Reply::End::timed_out:
        record = as_gap(record, Status::timed_out,
                        fmt::format("{} hung, and was abandoned after {}",
                                    probe.needs.empty() ? "it" : probe.needs, base::format_duration(timeout)),
                        "Look for a stuck driver or file system there; --probe-timeout waits longer.");
        if (!probe.needs.empty()) node_.hung_programs.push_back(probe.needs);
        break;
      case Shell::Reply::End::too_large:
        record = as_gap(record, Status::damaged, "its output was cut at the size cap",
                        "Raise --max-file-bytes or --max-host-bytes.");
        break;
      case Shell::Reply::End::lost:
        record = as_gap(record, Status::unreadable,
                        context_.stopped() ? stopped_reason : "the connection ended while it ran", "");
        break;
    }
    return sample;
  }

  void judge_exit(const Probe& probe, int status, Sample& sample) {
    sample.record.exit_status = status;
    if (status == 0) return;
    const std::string end = end_of(sample.output);
    const std::size_t mark = end.rfind(restricted_mark);
    if (status == exit_restricted && mark != std::string::npos) {
      node_.withheld.push_back(probe.what);
      node_.sudo_may_help |= probe.root && !survey_.is_root && !config_.sudo;
      sample.extents = {{0, sample.output.size() - (end.size() - mark)}};
      sample.record = as_gap(sample.record, Status::unreadable,
                             complaint(end.substr(mark + restricted_mark.size()), ""), root_remedy(probe));
    } else {
      sample.record = as_gap(sample.record, Status::failed,
                             complaint(end, fmt::format("it exited with status {}", status)), "");
    }
  }

  void take_again(const Probe& probe, Sample first) {
    const Clock::time_point due = first.taken + config_.sample_interval.value_or(*probe.twice);
    if (!shell_.is_lost()) {
      context_.pause(
          std::chrono::duration_cast<base::Duration>(std::min(due, shell_.deadline()) - Clock::now()));
    }
    if (!can_run(probe)) {
      if (probe.one_file) store(first, probe.file);
      return;
    }
    std::optional<Sample> second =
        take(probe, probe.one_file ? std::move(first.output) : context_.evidence.scratch());
    if (second) store(*second, probe.one_file ? probe.file : numbered(probe.file, 2));
  }

  /// The few probes whose output the collector adds to, or learns from.
  void complete(const Probe& probe, Sample& sample) {
    missed_ranks_ |= probe.id == "job_environment" && sample.record.status != Status::stored;
    if (sample.record.status != Status::stored) return;
    if (probe.id == "clock" && survey_.clock_offset) {
      sample.extents.push_back(sample.output.append(
          fmt::format("offset: {:.6f}\nuncertainty: {:.6f}\n", base::to_seconds(*survey_.clock_offset),
                      base::to_seconds(survey_.clock_uncertainty))));
    } else if (probe.id == "job_environment") {
      learn_files(sample.output.read({0, std::min<std::uint64_t>(sample.output.size(), base::mib)}));
    } else if (probe.id == "nvidia_smi" && survey_.hidden_gpus > 0) {
      sample.record = as_gap(sample.record, Status::unreadable,
                             fmt::format("its cgroup or container hides {} from this login",
                                         base::counted(survey_.hidden_gpus, "GPU")),
                             "Collect with --via ssh, or ask the provider for " + probe.what + ".");
    }
  }

  void learn_files(std::string_view environments) {
    Variables variables;
    const auto flush = [&] {
      base::append(node_.files, files_from_variables(std::exchange(variables, {}), context_.catalogue));
    };
    for (const std::string_view line : base::lines(environments)) {
      const std::size_t equals = line.find('=');
      if (equals == std::string_view::npos) {
        flush();
      } else {
        variables[std::string(line.substr(0, equals))] = literal_glob(line.substr(equals + 1));
      }
    }
    flush();
    base::sort_unique(node_.files);
  }

  void store(const Sample& sample, const std::string& file) {
    bundle::Record record = sample.record;
    record.name = host_record(node_.name, file, "").name;
    const Clock::time_point before = Clock::now();
    if (sample.extents.front().size == 0 && record.status != Status::stored) {
      context_.evidence.add_gap(std::move(record));
    } else {
      context_.evidence.store(std::move(record), sample.output, sample.extents);
    }
    shell_.extend(Clock::now() - before);
  }

  Node& node_;
  Shell& shell_;
  const Context& context_;
  const Config& config_;
  Survey survey_;
  std::uint64_t budget_;
  bool missed_ranks_ = false;
};

}  // namespace

std::string probe_preamble(const Workload& workload, const Catalogue& catalogue) {
  const bool running = !workload.running_on.empty() && !workload.is_our_own;
  return fmt::format(
      "job={} job_variable={} running={} since={} until={} "
      "root=${{GPUFORENSICS_SYSROOT:-}}\nallowed={}\ndenied={}\n{}",
      base::shell_quote(workload.job_value), base::shell_quote(workload.job_variable), running ? "1" : "",
      epoch_seconds(workload.window().since), epoch_seconds(workload.window().until),
      base::shell_quote(catalogue.allowed_variables), base::shell_quote(catalogue.denied_variables),
      catalogue.helpers);
}

void visit_node(Node& node, Shell& shell, const std::vector<Phase>& phases, const Workload& workload,
                FileClaims& claims, const Context& context) {
  Visit visit(node, shell, context);
  for (const Phase phase : phases) {
    visit.run_phase(phase);
    if (phase == Phase::live) node.sampled = !shell.is_lost() && !visit.missed_ranks();
    if (phase == Phase::node) visit.fetch(workload, claims);
  }
  node.bytes_sent = visit.bytes_sent();
}

}  // namespace gpuforensics::collect
