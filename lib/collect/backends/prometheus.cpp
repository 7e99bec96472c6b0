#include "collect/backends/prometheus.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "collect/artifact_names.hpp"
#include "collect/backends/backends.hpp"
#include "collect/window.hpp"

namespace gpuforensics::collect {

/// A range selector returns the samples as scraped, where query_range would paper over gaps. Version 3
/// leaves out a range's first instant, so slices overlap by a second.
Parameters raw_samples(const std::string& selector, Window slice) {
  return {{"query",
           fmt::format("{}[{}s]", selector, epoch_seconds(slice.until) - epoch_seconds(slice.since) + 1)},
          {"time", std::to_string(epoch_seconds(slice.until))}};
}

bool holds_series(Response& response) {
  const std::string_view head = std::string_view(response.body).substr(0, 64 * base::kib);
  if (head.size() < response.body.size() && base::contains(head, "\"metric\"")) return true;
  const base::Json reply = base::try_parse_json(response.body).value_or(base::Json());
  if (response.problem.empty() && base::json_text(reply, "status") != "success") {
    response.problem = "the reply is not one of Prometheus's API";
  }
  return !base::json_items(reply, "data.result").empty();
}

namespace {

class PrometheusReader {
 public:
  explicit PrometheusReader(const Context& context)
      : context_(context),
        client_(context.config.prometheus, "--prometheus", context.config, context.cancelled) {}

  /// False if there is no point in asking this server more.
  bool read(const std::string& name, const std::vector<std::string>& selectors, Window window) {
    bundle::Record whole = workload_record("prometheus/" + safe_name(name), "prometheus");
    std::uint64_t bytes = 0;
    int stored = 0;
    std::string warning;
    for (const Window& slice : slices_by_worth(window)) {
      for (const std::string& selector : selectors) {
        if (bytes >= context_.config.prometheus.max_bytes) {
          context_.evidence.add_gap(capped_gap(whole, context_.config.prometheus));
          return true;
        }
        context_.progress(fmt::format("Reading {} from Prometheus: {}", name, base::format_size(bytes)));
        const Parameters parameters = raw_samples(selector, slice);
        bundle::Record record = whole;
        record.command = client_.describe(prometheus_path, parameters);
        if (whole.command.empty()) whole.command = record.command;
        Response response = client_.get(prometheus_path, parameters);
        const bool has_series = holds_series(response);
        if (!response.problem.empty()) {
          record = request_gap(record, response);
          context_.evidence.add_gap(record);
          return record.status != Status::unreachable;
        }
        if (warning.empty()) warning = warning_in(response);
        if (!has_series) continue;
        record.name += fmt::format("-{}.json", ++stored);
        record.duration = response.duration;
        bytes += response.body.size();
        context_.evidence.store(std::move(record), response.body);
      }
    }
    if (!warning.empty()) {
      context_.evidence.add_gap(partial_gap(whole, warning));
    } else if (stored == 0) {
      context_.evidence.add_gap(empty_gap(whole));
    }
    return true;
  }

 private:
  const Context& context_;
  HttpClient client_;
};

}  // namespace

void capture_prometheus(const Workload& workload, const Context& context) {
  PrometheusReader reader(context);
  for (const auto& [name, selectors] : expand_queries(context.config.prometheus, workload)) {
    if (!reader.read(name, selectors, workload.window())) break;
  }
}

std::vector<std::string> prometheus_requests(const Workload& workload, const Context& context) {
  const HttpClient client(context.config.prometheus, "--prometheus", context.config);
  std::vector<std::string> requests;
  for (const auto& entry : expand_queries(context.config.prometheus, workload)) {
    for (const std::string& selector : entry.second) {
      requests.push_back(client.describe(prometheus_path,
                                         raw_samples(selector, slices_by_worth(workload.window()).front())));
    }
  }
  return requests;
}

}  // namespace gpuforensics::collect
