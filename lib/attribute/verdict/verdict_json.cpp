#include "attribute/verdict/verdict_json.hpp"

#include <cmath>

#include "attribute/verdict/enum_names.hpp"
#include "base/error.hpp"
#include "base/json.hpp"

namespace gpuforensics::attribute {
namespace {

using base::Json;
using base::json_at;
using base::json_int;
using base::json_text;
using base::or_null;

constexpr const char* verdict_schema = "gpuforensics.verdict/1";

Json write(const extract::Citation& citation) {
  return {{"file", citation.file}, {"line", citation.line}, {"text", citation.text}};
}

Json write_coverage(const Coverage& coverage, bool with_every_name) {
  // A job with a file for each rank would bury the verdict in names.
  constexpr std::size_t most_names = 10;
  const auto write_group = [&](const TakenFor& group) -> Json {
    const std::size_t named = with_every_name ? group.names.size() : std::min(group.names.size(), most_names);
    return {{"text_type", name_of(group.type)},
            {"reason", group.reason},
            {"files", group.files},
            {"names",
             std::vector(group.names.begin(), group.names.begin() + static_cast<std::ptrdiff_t>(named))}};
  };
  return {{"type", coverage.type},
          {"files", coverage.files},
          {"hosts", coverage.hosts},
          {"ranks", coverage.ranks},
          {"taken_for", base::array_of(coverage.taken_for, write_group)}};
}

Json write(const Gap& gap) {
  return {{"what", gap.what},
          {"why", gap.why},
          {"remedy", or_null(gap.remedy)},
          {"command", or_null(gap.command)},
          {"hosts", gap.hosts},
          {"ranks", gap.ranks}};
}

Json write(const Action& action) {
  return {{"kind", action.kind}, {"summary", action.summary}, {"command", or_null(action.command)}};
}

Json write(const EndingGroup& group) {
  return {{"who", group.who},
          {"ending", name_of(group.ending)},
          {"ranks", group.ranks},
          {"hosts", group.hosts},
          {"time", base::time_or_null(group.time.utc())},
          {"line", group.line.file.empty() ? Json() : write(group.line)}};
}

Json write(const Firing& firing) {
  return {{"stage", firing.stage},   {"rule", firing.rule},   {"why", firing.why},
          {"change", firing.change}, {"count", firing.count}, {"first", write(firing.first)}};
}

Json write(const Finding& finding);
Json write(const AttemptGroup& group);

Json write(const Link& link) {
  return {{"follows", or_null(link.follows)},
          {"mechanism", or_null(std::string(name_of(link.mechanism)))},
          {"finding", write(link.finding)}};
}

template <typename T>
Json write(const std::vector<T>& values) {
  return base::array_of(values, [](const T& value) { return write(value); });
}

Json write(const Finding& finding) {
  const extract::Place& place = finding.place;
  Json details = Json::object();
  for (const auto& [name, value] : finding.details) details[name] = value;
  Json uncertainty;
  if (const auto span = finding.time.uncertainty(); span && finding.time.utc()) {
    uncertainty = std::ceil(base::to_seconds(*span) * 1000) / 1000;
  }
  return {{"host", or_null(place.host)},
          {"rank", or_null(place.rank)},
          {"gpu", or_null(place.gpu)},
          {"pci", place.pci ? Json(place.pci->text()) : Json()},
          {"gpu_uuid", or_null(place.gpu_uuid)},
          {"gpu_serial", or_null(finding.gpu_serial)},
          {"pid", or_null(place.pid)},
          {"nic", or_null(place.nic)},
          {"peer", or_null(place.peer)},
          {"rule", or_null(finding.rule)},
          {"reason", or_null(finding.reason)},
          {"kind", or_null(finding.kind)},
          {"artifact", or_null(finding.artifact)},
          {"domain", or_null(finding.domain)},
          {"sub_domain", or_null(finding.sub_domain)},
          {"summary", or_null(finding.summary)},
          {"decided_by", or_null(finding.decided_by)},
          {"time", base::time_or_null(finding.time.utc())},
          {"time_raw", or_null(finding.time_raw)},
          {"time_uncertainty_s", uncertainty},
          {"count", finding.count},
          {"hosts", finding.hosts},
          {"ranks", finding.ranks},
          {"proof", or_null(std::string(name_of(finding.proof)))},
          {"details", details},
          {"evidence", write(finding.evidence)},
          {"omitted", finding.omitted}};
}

Json write(const AttemptGroup& group) {
  return {{"attempts", group.attempts},
          {"terminal_state", name_of(group.state)},
          {"domain", group.domain},
          {"sub_domain", or_null(group.sub_domain)},
          {"summary", group.summary},
          {"host", or_null(group.host)},
          {"common_hosts", group.common_hosts},
          {"causes", write(group.causes)}};
}

std::uint64_t read_count(const Json& value, std::string_view path) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(json_int(value, path).value_or(0), 0));
}

std::optional<int> read_small(const Json& value, std::string_view path) {
  return base::numbered<int>(json_int(value, path));
}

