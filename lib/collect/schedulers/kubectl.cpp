#include "collect/schedulers/kubectl.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <set>

#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/system/threads.hpp"
#include "base/text.hpp"
#include "collect/artifact_names.hpp"
#include "collect/schedulers/kubernetes_objects.hpp"

namespace gpuforensics::collect {
namespace {

struct ContainerLog {
  std::string name_space;
  std::string pod;
  std::string container;
  bool previous = false;
  std::optional<base::Time> started;
};

bundle::Record log_record(const ContainerLog& log, std::string_view suffix) {
  return workload_record(fmt::format("pods/{}/{}{}", safe_name(log.pod), safe_name(log.container), suffix),
                         "pod_log");
}

std::optional<base::Time> started_at(const base::Json& state) {
  return base::parse_time(base::json_text(state, "running.startedAt") +
                          base::json_text(state, "terminated.startedAt"));
}

void list_logs(const base::Json& pod, std::vector<ContainerLog>& logs, const Context& context) {
  ContainerLog log{base::json_text(pod, "metadata.namespace"), base::json_text(pod, "metadata.name")};
  const std::size_t before = logs.size();
  for (const char* list : {"status.initContainerStatuses", "status.containerStatuses"}) {
    for (const base::Json& status : base::json_items(pod, list)) {
      log.container = base::json_text(status, "name");
      for (const bool previous : {false, true}) {
        const base::Json& state = base::json_at(status, previous ? "lastState" : "state");
        log.previous = previous;
        log.started = started_at(state);
        if (state.contains("running") || state.contains("terminated")) logs.push_back(log);
      }
      if (const auto restarts = base::json_int(status, "restartCount").value_or(0); restarts > 1) {
        context.evidence.add_gap(
            as_gap(log_record(log, ".earlier"), Status::unreadable,
                   fmt::format("the container restarted {} times, and Kubernetes keeps only one earlier log",
                               restarts),
                   "Add --loki URL, if logs are shipped there."));
      }
    }
  }
  if (logs.size() > before) return;
  log.container = "all";
  context.evidence.add_gap(
      as_gap(log_record(log, ".log"), Status::unreadable, "the pod reports no container that has run", ""));
}

void capture_log(const ContainerLog& log, const Context& context) {
  std::vector<std::string> arguments{"logs", "pod/" + log.pod, "--container=" + log.container, "--timestamps",
                                     "--tail=-1"};
  if (log.previous) arguments.emplace_back("--previous");
  Scratch scratch = context.evidence.scratch();
  bool is_cut = false;
  const base::Process process{.argv = kubectl_argv(context.config, log.name_space, arguments),
                              .on_output = [&](std::string_view bytes) {
                                const std::uint64_t room = context.config.max_file_bytes - scratch.size();
                                is_cut |= bytes.size() > room;
                                scratch.append(bytes.substr(0, room));
                              }};
  const base::ProcessResult result = context.run(process);
  bundle::Record record =
      describe_run(log_record(log, log.previous ? ".previous.log" : ".log"), process.argv, result);
  const std::string head = scratch.read({0, std::min<std::uint64_t>(scratch.size(), 64)});
  const auto first = base::parse_time(head.substr(0, head.find(' ')));
  const std::string remedy = "Add --loki URL, if logs are shipped there.";
  if (!result.ok()) {
    record.remedy = remedy;
  } else if (head.empty() || head.starts_with("unable to retrieve container logs")) {
    return context.evidence.add_gap(
        as_gap(record, Status::unreadable, "the node has no lines of it", remedy));
  } else if (is_cut) {
    record = as_gap(record, Status::damaged, "it was cut at the size cap", "Raise --max-file-bytes.");
  } else if (first && log.started && *first > *log.started + std::chrono::minutes(10)) {
    record = as_gap(record, Status::unreadable,
                    "its first line is long after the container's start, so its start-up lines may have been "
                    "rotated away",
                    remedy);
  }
  if (head.empty()) return context.evidence.add_gap(std::move(record));
  context.evidence.store(std::move(record), scratch, {{0, scratch.size()}});
}

unsigned kubectls_at_once(const Context& context) {
  // Each kubectl takes tens of megabytes, and all of them load one API server.
  constexpr std::uint64_t most = 16;
  return static_cast<unsigned>(std::min(context.config.fanout, most));
}

std::optional<base::Time> last_line_time(const base::Json& pod, const Context& context) {
  const base::ProcessResult result =
      context.run({.argv = kubectl_argv(context.config, base::json_text(pod, "metadata.namespace"),
                                        {"logs", "pod/" + base::json_text(pod, "metadata.name"),
                                         "--container=" + main_container(pod), "--timestamps", "--tail=1"})});
  return base::parse_time(result.out.substr(0, result.out.find(' ')));
}

}  // namespace

std::string main_container(const base::Json& pod) {
  std::set<std::string> running;
  for (const base::Json& status : base::json_items(pod, "status.containerStatuses")) {
    if (base::json_at(status, "state").contains("running")) running.insert(base::json_text(status, "name"));
  }
  std::string chosen;
  for (const base::Json& container : base::json_items(pod, "spec.containers")) {
    if (running.contains(base::json_text(container, "name")) && (chosen.empty() || asks_for_gpus(container)))
      chosen = base::json_text(container, "name");
  }
  return chosen;
}

std::vector<std::optional<base::Time>> last_outputs(const std::vector<std::vector<const base::Json*>>& jobs,
                                                    const Context& context) {
  const base::Time recent = base::now() - std::chrono::minutes(1);
  std::vector<std::optional<base::Time>> times(jobs.size());
  base::ThreadPool pool(kubectls_at_once(context));
  base::parallel_for(pool, jobs.size(), [&](std::size_t index) {
    for (const base::Json* pod : jobs[index]) {
      if (times[index] < recent) times[index] = std::max(times[index], last_line_time(*pod, context));
    }
  });
  return times;
}

std::vector<std::string> kubectl_argv(const Config& config, const std::string& name_space,
                                      std::vector<std::string> arguments) {
  std::vector<std::string> argv = config.kubectl;
  base::append(argv, std::move(arguments));
  if (!name_space.empty()) argv.push_back("--namespace=" + name_space);
  return argv;
}

void capture_pod_logs(const base::Json& pods, const Context& context) {
  std::vector<ContainerLog> logs;
  for (const base::Json& pod : pods) list_logs(pod, logs, context);
  base::ThreadPool pool(kubectls_at_once(context));
  std::atomic<std::size_t> done = 0;
  base::parallel_for(pool, logs.size(), [&](std::size_t index) {
    capture_log(logs[index], context);
    context.progress(fmt::format("Read {} of {}", ++done, base::counted(logs.size(), "container log")));
  });
}

}  // namespace gpuforensics::collect
