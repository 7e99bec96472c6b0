#include "attribute/advice/steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>

#include "attribute/advice/job_words.hpp"
#include "attribute/advice/name_input.hpp"
#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "extract/platforms.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::attribute {
namespace {

using Hosts = std::vector<std::string>;

/// Snippets may use snippets. This ends a circle of them.
constexpr int deepest_snippet = 6;
/// A collective waits up to 30 minutes before it times out, and a node logs on while it recovers.
constexpr std::chrono::hours window_margin(1);
/// The furthest that a clock which states no zone can be from UTC.
constexpr std::chrono::hours largest_zone_offset(14);
/// With no job to date it, the trouble may have begun well before the line that shows it.
constexpr std::chrono::hours lead_without_job(24);

template <typename ByName>
auto version_for(std::string_view platform, std::string_view name, const ByName& known) {
  return base::lookup(known, fmt::format("{}.{}", platform, name));
}

bool is_plain_value(std::string_view text) {
  return text.empty() || (text.front() != '-' && base::shell_quote(text) == text);
}

/// For a value that never passes through ssh, so that one level of quotes protects it.
std::string quoted_value(std::string_view text) {
  const bool is_usable =
      !text.empty() && text.front() != '-' && base::printable(text) == text && !base::contains(text, "{");
  return is_usable ? base::shell_quote(text) : "";
}

/// A bound of the time that a follow-up collection must cover, on a whole minute.
std::string window_bound(bool is_start, const Finding& finding, const Verdict& verdict) {
  const Workload& job = verdict.workload;
  const base::Duration margin = window_margin + largest_zone_offset * int{!job.words.has("zone_known")};
  std::vector<base::Time> times;
  for (const auto& time : {job.start, job.end, finding.time.utc(), verdict.root_cause.time.utc()}) {
    if (time) times.push_back(*time);
  }
  const bool may_go_on = job.attempt == 0 || verdict.terminal_state == TerminalState::running ||
                         verdict.terminal_state == TerminalState::hung ||
                         verdict.terminal_state == TerminalState::unknown;
  if (times.empty() || (!is_start && may_go_on)) return {};
  const auto [first, last] = std::minmax_element(times.begin(), times.end());
  const base::Time bound =
      is_start ? *first - (job.attempt == 0 ? base::Duration(lead_without_job) : margin) : *last + margin;
  return base::format_time(std::chrono::floor<std::chrono::minutes>(bound));
}

/// Fills the templates of one step.
class StepWriter {
 public:
  enum class Form { sentence, command, command_with_input };

  /// `suspects` is empty to take them from the finding.
  StepWriter(Form form, const Finding& finding, const Ruleset& ruleset, const Verdict& verdict,
             const Hosts& suspects)
      : form_(form),
        finding_(finding),
        ruleset_(ruleset),
        verdict_(verdict),
        job_(verdict.workload),
        suspects_(suspects) {}

  /// Empty if a field outside brackets is unknown. `is_schedulers` says that the text is the scheduler's own
  /// command, which names nodes in the scheduler's way.
  std::optional<std::string> fill(std::string_view text, bool is_schedulers = false, int depth = 0) const {
    bool complete = true;
    std::string filled = incident::fill_template(
        text, [&](std::string_view name) { return value(name, is_schedulers, depth); }, &complete);
    return complete ? std::optional(std::move(filled)) : std::nullopt;
  }

  std::string value(std::string_view name, bool is_schedulers = false, int depth = 0) const {
    if (auto text = snippet(name, depth)) return std::move(*text);
    if (const auto hosts = hosts_named(name)) return host_words(*hosts, is_schedulers);
    if (name == "input") return form_ == Form::command_with_input ? std::string(input_mark) : "";
    if (name == "script_in_input") {
      const std::string file = quoted_value(job_.words.get(name));
      return form_ != Form::command_with_input || file.empty()
                 ? ""
                 : fmt::format("{}/{}", input_folder_mark, file);
    }
    std::string text = field(name);
    if (form_ == Form::sentence || name == "submit_words") return text;
    if (base::has(std::array{"scheduler_job", "script", "work_dir", "first_line"}, name))
      return quoted_value(text);
    return is_plain_value(text) ? text : "";
  }

