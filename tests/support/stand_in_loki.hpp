#pragma once

#include <fmt/core.h>
#include <httplib.h>
#include <re2/re2.h>

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"

namespace gpuforensics::test {

/// Answers query_range as Loki 3's source does: a tenant, a cap on entries and on a message's size, no
/// cursor, and structured metadata among the labels unless the request asks for it apart. Of LogQL it knows a
/// selector followed by label filters, each with = or =~.
class StandInLoki {
 public:
  using Labels = std::map<std::string, std::string>;
  struct Entry {
    std::int64_t time;
    std::string line;
    Labels labels{{"host", "n1.example.com"}};
    Labels metadata{};
  };
  std::vector<Entry> entries;  // in order of time
  std::size_t cap = 10;
  std::size_t largest_message = SIZE_MAX;
  std::pair<int, std::string> too_large{500,
                                        "rpc error: code = ResourceExhausted desc = grpc: received message "
                                        "larger than max (5242880 vs. 4194304)"};
  std::atomic<int> failures_first = 0;
  std::atomic<int> requests = 0;

  explicit StandInLoki(httplib::Server& server) {
    server.Get("/loki/api/v1/query_range",
               [this](const httplib::Request& request, httplib::Response& response) {
                 ++requests;
                 std::tie(response.status, response.body) = answer(request);
               });
  }

 private:
  static bool matches(const std::string& matchers, Labels labels) {
    re2::StringPiece rest(matchers);
    std::string name;
    std::string is_regex;
    std::string quoted;
    while (RE2::FindAndConsume(&rest, R"re((\w+)=(~?)("(?:[^"\\]|\\.)*"))re", &name, &is_regex, &quoted)) {
      const std::string wanted = base::json_text(base::parse_json(quoted, "the query"));
      if (is_regex.empty() ? labels[name] != wanted : !RE2::FullMatch(labels[name], wanted)) return false;
    }
    return true;
  }

  base::Json streams_for(const httplib::Request& request, std::size_t limit) const {
    const auto number = [&](const char* name) {
      return base::parse_int(request.get_param_value(name)).value_or(0);
    };
    const bool categorize = request.get_header_value("X-Loki-Response-Encoding-Flags") == "categorize-labels";
    const std::string query = request.get_param_value("query");
    std::map<Labels, base::Json> streams;
    std::size_t count = 0;
    for (const Entry& entry : entries) {
      Labels all = entry.labels;
      all.insert(entry.metadata.begin(), entry.metadata.end());
      const std::size_t selector_end = query.find("\"}") + 1;
      if (!matches(query.substr(0, selector_end), entry.labels) || !matches(query.substr(selector_end), all))
        continue;
      if (entry.time < number("start") || entry.time >= number("end") || ++count > limit) continue;
      base::Json value = base::Json::array({std::to_string(entry.time), entry.line});
      if (categorize) value.push_back(base::Json::object());
      if (categorize && !entry.metadata.empty()) value.back()["structuredMetadata"] = entry.metadata;
      streams[categorize ? entry.labels : all].push_back(value);
    }
    base::Json result = base::Json::array();
    for (const auto& [labels, values] : streams) result.push_back({{"stream", labels}, {"values", values}});
    return result;
  }

  std::pair<int, std::string> answer(const httplib::Request& request) {
    if (failures_first-- > 0) return {503, "starting"};
    const std::string authorization = request.get_header_value("Authorization");
    if (authorization != "Bearer s3cr3t") return {401, "bad credentials: " + authorization};
    if (request.get_header_value("X-Scope-OrgID") != "lab") return {401, "no org id"};
    const auto limit =
        static_cast<std::size_t>(base::parse_int(request.get_param_value("limit")).value_or(0));
    if (limit > cap) {
      return {400, fmt::format(
                       "max entries limit per query exceeded, limit > max_entries_limit_per_query ({} > {})",
                       limit, cap)};
    }
    if (request.get_param_value("direction") != "forward") return {400, "backward is not modelled"};
    const std::string body = base::dump_json_line(
        {{"status", "success"},
         {"data", {{"resultType", "streams"}, {"result", streams_for(request, limit)}}}});
    return body.size() > largest_message ? too_large : std::pair(200, body);
  }
};

}  // namespace gpuforensics::test