template <typename Read>
auto read_list(const Json& value, std::string_view path, Read read_item) {
  std::vector<decltype(read_item(value))> items;
  for (const Json& item : base::json_items(value, path)) items.push_back(read_item(item));
  return items;
}

std::vector<std::string> read_texts(const Json& value, std::string_view path) {
  return read_list(value, path, [](const Json& item) { return json_text(item); });
}

std::vector<base::Rank> read_ranks(const Json& value) {
  return read_list(value, "ranks",
                   [](const Json& item) { return base::Rank{read_small(item, "").value_or(0)}; });
}

TerminalState read_state(const Json& value, std::string_view path) {
  return enum_named(json_text(value, path), TerminalState::node_fail).value_or(TerminalState::unknown);
}

extract::Citation read_citation(const Json& value) {
  return {json_text(value, "file"), read_count(value, "line"), json_text(value, "text")};
}

Finding read_finding(const Json& value) {
  Finding finding{.summary = json_text(value, "summary"),
                  .kind = json_text(value, "kind"),
                  .domain = json_text(value, "domain"),
                  .sub_domain = json_text(value, "sub_domain"),
                  .place = {.host = json_text(value, "host"),
                            .rank = base::numbered<base::Rank>(json_int(value, "rank")),
                            .pid = json_int(value, "pid"),
                            .gpu = read_small(value, "gpu"),
                            .pci = base::PciAddress::parse(json_text(value, "pci")),
                            .gpu_uuid = json_text(value, "gpu_uuid"),
                            .nic = json_text(value, "nic"),
                            .peer = json_text(value, "peer")},
                  .gpu_serial = json_text(value, "gpu_serial"),
                  .rule = json_text(value, "rule"),
                  .reason = json_text(value, "reason"),
                  .decided_by = json_text(value, "decided_by"),
                  .time = {.nominal = base::parse_time(json_text(value, "time"))},
                  .time_raw = json_text(value, "time_raw"),
                  .evidence = read_list(value, "evidence", read_citation),
                  .omitted = read_count(value, "omitted"),
                  .count = read_count(value, "count"),
                  .hosts = read_texts(value, "hosts"),
                  .ranks = read_ranks(value),
                  .proof = enum_named(json_text(value, "proof"), Proof::collected).value_or(Proof::none),
                  .artifact = json_text(value, "artifact")};
  if (const auto seconds = base::json_double(value, "time_uncertainty_s"); seconds && finding.time.nominal) {
    finding.time.earliest = *finding.time.nominal - base::from_seconds(*seconds);
    finding.time.latest = *finding.time.nominal + base::from_seconds(*seconds);
  }
  if (const Json& details = json_at(value, "details"); details.is_object()) {
    for (const auto& member : details.items()) finding.details.set(member.key(), json_text(member.value()));
  }
  return finding;
}

Workload read_workload(const Json& value) {
  Workload workload{.id = json_text(value, "id"),
                    .cluster = json_text(value, "cluster"),
                    .scheduler = json_text(value, "scheduler"),
                    .hosts = read_texts(value, "host_names"),
                    .ranks = read_small(value, "ranks"),
                    .start = base::parse_time(json_text(value, "start")),
                    .end = base::parse_time(json_text(value, "end")),
                    .attempt = read_small(value, "attempt").value_or(0),
                    .attempts = read_small(value, "attempts").value_or(0)};
  return workload;
}

void read_lists(const Json& document, Verdict& verdict) {
  verdict.other_causes = read_list(document, "other_causes", read_finding);
  verdict.candidates = read_list(document, "candidates", read_finding);
  verdict.symptoms = read_list(document, "symptoms", read_finding);
  verdict.interesting = read_list(document, "interesting", read_finding);
  verdict.omitted = {read_count(document, "omitted.other_causes"), read_count(document, "omitted.symptoms"),
                     read_count(document, "omitted.interesting"), read_count(document, "omitted.gaps")};
  verdict.other_attempts = read_list(document, "other_attempts", [](const Json& item) {
    return AttemptGroup{
        read_list(item, "attempts", [](const Json& n) { return read_small(n, "").value_or(0); }),
        read_state(item, "terminal_state"),
        json_text(item, "domain"),
        json_text(item, "sub_domain"),
        json_text(item, "summary"),
        json_text(item, "host"),
        read_texts(item, "common_hosts"),
        read_list(item, "causes", read_finding)};
  });
  verdict.ending = enum_named(json_text(document, "ending"), Ending::raised);
  verdict.endings = read_list(document, "endings", [](const Json& item) {
    return EndingGroup{json_text(item, "who"),
                       enum_named(json_text(item, "ending"), Ending::raised).value_or(Ending::cut_off),
                       read_ranks(item),
                       read_texts(item, "hosts"),
                       {.nominal = base::parse_time(json_text(item, "time"))},
                       read_citation(json_at(item, "line"))};
  });
  verdict.coverage = read_list(document, "coverage", [](const Json& item) {
    const auto read_group = [](const Json& group) {
      return TakenFor{
          extract::text_type_named(json_text(group, "text_type")).value_or(extract::TextType::unknown),
          json_text(group, "reason"), read_count(group, "files"), read_texts(group, "names")};
    };
    return Coverage{json_text(item, "type"), read_count(item, "files"), read_texts(item, "hosts"),
                    read_ranks(item), read_list(item, "taken_for", read_group)};
  });
  verdict.gaps = read_list(document, "gaps", [](const Json& item) {
    return Gap{json_text(item, "what"),   json_text(item, "why"), json_text(item, "command"),
               read_texts(item, "hosts"), read_ranks(item),       json_text(item, "remedy")};
  });
  verdict.actions = read_list(document, "actions", [](const Json& item) {
    return Action{json_text(item, "kind"), json_text(item, "summary"), json_text(item, "command")};
  });
}

}  // namespace