 private:
  /// Empty if no platform has a snippet of that name for this job.
  std::optional<std::string> snippet(std::string_view name, int depth) const {
    const std::vector<std::string>* wordings = version_for(job_.scheduler, name, ruleset_.snippets);
    const bool is_schedulers = wordings != nullptr;
    if (wordings == nullptr) wordings = version_for(job_.gpu_vendor, name, ruleset_.snippets);
    if (wordings == nullptr) wordings = base::lookup(ruleset_.snippets, name);
    if (wordings == nullptr || depth == deepest_snippet) return std::nullopt;
    for (const std::string& wording : *wordings) {
      if (auto text = fill(wording, is_schedulers, depth + 1)) return text;
    }
    return "";
  }

  std::optional<Hosts> hosts_named(std::string_view name) const {
    Hosts own = finding_.place.host.empty() ? Hosts() : Hosts{finding_.place.host};
    if (name == "host") return own;
    if (name == "exclude") return verdict_.exclude_hosts;
    if (name == "job_hosts") return job_.hosts;
    if (name == "suspect_hosts") return !suspects_.empty() ? suspects_ : own.empty() ? job_.hosts : own;
    return std::nullopt;
  }

  bool may_be_pod(const std::string& host) const {
    return std::binary_search(job_.pod_hosts.begin(), job_.pod_hosts.end(), host);
  }

  std::string host_words(Hosts hosts, bool is_schedulers) const {
    if (form_ == Form::sentence) return hosts.size() == 1 ? hosts.front() : base::format_hostlist(hosts);
    const auto is_usable = [this](const std::string& host) {
      return is_plain_value(host) && !may_be_pod(host);
    };
    if (hosts.empty() || !std::all_of(hosts.begin(), hosts.end(), is_usable)) return {};
    const auto* scheduler = base::lookup(ruleset_.catalogue.platforms().schedulers(), job_.scheduler);
    if (!is_schedulers || scheduler == nullptr || scheduler->takes_hostlists)
      return base::shell_quote(base::format_hostlist(hosts));
    for (std::string& host : hosts) {
      const auto exact = std::find_if(job_.node_names.begin(), job_.node_names.end(),
                                      [&](const std::string& name) { return name.starts_with(host + "."); });
      if (exact != job_.node_names.end()) host = *exact;
    }
    return std::all_of(hosts.begin(), hosts.end(), is_plain_value) ? base::join(hosts, " ") : "";
  }

  std::string field(std::string_view name) const {
    const extract::Place& place = finding_.place;
    // An index changes inside a cgroup, so a command never names a GPU by one.
    if (name == "gpu_id")
      return !place.gpu_uuid.empty() ? place.gpu_uuid : place.pci ? place.pci->text() : "";
    if (name == "port_id") return mellanox_port(finding_);
    if (name == "serial") return finding_.gpu_serial;
    if (name == "job") return job_.id;
    if (name == "pod") return may_be_pod(place.host) ? place.host : "";
    if (name == "attempt") return job_.attempts > 1 ? std::to_string(job_.attempt) : "";
    if (name == "last_attempt") return std::to_string(job_.attempts);
    if (name == "this_node") return job_.attempt == 0 && job_.hosts.empty() ? "local" : "";
    if (name == "since" || name == "until") return window_bound(name == "since", finding_, verdict_);
    if (name == "sub_domain") return verdict_.sub_domain.empty() ? verdict_.domain : verdict_.sub_domain;
    if (name == "first_line" && !finding_.evidence.empty())
      return fmt::format("{}:{}", finding_.evidence.front().file, finding_.evidence.front().line);
    // A line's captures must not pass for what only a scheduler's record can say.
    if (base::has(job_word_names, name)) return std::string(job_.words.get(name));
    return incident::place_field(place, name).value_or(std::string(finding_.details.get(name)));
  }

