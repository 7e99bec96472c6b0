#include "collect/transports/visit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "collect/probes/job_paths.hpp"
#include "collect/processes/find_ranks.hpp"
#include "collect/processes/running_job.hpp"
#include "collect/transports/probe_runner.hpp"
#include "collect/window.hpp"
#include "extract/system/live_samples.hpp"

namespace gpuforensics::collect {
namespace {

std::string numbered_file(const std::string& file, int number) {
  const std::size_t dot = std::min(file.rfind('.'), file.size());
  return fmt::format("{}-{}{}", file.substr(0, dot), number, file.substr(dot));
}

/// Those of a node's `parts` that are the scheduler's job. Where nothing tells it from another, none are.
std::vector<JobPart> parts_of(const Workload& workload, std::vector<JobPart> parts) {
  std::erase_if(parts, [&](const JobPart& part) {
    if (!workload.job_variable.empty())
      return value_of(part.variables, workload.job_variable) != workload.job_value;
    return workload.owner && part.uid != *workload.owner;
  });
  if (!workload.job_variable.empty() || join_job_parts(parts).size() <= 1) return parts;
  // A pod's name is its host name, or that with a suffix.
  std::erase_if(parts, [&](const JobPart& part) {
    const std::string host_name(value_of(part.variables, "HOSTNAME"));
    return std::none_of(workload.pods.begin(), workload.pods.end(),
                        [&](const std::string& pod) { return (pod + "-").starts_with(host_name + "-"); });
  });
  return parts;
}

/// Sets $ranks and $outputs: see matrices/collect/helpers.sh.
std::string job_settings(const Node& node, const StillnessWatch& watch) {
  // Twice what the largest nodes have GPUs for. More would not be sampled within a probe's time.
  constexpr std::size_t most_ranks = 32;
  std::vector<std::string> ranks;
  std::vector<std::string> outputs;
  for (const JobPart& part : node.job.value_or(std::vector<JobPart>())) {
    for (const RankProcess& one : part.ranks)
      ranks.push_back(fmt::format("{}:{}", one.pid, one.rank ? std::to_string(*one.rank) : ""));
    for (const OutputFile& file : part.outputs) outputs.push_back(file.descriptor);
  }
  ranks.resize(std::min(ranks.size(), most_ranks));
  return fmt::format("ranks={} outputs={}\n", base::shell_quote(base::join(ranks, " ")),
                     base::shell_quote(watch.sees_all_output ? base::join(outputs, " ") : ""));
}

std::string text_of(const ProbeOutput& output) {
  return output.bytes.read({0, std::min<std::uint64_t>(output.bytes.size(), 16 * base::mib)});
}

class Visit {
 public:
  Visit(Node& node, Shell& shell, const NodeAccess& access, VisitShared& shared, const Context& context)
      : node_(node),
        shell_(shell),
        access_(access),
        shared_(shared),
        context_(context),
        runner_(node, shell, access, job_settings(node, shared.watch), context) {}

  void run_phase(Phase phase) {
    std::vector<Series> unfinished;
    for (const Probe& probe : context_.catalogue.probes) {
      if (probe.phase != phase || !runner_.can_run(probe)) continue;
      std::optional<ProbeOutput> output = runner_.run(probe, context_.evidence.scratch());
      if (!output) continue;
      if (probe.twice && output->record.status == Status::stored) {
        if (!probe.one_file) runner_.store(*output, numbered_file(probe.file, 1));
        unfinished.push_back({&probe, std::move(*output)});
      } else {
        finish(probe, *output);
      }
    }
    for (Series& series : unfinished) sample_again(series);
    std::erase_if(unfinished, [](const Series& series) { return !series.probe->one_file; });
    if (phase == Phase::live) watch(unfinished);
    for (Series& series : unfinished) finish(*series.probe, series.output);
    if (phase == Phase::live) note_what_was_sampled();
  }

  void fetch(const Workload& workload) {
    const FileSite site{shell_, node_.name, access_.clock_offset.value_or(base::Duration()),
                        runner_.budget()};
    for (const JobPart& part : node_.job.value_or(std::vector<JobPart>())) {
      if (part.is_output_wanted)
        fetch_outputs(part.outputs, site, access_.can_sudo, shared_.claims, context_);
    }
    std::vector<FilePattern> patterns = workload.files;
    std::erase_if(patterns,
                  [&](const FilePattern& one) { return base::has(node_.overridden_globs, one.glob); });
    base::append(patterns, node_.files);
    base::sort_unique(patterns);
    fetch_files(patterns, site, workload, shared_.claims, context_);
  }

  std::uint64_t bytes_sent() { return context_.config.max_host_bytes - runner_.budget(); }

 private:
  /// The samples of one probe so far.
  struct Series {
    const Probe* probe = nullptr;
    ProbeOutput output;
  };

  void sample_again(Series& series) {
    const Probe& probe = *series.probe;
    const base::Duration interval =
        context_.config.sample_interval.value_or(probe.twice.value_or(base::Duration()));
    if (!shell_.is_lost()) {
      const Clock::time_point due = std::min(series.output.taken + interval, shell_.deadline());
      context_.pause(std::chrono::duration_cast<base::Duration>(due - Clock::now()));
    }
    if (series.output.record.status != Status::stored || !runner_.can_run(probe)) return;
    if (!probe.one_file) {
      const std::optional<ProbeOutput> second = runner_.run(probe, context_.evidence.scratch());
      if (second) runner_.store(*second, numbered_file(probe.file, 2));
      return;
    }
    const bool is_empty = series.output.bytes.size() == 0;
    std::optional<ProbeOutput> more =
        runner_.run(probe, is_empty ? context_.evidence.scratch() : std::move(series.output.bytes));
    if (more) series.output = std::move(*more);
  }