Json endings_json(const std::vector<EndingGroup>& endings) { return write(endings); }

Json to_json(const Verdict& verdict, bool with_explanation) {
  const Workload& workload = verdict.workload;
  Json document{{"schema", verdict_schema},
                {"workload",
                 {{"id", or_null(workload.id)},
                  {"hosts", workload.hosts.size()},
                  {"ranks", or_null(workload.ranks)},
                  {"start", base::time_or_null(workload.start)},
                  {"end", base::time_or_null(workload.end)},
                  {"attempt", workload.attempt > 0 ? Json(workload.attempt) : Json()},
                  {"attempts", workload.attempts},
                  {"scheduler", or_null(workload.scheduler)},
                  {"cluster", or_null(workload.cluster)},
                  {"host_names", workload.hosts}}},
                {"terminal_state", name_of(verdict.terminal_state)},
                {"final_state", name_of(verdict.final_state)},
                {"ending", verdict.ending ? Json(name_of(*verdict.ending)) : Json()},
                {"endings", endings_json(verdict.endings)},
                {"domain", verdict.domain},
                {"sub_domain", or_null(verdict.sub_domain)},
                {"hardware_implicated", or_null(verdict.hardware_implicated)},
                {"confidence", name_of(verdict.confidence)},
                {"retry", name_of(verdict.retry)},
                {"exclude_hosts", verdict.exclude_hosts},
                {"summary", verdict.summary},
                {"root_cause", write(verdict.root_cause)},
                {"other_causes", write(verdict.other_causes)},
                {"candidates", write(verdict.candidates)},
                {"symptoms", write(verdict.symptoms)},
                {"interesting", write(verdict.interesting)},
                {"other_attempts", write(verdict.other_attempts)},
                {"latest_failure_differs", verdict.latest_failure_differs},
                {"coverage", base::array_of(verdict.coverage,
                                            [&](const Coverage& coverage) {
                                              return write_coverage(coverage, with_explanation);
                                            })},
                {"gaps", write(verdict.gaps)},
                {"actions", write(verdict.actions)},
                {"omitted",
                 {{"other_causes", verdict.omitted.other_causes},
                  {"symptoms", verdict.omitted.symptoms},
                  {"interesting", verdict.omitted.interesting},
                  {"gaps", verdict.omitted.gaps}}},
                {"partial", verdict.partial},
                {"whole_hosts", verdict.whole_hosts},
                {"sanitized", verdict.sanitized},
                {"ruleset", {{"version", verdict.ruleset_version}, {"sha256", verdict.ruleset_sha256}}}};
  if (with_explanation) {
    document["chain"] = write(verdict.chain);
    document["explanation"] = write(verdict.explanation);
  }
  return document;
}

Verdict verdict_from_json(const Json& document, const std::string& place) {
  if (json_text(document, "schema") != verdict_schema || json_text(document, "domain").empty()) {
    throw base::Error(place, std::string("this is not a ") + verdict_schema + " document",
                      "Make one with 'gpuforensics attribute INPUT --json'.");
  }
  Verdict verdict{
      .workload = read_workload(json_at(document, "workload")),
      .terminal_state = read_state(document, "terminal_state"),
      .final_state = read_state(document, "final_state"),
      .domain = json_text(document, "domain"),
      .sub_domain = json_text(document, "sub_domain"),
      .confidence = enum_named(json_text(document, "confidence"), Confidence::high).value_or(Confidence::low),
      .retry = enum_named(json_text(document, "retry"), Retry::yes).value_or(Retry::unknown),
      .exclude_hosts = read_texts(document, "exclude_hosts"),
      .summary = json_text(document, "summary"),
      .root_cause = read_finding(json_at(document, "root_cause")),
      .latest_failure_differs = json_text(document, "latest_failure_differs") == "true",
      .partial = json_text(document, "partial") == "true",
      .whole_hosts = read_texts(document, "whole_hosts"),
      .sanitized = json_text(document, "sanitized") == "true",
      .ruleset_version = json_text(document, "ruleset.version"),
      .ruleset_sha256 = json_text(document, "ruleset.sha256")};
  if (const Json& implicated = json_at(document, "hardware_implicated"); implicated.is_boolean()) {
    verdict.hardware_implicated = implicated.get<bool>();
  }
  read_lists(document, verdict);
  return verdict;
}

}  // namespace gpuforensics::attribute