  Form form_;
  const Finding& finding_;
  const Ruleset& ruleset_;
  const Verdict& verdict_;
  const Workload& job_;
  const Hosts& suspects_;
};

Action write_step(const ActionTemplate& step, const Finding& finding, const Ruleset& ruleset,
                  const Verdict& verdict, const Hosts& suspects) {
  using Form = StepWriter::Form;
  const std::string* own = base::lookup(step.scheduler_commands, verdict.workload.scheduler);
  const std::string& text = own != nullptr ? *own : step.command;
  const auto command = [&](Form form) -> std::string {
    if (text == "-") return {};
    return StepWriter(form, finding, ruleset, verdict, suspects).fill(text, own != nullptr).value_or("");
  };
  const StepWriter sentence(Form::sentence, finding, ruleset, verdict, suspects);
  Action action{.kind = step.kind,
                .summary = incident::fill_template(
                    step.summary, [&](std::string_view name) { return sentence.value(name); }),
                .command = command(Form::command),
                .command_with_input = command(Form::command_with_input)};
  if (action.command_with_input == action.command) action.command_with_input.clear();
  return action;
}

}  // namespace

std::string mellanox_port(const Finding& finding) {
  const extract::Place& place = finding.place;
  if (place.nic.starts_with("mlx")) return place.nic;
  const bool is_mellanox =
      std::any_of(finding.evidence.begin(), finding.evidence.end(),
                  [](const extract::Citation& line) { return base::contains(line.text, "mlx"); });
  return is_mellanox && place.pci ? place.pci->text() : "";
}

const std::vector<ActionTemplate>* find_remedy(std::string_view name, std::string_view scheduler,
                                               std::string_view vendor, const Ruleset& ruleset) {
  for (const auto* steps :
       {version_for(scheduler, name, ruleset.remedies), version_for(vendor, name, ruleset.remedies),
        base::lookup(ruleset.remedies, name)}) {
    if (steps != nullptr) return steps;
  }
  if (!vendor.empty()) return nullptr;
  std::vector<const std::vector<ActionTemplate>*> versions;
  for (const auto& other : ruleset.catalogue.platforms().gpu_vendors()) {
    if (const auto* steps = version_for(other.first, name, ruleset.remedies)) versions.push_back(steps);
  }
  return versions.size() == 1 ? versions.front() : nullptr;
}

bool step_applies(const ActionTemplate& step, const Finding& finding, const Ruleset& ruleset,
                  const Verdict& verdict) {
  const Hosts none;
  return !step.summary.empty() &&
         (step.needs.empty() ||
          !StepWriter(StepWriter::Form::sentence, finding, ruleset, verdict, none).value(step.needs).empty());
}

Action make_action(const ActionTemplate& step, const Finding& finding, const Ruleset& ruleset,
                   const Verdict& verdict) {
  return write_step(step, finding, ruleset, verdict, {});
}

std::vector<Action> remedy_actions(std::string_view name, const Ruleset& ruleset, const Verdict& verdict) {
  std::vector<Action> actions;
  const auto* steps = find_remedy(name, verdict.workload.scheduler, verdict.workload.gpu_vendor, ruleset);
  if (steps == nullptr) return actions;
  for (const ActionTemplate& step : *steps) {
    if (step_applies(step, verdict.root_cause, ruleset, verdict))
      actions.push_back(make_action(step, verdict.root_cause, ruleset, verdict));
  }
  return actions;
}

Action snippet_commands(std::string_view name, const Hosts& hosts, const Ruleset& ruleset,
                        const Verdict& verdict) {
  return write_step({.command = fmt::format("{{{}}}", name)}, {}, ruleset, verdict, hosts);
}

}  // namespace gpuforensics::attribute
