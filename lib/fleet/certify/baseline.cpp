#include "fleet/certify/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "assess/drift.hpp"
#include "assess/triage.hpp"
#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "fleet/certify/checks.hpp"
#include "fleet/certify/training.hpp"

namespace gpuforensics::fleet {
namespace {

double to_four_figures(double value) {
  return base::parse_double(fmt::format("{:.4g}", value)).value_or(value);
}

const attribute::Analysis* node_analysis(const SuiteEvidence& evidence) {
  for (const CheckEvidence& sample : evidence.nodes) {
    if (sample.analysis) return sample.analysis.get();
  }
  return nullptr;
}

/// What even good nodes cannot show is skipped by name, so that the file says what is not checked.
std::optional<Thresholds::Triage> derive_triage(Thresholds::Triage wanted, const attribute::Analysis* nodes,
                                                const assess::CheckCatalogue& catalogue) {
  if (nodes == nullptr) return std::nullopt;
  bool any_known = false;
  for (const assess::TriageQuestion& question : assess::triage(*nodes, catalogue).questions) {
    for (const assess::Check& check : question.checks) {
      if (!base::has(wanted.questions, question.id) || base::has(wanted.skip, check.id)) continue;
      if (check.status == assess::Health::unknown) {
        wanted.skip.push_back(check.id);
      } else {
        any_known |= check.status != assess::Health::not_applicable;
      }
    }
  }
  return any_known ? std::optional(wanted) : std::nullopt;
}

/// Versions and topology belong to a node. Variables and the transport belong to a job, and a node that is
/// certified runs none.
std::optional<assess::Lock> derive_lock(const attribute::Analysis* nodes,
                                        const assess::CheckCatalogue& catalogue) {
  if (nodes == nullptr) return std::nullopt;
  try {
    assess::Lock lock = assess::pin_stack(*nodes, catalogue);
    std::erase_if(lock.pins, [](const auto& pin) {
      return pin.first.first == assess::Section::variables || pin.first.first == assess::Section::transport;
    });
    if (!lock.pins.empty()) return lock;
  } catch (const base::Error&) {
    return std::nullopt;  // nothing to pin
  }
  return std::nullopt;
}

std::optional<Thresholds::Bandwidth> derive_bandwidth(Thresholds::Bandwidth wanted,
                                                      const std::vector<CheckEvidence>& samples,
                                                      double margin) {
  std::map<std::size_t, std::vector<double>> by_size;
  for (const CheckEvidence& sample : samples) {
    if (!sample.analysis) continue;
    for (const extract::BandwidthRun& run : sample.analysis->incident.job_facts.bandwidth_runs) {
      const double figure = bandwidth_of(run, wanted.peak).value_or(0);
      if (figure > 0) by_size[node_count_of(run, sample)].push_back(figure);
    }
  }
  // The median, so that one slow node among the good ones fails the baseline and does not lower it.
  for (const auto& [nodes, figures] : by_size)
    wanted.least[nodes] = to_four_figures(base::median(figures) * (1 - margin));
  return by_size.empty() ? std::nullopt : std::optional(wanted);
}

std::optional<Thresholds::Training> derive_training(Thresholds::Training wanted,
                                                    const std::vector<CheckEvidence>& samples,
                                                    double margin) {
  std::vector<double> steps;
  std::vector<double> goodputs;
  for (const CheckEvidence& sample : samples) {
    if (!sample.analysis) continue;
    const TrainingFigures figures = training_figures(sample.analysis->incident.attempts);
    if (figures.step_seconds) steps.push_back(*figures.step_seconds);
    if (figures.goodput) goodputs.push_back(*figures.goodput);
  }
  if (steps.empty()) return std::nullopt;
  wanted.max_step_seconds = to_four_figures(base::median(steps) * (1 + margin));
  if (!goodputs.empty()) wanted.min_goodput = to_four_figures(base::median(goodputs) * (1 - margin));
  return wanted;
}

bool has_diagnostic(const std::vector<CheckEvidence>& samples) {
  return std::any_of(samples.begin(), samples.end(), [](const CheckEvidence& sample) {
    return sample.analysis &&
           std::any_of(sample.analysis->incident.files.begin(), sample.analysis->incident.files.end(),
                       [](const incident::File& file) { return file.types.contains("dcgm_diag"); });
  });
}

}  // namespace

base::Output baseline_lock_output(base::Output baseline) {
  baseline.path = std::filesystem::path(baseline.path).replace_extension(".lock.yaml").string();
  return baseline;
}

Certification write_baseline(const base::Output& output, const Thresholds& suite,
                             const SuiteEvidence& evidence, double margin,
                             const assess::CheckCatalogue& catalogue) {
  const bool all = suite.file.empty();
  Thresholds out = suite;
  out.lock.clear();
  // A check that the suite asks for stays even without evidence, and so fails the baseline.
  const auto derive = [&](auto& section, const auto& how) {
    if (!all && !section) return;
    using Section = typename std::decay_t<decltype(section)>::value_type;
    if (auto derived = how(section.value_or(Section{})); derived || all) section = std::move(derived);
  };
  derive(out.triage,
         [&](auto wanted) { return derive_triage(std::move(wanted), node_analysis(evidence), catalogue); });
  derive(out.nccl_tests,
         [&](auto wanted) { return derive_bandwidth(std::move(wanted), evidence.nccl_tests, margin); });
  derive(out.training,
         [&](auto wanted) { return derive_training(std::move(wanted), evidence.training, margin); });
  if (all && has_diagnostic(evidence.dcgm_diag)) out.dcgm_diag = Thresholds::Diagnostic{};
  if (all || !suite.lock.empty()) out.pins = derive_lock(node_analysis(evidence), catalogue);
  if (!all && !suite.lock.empty() && !out.pins) {
    throw base::Error("", "the evidence has no versions to pin",
                      "Add the output of 'gpuforensics collect --nodes'.");
  }

  Certification result = certify(out, evidence, catalogue);
  if (result.status() != CheckResult::Status::pass) return result;
  if (out.pins) {
    const base::Output lock = baseline_lock_output(output);
    base::write_output(lock, assess::lock_text(*out.pins));
    out.lock = std::filesystem::path(lock.path).filename().string();
  }
  const std::string origin =
      result.hosts.empty() ? "saved output" : base::printable(base::format_hostlist(result.hosts));
  base::write_output(output, fmt::format("# Derived from {}, with a margin of {:g}%.\n{}", origin,
                                         margin * 100, thresholds_yaml(out)));
  return result;
}

}  // namespace gpuforensics::fleet
