#include "attribute/analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <set>

#include "attribute/no_evidence.hpp"
#include "attribute/rules/ruleset.hpp"
#include "attribute/verdict/conclude.hpp"
#include "attribute/verdict/distant_repeats.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "incident/jobs/job_set.hpp"
#include "incident/join/gatherer.hpp"
#include "incident/join/join.hpp"

namespace gpuforensics::attribute {
namespace {

void require_evidence(const incident::Incident& incident) {
  const auto& files = incident.files;
  if (std::any_of(files.begin(), files.end(), [](const incident::File& file) { return !file.types.empty(); }))
    return;
  std::string cause = files.empty() ? "the input holds no file that could be read"
                      : files.size() == 1
                          ? "nothing in " + files.front().name + " was recognised"
                          : fmt::format("nothing in the input's {} files was recognised", files.size());
  const auto unread = std::find_if(incident.input.records.begin(), incident.input.records.end(),
                                   [](const auto& record) { return !record.reason.empty(); });
  const auto refused = std::find_if(files.begin(), files.end(),
                                    [](const incident::File& file) { return !file.problems.empty(); });
  const auto silent = std::find_if(files.begin(), files.end(), [](const incident::File& file) {
    return !may_show_events(file.text.type);
  });
  if (refused != files.end()) {
    cause += fmt::format(" ({}: {})", refused->name, refused->problems.front());
  } else if (silent != files.end()) {
    cause += fmt::format(" ({} is no log: {})", silent->name, silent->text.reason);
  } else if (unread != incident.input.records.end()) {
    cause += fmt::format(" ({}: {})", unread->name, unread->reason);
  }
  throw NoEvidence("", cause,
                   "It looked for job output (NCCL, PyTorch, torchrun, Python tracebacks, Slurm, training "
                   "progress), kernel "
                   "logs,\nFlight Recorder dumps, scheduler records, and the output of nvidia-smi, dcgmi, "
                   "ibstat and lspci.\n"
                   "Point it at the job's logs, or gather them with 'gpuforensics collect --job ID'.");
}

/// Where several jobs appended to one log, the id that was asked for picks that job's run.
std::string attempt_with_id(const incident::Incident& incident, const std::string& id) {
  std::optional<int> found;
  bool has_other_ids = false;
  for (const incident::PlacedEvent& event : incident.events) {
    if (!event.attempt || !event.fields.has("job") || event.is_snapshot) continue;
    if (event.fields.get("job") != id) {
      has_other_ids = true;
    } else if (!found) {
      found = event.attempt;
    }
  }
  return found && has_other_ids ? std::to_string(*found) : "";
}

}  // namespace

/// The evidence once it is sorted by job. Every verdict comes from `analyse`, so a job's is the same however
/// it is asked for.
class Analyser::Sorted {
 public:
  Sorted(Analyser& analyser, bundle::InputReport report, bundle::Overrides overrides)
      : analyser_(analyser),
        overrides_(std::move(overrides)),
        gathered_(analyser.gatherer_->finish()),
        set_(std::move(gathered_.evidences), std::move(report), catalogue(), overrides_) {}

  incident::JobSet& set() { return set_; }

  incident::Job require_one() {
    constexpr std::size_t newest_shown = 10;
    std::optional<incident::Job> job = set_.choose();
    if (!job) throw SeveralJobs(summarise_newest(newest_shown), set_.jobs().size());
    return std::move(*job);
  }

  enum class Use { verdict, listing };

  Analysis analyse(const incident::Job& job, incident::JobEvidence evidence, Use use = Use::verdict) const {
    Analysis analysis{.ruleset = analyser_.ruleset_,
                      .incident = incident::join(std::move(evidence.evidences), std::move(evidence.report),
                                                 overrides_, catalogue(), analyser_.limits_)};
    incident::Incident& incident = analysis.incident;
    incident.job = job.id;
    incident.is_job_id_certain = job.is_id_certain;
    if (incident.overrides.attempt.empty() && job.ids.size() > 1)
      incident.overrides.attempt = attempt_with_id(incident, job.id);
    require_evidence(incident);
    if (use == Use::listing) drop_distant_repeats(incident);
    Conclusion conclusion = conclude(incident, *analysis.ruleset);
    analysis.verdict = std::move(conclusion.verdict);
    analysis.other_verdicts = std::move(conclusion.other_verdicts);
    return analysis;
  }

  /// For the one job that is wanted. It has the time series too, for plots.
  Analysis analyse_last(const incident::Job& job) {
    Analysis analysis = analyse(job, set_.take_last(job));
    analysis.incident.telemetry = std::move(gathered_.telemetry);
    return analysis;
  }

  std::vector<JobSummary> summarise_newest(std::size_t most, const OnJobJudged& on_judged = {}) {
    const std::vector<incident::Job>& jobs = set_.jobs();
    std::vector<JobSummary> summaries(std::min(most, jobs.size()));
    std::atomic<std::size_t> done = 0;
    base::parallel_for(analyser_.pool_, summaries.size(), [&](std::size_t i) {
      summaries[i] = summarise(jobs[jobs.size() - summaries.size() + i]);
      if (on_judged) on_judged(++done, summaries.size());
    });
    return summaries;
  }

 private:
  const extract::Catalogue& catalogue() const { return analyser_.ruleset_->extractor->catalogue(); }

