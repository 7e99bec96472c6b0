#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assess/catalogue.hpp"
#include "base/json_fwd.hpp"
#include "fleet/certify/suite.hpp"

namespace gpuforensics::fleet {

struct CheckResult {
  /// In order of gravity.
  enum class Status { pass, missing, fail };

  /// triage, drift, dcgm_diag, nccl_tests, step_time, goodput or training.
  std::string check;
  Status status = Status::missing;
  HostGroup hosts;
  std::string summary;  // a clause
  std::optional<double> measured;
  std::optional<double> limit;
  extract::Citation source;
};

struct Certification {
  HostGroup hosts;
  std::vector<CheckResult> results;

  /// That of the gravest result. Only `pass` certifies.
  CheckResult::Status status() const;
};

Certification certify(const Thresholds& thresholds, const SuiteEvidence& evidence,
                      const assess::CheckCatalogue& catalogue);

std::string_view name_of(CheckResult::Status status);
/// The gpuforensics.certification/1 document.
base::Json to_json(const Certification& certification);

}  // namespace gpuforensics::fleet
