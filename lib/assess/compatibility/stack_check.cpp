#include "assess/compatibility/stack_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "assess/catalogue_entries.hpp"
#include "assess/compatibility/version_order.hpp"
#include "base/hostlist.hpp"

namespace gpuforensics::assess {
namespace {

ConstraintJudgement judge_by(const ConstraintEntry& constraint, const JudgedNode& node) {
  static const std::map<std::string, ConstraintJudgement (*)(const JudgedNode&)> judges{
      {"fabric_manager", judge_fabric_manager},
      {"gpu_driver", judge_gpu_driver},
      {"cuda_runtime", judge_cuda_runtime},
      {"torch_build", judge_torch_build}};
  return judges.at(constraint.id)(node);
}

ConstraintResult apply_constraint(const StackData& data, const ConstraintEntry& constraint,
                                  const std::vector<InstalledStack>& stacks) {
  ConstraintResult result{constraint.id, constraint.title};
  std::map<std::pair<std::string, bool>, std::size_t> places;  // by summary, and whether it explains an error
  for (const InstalledStack& stack : stacks) {
    const auto error =
        std::find_if(stack.errors.begin(), stack.errors.end(), [&](const extract::Citation& line) {
          return constraint.explains.holds([&](std::string_view) { return line.text; });
        });
    ConstraintJudgement judgement = judge_by(constraint, {data, stack, error != stack.errors.end()});
    if (judgement.status == Health::not_applicable) continue;
    const bool explains = judgement.status == Health::fail && error != stack.errors.end();
    const auto [place, is_new] = places.try_emplace({judgement.summary, explains}, result.findings.size());
    const extract::Citation source = judgement.source;
    if (is_new) {
      if (judgement.status != Health::unknown) base::append(judgement.references, constraint.references);
      result.findings.push_back({std::move(judgement), {}, explains ? *error : extract::Citation{}});
    }
    result.findings[place->second].nodes.emplace_back(stack.host, source);
  }
  std::stable_sort(result.findings.begin(), result.findings.end(),
                   [](const auto& a, const auto& b) { return a.judgement.status > b.judgement.status; });
  if (!result.findings.empty()) result.status = result.findings.front().judgement.status;
  if (result.status > Health::unknown) result.advice = constraint.advice;
  return result;
}

}  // namespace

ConstraintJudgement breach(const JudgedNode& node, bool has_worked, ConstraintJudgement found) {
  const bool is_refuted = has_worked && !node.error_fits;
  found.status = is_refuted ? Health::warn : Health::fail;
  if (is_refuted) found.summary += "; yet the job ran, so the evidence may not show all that it used";
  return found;
}

std::optional<ConstraintJudgement> newer_than_data(const StackData& data, const std::string& component,
                                                   std::string_view title, const CitedValue& version) {
  const VersionEntry* newest = entry_called(data.newest, component);
  const auto numbers = static_cast<int>(base::split(newest->version, '.').size());
  if (!is_older(newest->version, leading_numbers(version.text, numbers))) return std::nullopt;
  return ConstraintJudgement{Health::unknown,
                             fmt::format("{} {} is newer than the data, which was read on {} and ends at {}",
                                         title, version.text, days_read(newest->references), newest->version),
                             version.source, newest->references, true};
}

StackCheck check_stacks(const StackData& data, const std::vector<InstalledStack>& stacks) {
  StackCheck check;
  for (const InstalledStack& stack : stacks) {
    if (!stack.host.empty()) check.hosts.push_back(stack.host);
  }
  References used;
  for (const ConstraintEntry& constraint : data.constraints) {
    const ConstraintResult& result =
        check.constraints.emplace_back(apply_constraint(data, constraint, stacks));
    check.status = std::max(check.status, result.status);
    base::append(used, constraint.references);
    for (const StackFinding& finding : result.findings) base::append(used, finding.judgement.references);
  }
  check.days_read = days_read(used);
  return check;
}

std::vector<std::string> StackFinding::hosts() const {
  std::vector<std::string> named;
  for (const auto& node : nodes) {
    if (!node.first.empty()) named.push_back(node.first);
  }
  return named;
}

std::string describe(const StackFinding& finding) {
  const std::vector<std::string> hosts = finding.hosts();
  std::string text = hosts.empty() ? "" : base::format_hostlist(hosts) + ": ";
  text += finding.judgement.summary;
  const extract::Citation& error = finding.explained_error;
  if (!error.file.empty())
    text += fmt::format(". This explains the job's error at {}:{}", error.file, error.line);
  return text;
}

}  // namespace gpuforensics::assess