  /// A job that cannot be judged keeps no other from being listed.
  JobSummary summarise(const incident::Job& job) {
    JobSummary summary{.name = job.name, .id = job.id, .rough_time = job.rough_time};
    for (const auto* files : {&job.logs, &job.belongings}) {
      for (const std::size_t file : *files) summary.files.push_back(set_.file_name(file));
    }
    for (const std::size_t file : job.shared) summary.shared_files.push_back(set_.file_name(file));
    try {
      const Analysis analysis = analyse(job, set_.take(job), Use::listing);
      for (const Verdict& other : analysis.other_verdicts) summary.runs.push_back(summary_of(other));
      summary.default_run = static_cast<std::size_t>(std::max(analysis.verdict.workload.attempt - 1, 0));
      summary.runs.insert(summary.runs.begin() + static_cast<std::ptrdiff_t>(summary.default_run),
                          summary_of(analysis.verdict));
      // Files that are no evidence are not listed as the job's: a run's folder holds source code and data
      // too.
      std::set<std::string_view> no_evidence;
      for (const incident::File& file : analysis.incident.files) {
        if (!extract::is_evidence(file.text.type)) no_evidence.insert(file.name);
      }
      std::erase_if(summary.files, [&](const std::string& name) { return no_evidence.contains(name); });
    } catch (const base::Error& error) {
      summary.runs = {{.summary = error.cause()}};
      summary.default_run = 0;
    }
    summary.attempts = static_cast<int>(summary.runs.size());
    return summary;
  }

  Analyser& analyser_;
  bundle::Overrides overrides_;
  incident::Gathered gathered_;
  incident::JobSet set_;
};

Analyser::Analyser(std::shared_ptr<const Ruleset> ruleset, const base::Limits& limits, base::ThreadPool& pool)
    : ruleset_(std::move(ruleset)),
      limits_(limits),
      pool_(pool),
      gatherer_(std::make_unique<incident::Gatherer>(*ruleset_->extractor, limits, pool)) {}

Analyser::~Analyser() = default;

bundle::Consumer Analyser::consumer() {
  return [this](const bundle::Artifact& artifact, bundle::ByteSource& source) {
    gatherer_->read(artifact, source);
  };
}

Analysis Analyser::finish(bundle::InputReport report, const bundle::Overrides& overrides) {
  Sorted sorted(*this, std::move(report), overrides);
  return sorted.analyse_last(sorted.require_one());
}

std::vector<JobSummary> Analyser::summarise_jobs(bundle::InputReport report,
                                                 const bundle::Overrides& overrides,
                                                 const OnJobJudged& on_judged) {
  Sorted sorted(*this, std::move(report), overrides);
  if (!sorted.set().jobs().empty()) return sorted.summarise_newest(sorted.set().jobs().size(), on_judged);
  sorted.analyse_last({});  // says what is wrong with an input that holds nothing at all
  throw NoEvidence("", "the input holds evidence from nodes, but no job's output or record",
                   "Point it at the jobs' logs, or run 'gpuforensics attribute' on it to judge the nodes.");
}

void Analyser::visit_jobs(bundle::InputReport report, const bundle::Overrides& overrides,
                          const std::function<void(Analysis&)>& visit) {
  Sorted sorted(*this, std::move(report), overrides);
  if (const std::optional<incident::Job> job = sorted.set().choose()) {
    Analysis analysis = sorted.analyse_last(*job);
    visit(analysis);
    return;
  }
  for (const incident::Job& job : sorted.set().jobs()) {
    try {
      Analysis analysis = sorted.analyse(job, sorted.set().take(job));
      visit(analysis);
    } catch (const NoEvidence&) {
      continue;  // its log is empty, or says nothing that is known
    }
  }
}

void Analyser::narrow_to_job(bundle::InputReport report, bundle::Overrides& overrides, bundle::Input& input) {
  Sorted sorted(*this, std::move(report), overrides);
  const incident::Job job = sorted.require_one();
  input.other_jobs = sorted.set().files_of_others(job);
  overrides.job = job.id;
}

void narrow_to_job(bundle::Input& input, bundle::Overrides& overrides, std::shared_ptr<const Ruleset> ruleset,
                   base::ThreadPool& pool) {
  Analyser analyser(std::move(ruleset), input.limits, pool);
  analyser.narrow_to_job(bundle::read_input(input, pool, analyser.consumer()), overrides, input);
}

Analysis analyse(const bundle::Input& input, const bundle::Overrides& overrides,
                 std::shared_ptr<const Ruleset> ruleset, base::ThreadPool& pool) {
  Analyser analyser(std::move(ruleset), input.limits, pool);
  return analyser.finish(bundle::read_input(input, pool, analyser.consumer()), overrides);
}

Analysis analyse_texts(const std::map<std::string, std::string>& files, const bundle::Overrides& overrides,
                       std::shared_ptr<const Ruleset> ruleset) {
  base::ThreadPool pool(1);
  Analyser analyser(ruleset ? std::move(ruleset) : load_ruleset(), {}, pool);
  for (const auto& [name, text] : files) {
    bundle::PrefixedSource source(text);
    analyser.consumer()({.name = name}, source);
  }
  return analyser.finish({}, overrides);
}

}  // namespace gpuforensics::attribute
