#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"
#include "collect/probes/job_paths.hpp"
#include "collect/schedulers/records.hpp"
#include "collect/schedulers/registry.hpp"

namespace gpuforensics::collect {
namespace {

Workload site_workload(const std::string& job, const std::string& attempt, const Context& context) {
  std::vector<std::string> argv = context.config.workload_command;
  argv.push_back(job);
  const auto result = context.capture({.argv = argv}, workload_record("workload.json", "workload"));
  const std::string remedy = "Run it by hand. docs/schedulers.md describes what it must print.";
  if (!result.ok()) throw base::Error(command_line(argv), describe_run({}, argv, result).reason, remedy);

  const std::string text = base::decode_saved_text(result.out);
  const base::Json document = base::parse_json(text, command_line(argv));
  const auto records = scheduler_records(command_line(argv), text);
  const std::vector<Attempt> attempts = attempts_of(records);
  if (attempts.empty()) {
    throw base::Error(command_line(argv),
                      "it printed no gpuforensics.workload/1 with an attempt's start and nodes", remedy);
  }
  Workload workload{.scheduler = records.front().scheduler, .id = job};
  choose_attempts(attempts, attempt, workload);
  workload.owner = base::json_int(document, "uid");
  workload.work_dir = base::json_text(document, "work_dir");
  const auto add_files = [&](std::string_view key, FilePattern::Source source) {
    for (const base::Json& item : base::json_items(document, key)) {
      const std::string glob = base::json_text(item);
      if (!glob.starts_with('/') && !workload.work_dir.starts_with('/')) {
        throw base::Error(command_line(argv), fmt::format("'{}' is relative, and there is no work_dir", glob),
                          remedy);
      }
      workload.files.push_back(
          {glob.starts_with('/') ? glob : literal_glob(workload.work_dir) + "/" + glob, source});
    }
  };
  add_files("output", FilePattern::Source::output);
  add_files("files", FilePattern::Source::inferred);
  return workload;
}

class SiteScheduler : public Scheduler {
 public:
  std::string_view name() const override { return "site"; }
  std::string_view title() const override { return "workload_command"; }
  bool is_present(const Config& config) const override { return !config.workload_command.empty(); }
  bool is_job_id(std::string_view /*text*/) const override { return true; }

  std::vector<ListedJob> list_jobs(const JobQuery& /*query*/, const Context& /*context*/) const override {
    throw base::Error("", "it describes one job, and lists none", "Name the job with --job.");
  }

  Workload describe(const JobChoice& job, const Context& context) const override {
    return site_workload(job.id, job.attempt, context);
  }
};

}  // namespace

const Scheduler& site_scheduler() {
  static const SiteScheduler scheduler;
  return scheduler;
}

}  // namespace gpuforensics::collect