  void watch(std::vector<Series>& all) {
    StillnessWatch& watch = shared_.watch;
    while (!watch.has_moved && !shell_.is_lost() && Clock::now() < watch.until) {
      std::vector<std::string> texts;
      texts.reserve(all.size());
      for (const Series& series : all) texts.push_back(text_of(series.output));
      const extract::node::Motion motion = extract::node::motion_in(texts);
      if (motion == extract::node::Motion::moved) watch.has_moved = true;
      if (motion != extract::node::Motion::still) return;
      const auto left = std::chrono::ceil<std::chrono::seconds>(watch.until - Clock::now());
      context_.progress(
          fmt::format("The job stands still. Watching it for {} more", base::format_duration(left)));
      // Often enough that a job which merely returns to one line is caught elsewhere.
      constexpr base::Duration interval = std::chrono::seconds(5);
      const Clock::time_point before = Clock::now();
      context_.pause(std::min(interval, std::chrono::duration_cast<base::Duration>(watch.until - before)));
      for (Series& series : all) {
        series.output.taken = {};
        sample_again(series);
      }
      shell_.extend(Clock::now() - before);
    }
  }

  /// Stores the output. To a few probes' the collector adds, and from a few it learns.
  void finish(const Probe& probe, ProbeOutput& output) {
    const bool is_whole = output.record.status == Status::stored;
    if (!is_whole) failed_.insert(probe.id);
    ran_.insert(probe.id);
    if (is_whole && probe.id == "clock" && access_.clock_offset) {
      output.extents.push_back(output.bytes.append(fmt::format("offset: {:.6f}\nuncertainty: {:.6f}\n",
                                                               base::to_seconds(*access_.clock_offset),
                                                               base::to_seconds(access_.clock_uncertainty))));
    } else if (is_whole && probe.id == "job_environment") {
      learn_files(text_of(output));
    } else if (is_whole && probe.id == "nvidia_smi" && access_.hidden_gpus > 0) {
      output.record = as_gap(output.record, Status::unreadable,
                             fmt::format("its cgroup or container hides {} from this login",
                                         base::counted(access_.hidden_gpus, "GPU")),
                             "Collect with --via ssh, or ask the provider for " + probe.what + ".");
    }
    runner_.store(output, probe.file);
  }

  void note_what_was_sampled() {
    node_.sampled = !shell_.is_lost() && !failed_.contains("job_environment");
    const std::vector<Probe>& probes = context_.catalogue.probes;
    const auto stacks =
        std::find_if(probes.begin(), probes.end(), [](const Probe& one) { return one.id == "stacks"; });
    const bool is_python = node_.job && std::any_of(node_.job->begin(), node_.job->end(),
                                                    [](const JobPart& part) { return part.is_python; });
    if (stacks == probes.end() || !is_python || !node_.sampled) return;
    node_.lacks_stacks = failed_.contains(stacks->id) || !ran_.contains(stacks->id);
    if (ran_.contains(stacks->id) || stacks->needs.empty()) return;
    const std::string& program = stacks->needs.front();
    context_.evidence.add_gap(
        as_gap(host_record(node_.name, stacks->file, stacks->id), Status::unreadable,
               program + " is not in the node's PATH, and the stacks show which rank is stuck",
               fmt::format("Install {} there, and collect again while the job runs.", program)));
  }

  /// Each rank's variables end with an empty line.
  void learn_files(std::string_view environments) {
    Variables variables;
    const auto flush = [&] {
      for (const DefaultFile& file : context_.catalogue.files) {
        if (variables.contains(file.unless)) node_.overridden_globs.push_back(file.glob);
      }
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

  Node& node_;
  Shell& shell_;
  const NodeAccess& access_;
  VisitShared& shared_;
  const Context& context_;
  ProbeRunner runner_;
  /// Probes' ids.
  std::set<std::string> ran_;
  std::set<std::string> failed_;
};

}  // namespace

std::string probe_preamble(const Workload& workload, const ProbeCatalogue& catalogue) {
  const bool running = !workload.running_on.empty() && !workload.is_our_own;
  return fmt::format(
      "job={} job_variable={} running={} owner={} since={} until={}\nallowed={}\ndenied={}\n{}",
      base::shell_quote(workload.job_value), base::shell_quote(workload.job_variable), running ? "1" : "",
      workload.owner ? std::to_string(*workload.owner) : "", epoch_seconds(workload.window().since),
      epoch_seconds(workload.window().until), base::shell_quote(catalogue.allowed_variables),
      base::shell_quote(catalogue.denied_variables), catalogue.helpers);
}

void visit_node(Node& node, Shell& shell, const std::vector<Phase>& phases, const Workload& workload,
                VisitShared& shared, const Context& context) {
  const NodeAccess access = find_node_access(shell, context.config);
  if (!node.job && base::has(phases, Phase::live)) {
    const ProcessTable table = list_processes(shell, access, workload.job_variable, context.config);
    node.job = parts_of(workload, find_job_parts(table, node.name));
  }
  Visit visit(node, shell, access, shared, context);
  for (const Phase phase : phases) {
    visit.run_phase(phase);
    if (phase == Phase::node) visit.fetch(workload);
  }
  node.bytes_sent = visit.bytes_sent();
}

}  // namespace gpuforensics::collect
