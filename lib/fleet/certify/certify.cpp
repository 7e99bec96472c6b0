#include "fleet/certify/certify.hpp"

#include <algorithm>
#include <array>

#include "base/collections.hpp"
#include "base/json.hpp"
#include "fleet/certify/checks.hpp"

namespace gpuforensics::fleet {
namespace {

void judge_samples(const std::string& check, const std::vector<CheckEvidence>& samples, Certification& out,
                   const std::function<CheckResults(const CheckEvidence&)>& judge) {
  using Status = CheckResult::Status;
  for (const CheckEvidence& sample : samples) {
    CheckResults results = sample.analysis
                               ? judge(sample)
                               : CheckResults{{check, Status::missing, sample.hosts, sample.absence}};
    const auto failed = [](const CheckResult& result) { return result.status == Status::fail; };
    if (!sample.failure.empty() && std::none_of(results.begin(), results.end(), failed)) {
      results = {{check, Status::fail, sample.hosts, sample.failure}};
    }
    if (sample.analysis && sample.analysis->incident.input.damaged) {
      results.push_back(
          {check, Status::missing, sample.hosts, "some of the evidence is corrupt or cut short"});
    }
    base::append(out.results, std::move(results));
  }
}

}  // namespace

CheckResult::Status Certification::status() const {
  CheckResult::Status gravest = results.empty() ? CheckResult::Status::missing : CheckResult::Status::pass;
  for (const CheckResult& result : results) gravest = std::max(gravest, result.status);
  return gravest;
}

Certification certify(const Thresholds& t, const SuiteEvidence& evidence,
                      const assess::CheckCatalogue& catalogue) {
  Certification out;
  if (t.triage) {
    judge_samples("triage", evidence.nodes, out,
                  [&](const CheckEvidence& s) { return check_triage(*t.triage, s, catalogue); });
  }
  if (t.pins) {
    judge_samples("drift", evidence.nodes, out,
                  [&](const CheckEvidence& s) { return check_drift(*t.pins, s, catalogue); });
  }
  if (t.dcgm_diag) {
    judge_samples("dcgm_diag", evidence.dcgm_diag, out,
                  [&](const CheckEvidence& s) { return check_diagnostic(*t.dcgm_diag, s); });
  }
  if (t.nccl_tests) {
    judge_samples("nccl_tests", evidence.nccl_tests, out,
                  [&](const CheckEvidence& s) { return check_bandwidth(*t.nccl_tests, s); });
  }
  if (t.training) {
    judge_samples("training", evidence.training, out,
                  [&](const CheckEvidence& s) { return check_training(*t.training, s); });
  }
  for (const CheckResult& result : out.results) base::append(out.hosts, result.hosts);
  out.hosts = as_group(std::move(out.hosts));
  return out;
}

std::string_view name_of(CheckResult::Status status) {
  constexpr std::array names{"pass", "missing", "fail"};
  return names.at(static_cast<std::size_t>(status));
}

base::Json to_json(const Certification& certification) {
  base::Json checks = base::Json::array();
  HostGroup failed;
  for (const CheckResult& result : certification.results) {
    const extract::Citation& source = result.source;
    checks.push_back(
        {{"id", result.check},
         {"status", name_of(result.status)},
         {"hosts", result.hosts},
         {"summary", result.summary},
         {"measured", base::or_null(result.measured)},
         {"limit", base::or_null(result.limit)},
         {"source", source.file.empty()
                        ? base::Json()
                        : base::Json{{"file", source.file}, {"line", source.line}, {"text", source.text}}}});
    if (result.status != CheckResult::Status::pass) base::append(failed, result.hosts);
  }
  return {{"schema", "gpuforensics.certification/1"},
          {"passed", certification.status() == CheckResult::Status::pass},
          {"status", name_of(certification.status())},
          {"hosts", certification.hosts},
          {"not_certified", as_group(std::move(failed))},
          {"checks", checks}};
}

}  // namespace gpuforensics::fleet
