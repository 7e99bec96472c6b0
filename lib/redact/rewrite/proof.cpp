#include "redact/rewrite/proof.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "attribute/analysis.hpp"
#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "redact/rewrite/content.hpp"

namespace gpuforensics::redact {
namespace {

struct LeakCheck {
  const LeakSearch& search;
  const Aliases& aliases;

  void require_clean(const TextWindow& window, const std::string& place) const {
    const std::optional<LeakSearch::Leak> leak = search.find(window.text, window.begin, window.end);
    if (!leak) return;
    const Alias* alias = aliases.find(leak->what, leak->value);
    throw base::Error(
        place,
        fmt::format("the {} that {} is still in the sanitized copy, so nothing was written",
                    name_of(leak->what),
                    alias != nullptr ? "became " + alias->alias : "was found in the input"),
        "See what it is with --dry-run --json, and leave that file out. Please report this as a bug.");
  }
};

void require_clean_metadata(const LeakCheck& check, const bundle::InputReport& report) {
  std::string text;
  for (const bundle::Record& record : report.records) {
    text += base::join({record.name, record.original_name, record.host, record.command, ""}, "\n");
  }
  for (const bundle::BundleInfo& info : report.bundles) {
    text += info.overrides.job + "\n" + info.overrides.nodes + "\n";
    for (const auto& [host, offset] : info.overrides.clock_offsets) text += host + "\n";
  }
  check.require_clean(TextWindow{text}, "the bundle's records");
}

template <typename Number>
std::string text_of_number(const std::optional<Number>& number) {
  return number ? std::to_string(*number) : "";
}

/// What must agree, by the words that a difference is reported in.
std::vector<std::pair<std::string_view, std::string>> essentials(const attribute::Verdict& verdict) {
  const extract::Place& place = verdict.root_cause.place;
  return {{"the domain", verdict.domain},
          {"the kind of cause", verdict.sub_domain},
          {"how the job ended", std::string(attribute::name_of(verdict.terminal_state))},
          {"the confidence", std::string(attribute::name_of(verdict.confidence))},
          {"whether to retry", std::string(attribute::name_of(verdict.retry))},
          {"the number of hosts", std::to_string(verdict.workload.hosts.size())},
          {"the number of ranks", text_of_number(verdict.workload.ranks)},
          {"the host", place.host},
          {"the rank", place.rank ? std::to_string(base::number(*place.rank)) : ""},
          {"the GPU", text_of_number(place.gpu)},
          {"the PCI address", place.pci ? place.pci->text() : ""},
          {"the adapter", place.nic},
          {"the hosts to exclude", base::format_hostlist(verdict.exclude_hosts)}};
}

}  // namespace

std::optional<attribute::Verdict> prove_clean(const std::string& path, const RedactionRequest& request,
                                              const LeakSearch& leaks, const Aliases& aliases,
                                              base::ThreadPool& pool) {
  const LeakCheck check{leaks, aliases};
  attribute::Analyser analyser(request.ruleset, request.input.limits, pool);
  const bundle::Consumer analyse = analyser.consumer();
  const bundle::Input input{.paths = {path},
                            .limits = request.input.limits,
                            .on_progress = request.input_for("Checking, pass 3 of 3").on_progress,
                            .is_own_output = true};
  bundle::InputReport report =
      bundle::read_input(input, pool, [&](const bundle::Artifact& artifact, bundle::ByteSource& source) {
        check.require_clean(TextWindow{artifact.name}, "a file's name");
        WindowRunner runner(pool, {.overlap = 4 * base::kib}, [&](const TextWindow& window) {
          check.require_clean(window, artifact.name);
          return nullptr;
        });
        TeeSource tee(source, [&](std::string_view bytes) { runner.push(bytes); });
        analyse(artifact, tee);
        tee.drain();
        runner.finish();
      });
  require_clean_metadata(check, report);
  try {
    return analyser.finish(std::move(report), {}).verdict;
  } catch (const base::Error&) {
    return std::nullopt;
  }
}

std::vector<std::string> verdict_differences(const attribute::Verdict& original,
                                             const attribute::Verdict& sanitized, const Rewriter& rewriter,
                                             const std::map<std::string, std::string>& names) {
  RewriteCounts ignored;
  attribute::Verdict expected = original;
  expected.root_cause.place.host = rewriter.rewrite_hosts(original.root_cause.place.host, ignored);
  for (std::string& host : expected.exclude_hosts) host = rewriter.rewrite_hosts(host, ignored);

  std::vector<std::string> differences;
  const auto before = essentials(expected);
  const auto after = essentials(sanitized);
  const auto shown = [](const std::string& value) { return value.empty() ? "unknown" : value; };
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i].second == after[i].second) continue;
    differences.push_back(fmt::format("{} was {} and is now {}", before[i].first, shown(before[i].second),
                                      shown(after[i].second)));
  }
  if (!differences.empty() || original.root_cause.evidence.empty()) return differences;

  // Aliases can reorder files, and with them which of several equal lines is cited, so one in common is
  // enough.
  const auto is_still_cited = [&](const extract::Citation& was) {
    const std::string* name = base::lookup(names, was.file);
    const auto& cited = sanitized.root_cause.evidence;
    return name == nullptr || original.root_cause.omitted > 0 ||
           std::any_of(cited.begin(), cited.end(), [&](const extract::Citation& now) {
             return now.file == *name && now.line == was.line;
           });
  };
  if (std::none_of(original.root_cause.evidence.begin(), original.root_cause.evidence.end(),
                   is_still_cited)) {
    differences.emplace_back("it rests on other lines");
  }
  return differences;
}

}  // namespace gpuforensics::redact
