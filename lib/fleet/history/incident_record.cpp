#include "fleet/history/incident_record.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "fleet/verdict_files.hpp"

namespace gpuforensics::fleet {
namespace {

std::string fingerprint_of(const std::vector<std::string>& parts) {
  return base::sha256_hex(base::join(parts, "\n")).substr(0, 24);
}

std::string time_text(const std::optional<base::Time>& time) { return time ? base::format_time(*time) : ""; }

std::optional<base::Time> in_seconds(const std::optional<base::Time>& time) {
  if (!time) return std::nullopt;
  return std::chrono::floor<std::chrono::seconds>(*time);
}

std::string first_line_of(const attribute::Finding& finding) {
  return finding.evidence.empty() ? "" : finding.evidence.front().text;
}

/// Empty for "N/A", "0" and the like, which tools print for a serial that they cannot read. Many GPUs would
/// share such an id.
std::string usable_id(const std::string& id) {
  return id.find_first_of("123456789") == std::string::npos && id.size() < 16 ? "" : id;
}

/// A site's own rules can set `switch` and `switch_port`. The fabric's tools name the port in their message.
std::string switch_port_of(const extract::Fields& details) {
  std::string name(details.get("switch"));
  std::string port(details.get("switch_port"));
  if (name.empty() || port.empty()) {
    static const RE2 ufm(R"(\(Switch: ?([^)]+)\) ?\w+:(\d+))");
    static const RE2 ibdiagnet(R"((?:^|[ >])(S[0-9a-f]+)/N[0-9a-f]+/P(\d+))");
    static const RE2 counters(R"(^port (\d+) of (.+) counted )");
    const std::string message(details.get("message"));
    if (!RE2::PartialMatch(message, ufm, &name, &port) &&
        !RE2::PartialMatch(message, ibdiagnet, &name, &port) &&
        !RE2::PartialMatch(message, counters, &port, &name)) {
      return {};
    }
  }
  const bool is_adapter = base::contains(name, " mlx") || base::contains(name, " HCA-");
  return is_adapter ? "" : fmt::format("{} port {}", name, port);
}

Fault fault_of(const Culprit& culprit, const std::string& job) {
  const attribute::Finding& finding = *culprit.finding;
  const extract::Place& place = finding.place;
  // A line without a time, such as a tool's reading, is the same in every failure.
  const bool dated = culprit.time || !finding.time_raw.empty();
  return {.host = base::short_host(place.host),
          .cause = culprit.sub_domain,
          .time = in_seconds(culprit.time),
          .fingerprint = fingerprint_of({first_line_of(finding), finding.time_raw,
                                         time_text(finding.time.utc() ? finding.time.utc() : culprit.time),
                                         dated ? "" : job}),
          .gpu_uuid = usable_id(place.gpu_uuid),
          .gpu_serial = usable_id(finding.gpu_serial),
          .pci = place.pci ? place.pci->text() : "",
          .nic = place.nic,
          .switch_port = switch_port_of(finding.details)};
}

using Completeness = std::array<std::size_t, 8>;

/// How much a record shows. A copy of the same evidence with files missing can only lower each of these
/// counts.
Completeness completeness_of(const IncidentRecord& record) {
  std::size_t hosts = 0;
  std::size_t parts = 0;
  std::size_t times = record.time ? 1 : 0;
  for (const Fault& fault : record.faults) {
    hosts += fault.host.empty() ? 0 : 1;
    times += fault.time ? 1 : 0;
    for (const std::string& id : {fault.gpu_uuid, fault.gpu_serial, fault.pci, fault.nic, fault.switch_port})
      parts += id.empty() ? 0 : 1;
  }
  const bool failed = record.domain != "none";
  const bool has_cause = failed && record.domain != "ambiguous";
  const bool ended = record.state != "unknown" && record.state != "running";
  const std::size_t confidence = record.confidence == "high" ? 2 : record.confidence == "medium" ? 1 : 0;
  return {failed, has_cause, ended, has_cause ? confidence : 0, record.faults.size(), hosts, parts, times};
}

}  // namespace

bool says_less(const IncidentRecord& later, const IncidentRecord& earlier) {
  const Completeness now = completeness_of(later);
  const Completeness before = completeness_of(earlier);
  // A first fault against a node is news, even from a verdict that is less sure than one that blamed the job.
  const bool is_news = earlier.faults.empty() && !later.faults.empty();
  return !is_news && !std::equal(now.begin(), now.end(), before.begin(), std::greater_equal<>());
}

IncidentRecord record_of(const attribute::Verdict& verdict) {
  const attribute::Workload& workload = verdict.workload;
  const std::vector<Culprit> culprits = culprits_of(verdict);
  IncidentRecord record{.cluster = workload.cluster,
                        .job = workload.id,
                        .attempt = workload.attempt,
                        .time = in_seconds(culprits.front().time ? culprits.front().time : workload.start),
                        .start = in_seconds(workload.start),
                        .end = in_seconds(workload.end),
                        .gpus = workload.ranks,
                        .state = std::string(attribute::name_of(verdict.terminal_state)),
                        .domain = verdict.domain,
                        .sub_domain = verdict.sub_domain,
                        .confidence = std::string(name_of(verdict.confidence))};
  record.fingerprint =
      fingerprint_of({record.cluster, record.job, std::to_string(record.attempt), time_text(record.time),
                      verdict.root_cause.place.host, record.sub_domain, verdict.root_cause.place.gpu_uuid,
                      first_line_of(verdict.root_cause)});
  // Jobs with neither an id nor a time can fail on the same words. Their files tell them apart.
  if (const auto& lines = verdict.root_cause.evidence; record.job.empty() && !record.time && !lines.empty())
    record.fingerprint = fingerprint_of({record.fingerprint, lines.front().file});
  for (const Culprit& culprit : culprits) {
    const bool of_a_node =
        culprit.domain == "hardware" || culprit.domain == "fabric" || culprit.domain == "software";
    if (!of_a_node || culprit.confidence == attribute::Confidence::low || !proves(culprit.finding->proof))
      continue;
    Fault fault = fault_of(culprit, workload.id);
    if (culprit.hardware_implicated == false || culprit.domain == "software") {
      fault = {fault.host, fault.cause, fault.time, fault.fingerprint};
    }
    record.faults.push_back(std::move(fault));
  }
  for (const std::string& host : workload.hosts) record.hosts.push_back(base::short_host(host));
  base::sort_unique(record.hosts, base::natural_less);
  // A stall, a crash or a faulting kernel on one rank can come from its node as well as from the job. Every
  // other cause says which of the two is to blame.
  const bool may_be_the_node =
      verdict.domain == "ambiguous" || verdict.hardware_implicated != false ||
      base::has(std::array{"rank_stalled", "crash", "cuda_fault"}, verdict.sub_domain);
  // A job can print anything, so a node's fault that has no proof does not make the node a suspect.
  const bool is_unproven = (verdict.hardware_implicated == true || is_from_kernel_log(verdict.root_cause)) &&
                           !proves(verdict.root_cause.proof);
  if (may_be_the_node && !is_unproven && record.faults.empty())
    record.suspect = base::short_host(verdict.root_cause.place.host);
  return record;
}

bool is_same_failure(const Fault& a, const Fault& b) {
  constexpr std::chrono::minutes together(5);
  return a.cause == b.cause && (a.fingerprint == b.fingerprint ||
                                (a.time && b.time && std::chrono::abs(*a.time - *b.time) <= together));
}

}  // namespace gpuforensics::fleet
