#include "collect/backends/backends.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"
#include "base/web/prometheus_text.hpp"
#include "collect/command_text.hpp"

namespace gpuforensics::collect {
namespace {

/// Regular expressions that between them match all of `names`, each short enough for a URL.
std::vector<std::string> name_patterns(const std::vector<std::string>& names, std::string_view suffix) {
  constexpr std::size_t names_each = 32;
  std::vector<std::string> patterns;
  for (std::size_t first = 0; first < names.size(); first += names_each) {
    std::string pattern;
    for (std::size_t i = first; i < std::min(names.size(), first + names_each); ++i) {
      pattern += i == first ? '(' : '|';
      for (const char c : names[i]) {
        if (base::contains("\\.+*?()|[]{}^$", std::string_view(&c, 1))) pattern += '\\';
        pattern += c;
      }
    }
    patterns.push_back(base::label_escaped(fmt::format("{}){}", pattern, suffix)));
  }
  return patterns;
}

using Fillings = std::map<std::string, std::vector<std::string>>;

/// In one pass, so that a value is never taken for a placeholder.
std::vector<std::string> fill_query(std::string_view query, const Fillings& fillings) {
  std::vector<std::string> filled{""};
  while (!query.empty()) {
    const auto filling = std::find_if(fillings.begin(), fillings.end(),
                                      [&](const auto& entry) { return query.starts_with(entry.first); });
    if (filling == fillings.end()) {
      for (std::string& text : filled) text += query.front();
      query.remove_prefix(1);
      continue;
    }
    std::vector<std::string> longer;
    for (const std::string& text : filled) {
      for (const std::string& value : filling->second) longer.push_back(text + value);
    }
    filled = std::move(longer);
    query.remove_prefix(filling->first.size());
  }
  return filled;
}

std::vector<std::string> if_known(const std::string& text) {
  return text.empty() ? std::vector<std::string>() : std::vector{base::label_escaped(text)};
}

std::vector<std::string> host_patterns(std::vector<std::string> hosts) {
  for (std::string& host : hosts) host = base::short_host(host);
  return name_patterns(hosts, "([.:].*)?");  // with any domain or port
}

/// No pod matches two of them, since its lines would then be read twice.
std::vector<std::string> pod_patterns(const Workload& workload) {
  if (workload.pod_pattern.empty()) return name_patterns(workload.pods, "");
  const base::Regex pattern(workload.pod_pattern);
  std::vector<std::string> others = workload.pods;
  std::erase_if(others, [&](const std::string& pod) { return pattern.matches(pod); });
  std::vector<std::string> patterns = name_patterns(others, "");
  patterns.push_back(base::label_escaped("(" + workload.pod_pattern + ")"));
  return patterns;
}

std::map<std::string, std::vector<std::string>> fill_queries(const Backend& backend, Fillings fillings) {
  fillings["{host_label}"] = if_known(backend.host_label);
  for (const char* unknown : {"{pods}", "{job}", "{namespace}"}) fillings.try_emplace(unknown);
  std::map<std::string, std::vector<std::string>> queries;
  for (const auto& [name, alternatives] : backend.queries) {
    for (const std::string& query : alternatives) {
      for (std::string& filled : fill_query(query, fillings)) queries[name].push_back(std::move(filled));
    }
  }
  return queries;
}

}  // namespace

std::map<std::string, std::vector<std::string>> expand_queries(const Backend& backend,
                                                               const Workload& workload) {
  return fill_queries(backend, {{"{hosts}", host_patterns(workload.hosts)},
                                {"{pods}", pod_patterns(workload)},
                                {"{job}", if_known(workload.id)},
                                {"{namespace}", if_known(workload.kube_namespace)}});
}

std::vector<std::string> queries_of_hosts(const Backend& backend, const std::vector<std::string>& hosts) {
  std::vector<std::string> all;
  for (auto& entry :
       fill_queries(backend, {{"{hosts}", hosts.empty() ? if_known(".+") : host_patterns(hosts)}}))
    base::append(all, std::move(entry.second));
  return all;
}

std::vector<Window> slices_by_worth(Window window) {
  constexpr std::chrono::hours length(1);
  std::vector<Window> slices;
  const base::Time since = std::chrono::floor<std::chrono::seconds>(window.since);
  for (base::Time until = std::chrono::ceil<std::chrono::seconds>(window.until); until > since;
       until -= length) {
    slices.push_back({std::max(since, until - length), until});
  }
  // The earliest slice may be short, so the start-up lines may be in the one after it.
  if (slices.size() > 3) std::rotate(slices.begin() + 1, slices.end() - 2, slices.end());
  return slices;
}

std::string warning_in(const Response& response) {
  // A reply can be too large to parse twice. Inside a JSON string these quotes would be escaped.
  static const base::Regex warning(R"re("warnings"\s*:\s*\[\s*("(?:[^"\\]|\\.)*"))re");
  static const base::Regex partial(R"("isPartial"\s*:\s*true)");
  if (const auto found = warning.find(response.body)) {
    const std::string said = base::json_text(base::try_parse_json(found->at(1)).value_or(base::Json()));
    return "the server warned that its reply may be partial: " + complaint(said, "it gave no reason");
  }
  return partial.occurs_in(response.body) ? "the server marked its reply as partial" : "";
}

bundle::Record partial_gap(bundle::Record record, const std::string& warning) {
  return as_gap(std::move(record), Status::unreadable, warning,
                "Collect again once all of the server's stores answer.");
}

bundle::Record request_gap(bundle::Record record, const Response& response) {
  const bool is_refused = response.status == 401 || response.status == 403;
  record.duration = response.duration;
  return as_gap(std::move(record), response.status == 0 || is_refused ? Status::unreachable : Status::failed,
                response.problem,
                is_refused ? "Check the backend's tenant, and its token_file or token_variable."
                           : "Check the backend's url, ca_file and queries.");
}

bundle::Record capped_gap(bundle::Record record, const Backend& backend) {
  return as_gap(std::move(record), Status::unreadable,
                fmt::format("reading stopped after {}, so some of the window is missing",
                            base::format_size(backend.max_bytes)),
                "Raise the backend's max_bytes, or narrow the window with --since.");
}

bundle::Record empty_gap(bundle::Record record) {
  return as_gap(std::move(record), Status::unreadable, "the query found nothing in the window",
                "Check the backend's host_label and queries, and how long it keeps data.");
}

}  // namespace gpuforensics::collect
