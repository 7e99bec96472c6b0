#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "attribute/job_summary.hpp"
#include "attribute/verdict/verdict.hpp"
#include "bundle/read/input.hpp"
#include "incident/incident.hpp"

namespace gpuforensics::incident {
class Gatherer;
}

namespace gpuforensics::attribute {

struct Ruleset;

/// The built-in rules, with those in each of `folders` added or put in their place.
std::shared_ptr<const Ruleset> load_ruleset(const std::vector<std::string>& folders = {});

struct Analysis {
  std::shared_ptr<const Ruleset> ruleset;  // the incident's events point into it
  incident::Incident incident;
  Verdict verdict;
  /// As in Conclusion.
  std::vector<Verdict> other_verdicts;

  /// The attempt that the verdict is about. Null if there is only node evidence.
  const incident::Attempt* attempt() const {
    return verdict.workload.attempt > 0 ? &incident.attempts.at(verdict.workload.attempt - 1) : nullptr;
  }
};

/// Told how many jobs are done, and how many there are. Called from any thread.
using OnJobJudged = std::function<void(std::size_t done, std::size_t all)>;

/// Analyses artifacts as they stream past, so that whoever writes a bundle need not read it again.
class Analyser {
 public:
  Analyser(std::shared_ptr<const Ruleset> ruleset, const base::Limits& limits, base::ThreadPool& pool);
  ~Analyser();

  /// Valid while this object lives.
  bundle::Consumer consumer();

  // Call one of the following, once, after the last artifact.

  /// The verdict on the job that `overrides` picks, or on the only one. Throws SeveralJobs if there is no
  /// such one, and NoEvidence if nothing was recognised: no evidence is never reported as health.
  Analysis finish(bundle::InputReport report, const bundle::Overrides& overrides);
  /// Every job, oldest first. Throws NoEvidence if there is none.
  std::vector<JobSummary> summarise_jobs(bundle::InputReport report, const bundle::Overrides& overrides,
                                         const OnJobJudged& on_judged = {});
  /// As `finish`, but where there are several jobs it visits each, in order, that has a verdict.
  void visit_jobs(bundle::InputReport report, const bundle::Overrides& overrides,
                  const std::function<void(Analysis&)>& visit);
  /// Sets `input` to pass over the files of all jobs but the one in `overrides`, and gives that job its id
  /// there, or none if it has none. Throws if there is no such job.
  void narrow_to_job(bundle::InputReport report, bundle::Overrides& overrides, bundle::Input& input);

 private:
  class Sorted;

  std::shared_ptr<const Ruleset> ruleset_;
  base::Limits limits_;
  base::ThreadPool& pool_;
  std::unique_ptr<incident::Gatherer> gatherer_;
};

Analysis analyse(const bundle::Input& input, const bundle::Overrides& overrides,
                 std::shared_ptr<const Ruleset> ruleset, base::ThreadPool& pool);

/// For a command that copies its input: reads it to find the job in `overrides`, as Analyser::narrow_to_job
/// does.
void narrow_to_job(bundle::Input& input, bundle::Overrides& overrides, std::shared_ptr<const Ruleset> ruleset,
                   base::ThreadPool& pool);

/// Analyses files held in memory, by name, as a rule's example is.
Analysis analyse_texts(const std::map<std::string, std::string>& files,
                       const bundle::Overrides& overrides = {},
                       std::shared_ptr<const Ruleset> ruleset = nullptr);

}  // namespace gpuforensics::attribute
