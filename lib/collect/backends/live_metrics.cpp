#include "collect/backends/live_metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "collect/backends/backends.hpp"
#include "collect/backends/prometheus.hpp"
#include "extract/nvidia/dcgm_fields.hpp"
#include "telemetry/formats/store.hpp"
#include "telemetry/series/file_samples.hpp"

// A short window does not show a GPU that vanished before it, and a long one is too costly to read every few
// minutes. So the server's index is asked which GPU series it has had. Where the window lacks one of them,
// the hour in which it ended is read too, and the usual analysis finds the detachment there.
namespace gpuforensics::collect {
namespace {

using std::chrono::hours;
using telemetry::Label;

/// The metrics by which GPUs are counted, also by their names since dcgm-exporter 4.9. Every exporter has one
/// of the first two, and the last vanishes when a GPU detaches and the others freeze.
std::vector<std::string> roster_metrics() {
  return {"DCGM_FI_DEV_GPU_TEMP",          "DCGM_FI_DEV_GPU_TEMP_CELSIUS", "DCGM_FI_DEV_POWER_USAGE",
          "DCGM_FI_DEV_BOARD_POWER_WATTS", "DCGM_FI_DEV_FB_USED",          "DCGM_FI_DEV_FB_USED_BYTES"};
}

/// `selector` for only these metrics, or "" if it names another.
std::string for_metrics(const std::string& selector, const std::vector<std::string>& metrics) {
  const std::string_view text = base::trim(selector);
  if (text.starts_with('{'))
    return fmt::format("{{__name__=~\"{}\", {}", base::join(metrics, "|"), text.substr(1));
  return base::has(metrics, base::trim(text.substr(0, text.find('{')))) ? selector : "";
}

telemetry::Labels series_labels(const base::Json& object) {
  telemetry::Labels labels;
  for (const auto& label : object.items())
    labels.set(telemetry::meaning_of_label(label.key()), base::json_text(label.value()));
  return labels;
}

/// A node that has had GPU series.
struct KnownNode {
  /// What the queries may know it by: its name, its exporter's and the address that is scraped.
  std::set<std::string> names;
  std::set<std::string> instances;
  /// By metric, its GPUs that have had it. Those that the window shows are then taken out.
  std::map<std::string, std::set<telemetry::GpuId>> series;
  /// When each series that the window lacks had its last sample.
  std::vector<base::Time> ends;
  bool is_in_window = false;
};

class LiveMetricsReader {
 public:
  LiveMetricsReader(const LiveMetricsRequest& request, const Config& config)
      : request_(request),
        backend_(config.prometheus),
        client_(backend_, "--prometheus", config),
        until_(request.window.until),
        // The detectors need some samples to compare, however short the window.
        start_(std::min<base::Time>(request.window.since, until_ - hours(1))) {
    for (const std::string& node : request.nodes) named_.insert(base::short_host(node));
  }

  LiveMetrics read() {
    list_nodes();
    std::vector<std::string> names(named_.begin(), named_.end());
    for (const auto& entry : nodes_)
      names.insert(names.end(), entry.second.names.begin(), entry.second.names.end());
    for (const Window& slice : slices_by_worth({start_, until_})) read_samples(names, slice);
    note_series_in_window();
    find_ends();
    forget_retired_nodes();
    for (const auto& [hour, hour_names] : hours_around_ends())
      read_samples(hour_names, {hour, std::min<base::Time>(hour + hours(1), start_)});

    LiveMetrics metrics{store_.finish(), client_.public_url()};
    std::erase_if(metrics.dataset.recordings,
                  [&](const telemetry::Recording& one) { return !is_wanted(one.host); });
    if (std::ranges::none_of(metrics.dataset.recordings,
                             [&](const auto& one) { return one.times.back() >= start_; })) {
      throw base::Error(
          metrics.server,
          fmt::format("it has no GPU samples{} from {} to {}{}", named_.empty() ? "" : " of these nodes",
                      base::format_time(start_), base::format_time(until_),
                      problems_.empty() ? "" : ", and " + problems_.front().cause),
          "Check that it scrapes dcgm-exporter, and the host_label and queries of its configuration.");
    }
    base::append(metrics.dataset.problems, std::move(problems_));
    base::sort_unique(metrics.dataset.problems);
    return metrics;
  }

 private:
  bool is_wanted(const std::string& host) const { return named_.empty() || named_.contains(host); }

  std::vector<std::string> selectors(std::vector<std::string> names,
                                     const std::vector<std::string>& metrics = {}) const {
    base::sort_unique(names);
    std::vector<std::string> all = queries_of_hosts(backend_, names);
    if (metrics.empty()) return all;
    for (std::string& selector : all) selector = for_metrics(selector, metrics);
    std::erase(all, "");
    return all;
  }

  base::Error failure(const Response& response) const {
    const bundle::Record gap = request_gap({}, response);
    return {client_.public_url(), gap.reason, gap.remedy};
  }

  /// For a question about the time before the window. The window can be judged without the answer.
  base::Json ask_of_past(const std::string& path, const Parameters& parameters) {
    Response response = client_.get(path, parameters);
    holds_series(response);
    if (request_gap({}, response).status == Status::unreachable) throw failure(response);
    const std::string problem = response.problem.empty() ? warning_in(response) : response.problem;
    if (!problem.empty())
      problems_.push_back(
          {client_.public_url(), "GPUs that vanished before the window may be missed: " + problem});
    return base::try_parse_json(response.body).value_or(base::Json());
  }

  void list_nodes() {
    for (const std::string& selector : selectors({named_.begin(), named_.end()}, roster_metrics())) {
      const base::Json reply =
          ask_of_past("/api/v1/series", {{"match[]", selector},
                                         {"start", std::to_string(epoch_seconds(start_ - request_.lookback))},
                                         {"end", std::to_string(epoch_seconds(until_))}});
      for (const base::Json& series : base::json_items(reply, "data")) add_known_series(series);
    }
  }

  void add_known_series(const base::Json& series) {
    const telemetry::Labels labels = series_labels(series);
    const std::string host = telemetry::host_of(labels);
    if (!is_wanted(host)) return;
    KnownNode& node = nodes_[host];
    node.series[base::json_text(series, "__name__")].insert(telemetry::gpu_id_of(labels));
    node.instances.insert(labels.get(Label::instance));
    node.names.insert(host);
    for (const std::string& label : {std::string("Hostname"), std::string("hostname"), backend_.host_label})
      node.names.insert(telemetry::host_of_instance(base::json_text(series, label)));
    node.names.erase("");
  }

  void read_samples(const std::vector<std::string>& names, Window slice) {
    for (const std::string& selector : selectors(names)) {
      Response response = client_.get(prometheus_path, raw_samples(selector, slice));
      holds_series(response);
      if (!response.problem.empty()) throw failure(response);
      bundle::PrefixedSource body(response.body);
      store_.read({.name = client_.public_url()}, body);
      bytes_ += response.body.size();
      if (request_.on_progress) request_.on_progress("Read " + base::format_size(bytes_));
    }
  }

  void note_series_in_window() {
    store_.for_each_gpu_series(
        [&](const std::string& host, const telemetry::GpuId& gpu, const std::string& metric) {
          KnownNode* node = base::lookup(nodes_, host);
          if (node == nullptr) return;
          node->is_in_window = true;
          for (auto& [name, gpus] : node->series) {
            if (extract::node::dcgm_field(name).name == metric) gpus.erase(gpu);
          }
        });
  }

  void find_ends() {
    std::map<std::string, std::vector<std::string>> names_by_metric;
    for (const auto& [host, node] : nodes_) {
      for (const auto& [metric, gpus] : node.series) {
        if (!gpus.empty()) base::append(names_by_metric[metric], {node.names.begin(), node.names.end()});
      }
    }
    for (const auto& [metric, names] : names_by_metric) {
      for (const std::string& selector : selectors(names, {metric})) find_ends_of(metric, selector);
    }
  }

  void find_ends_of(const std::string& metric, const std::string& selector) {
    // Each step of the subquery sees the samples of the five minutes before it, so steps of four miss none.
    const std::string query = fmt::format("max_over_time(timestamp({})[{}s:4m])", selector,
                                          epoch_seconds(until_) - epoch_seconds(start_ - request_.lookback));
    const base::Json reply =
        ask_of_past(prometheus_path, {{"query", query}, {"time", std::to_string(epoch_seconds(until_))}});
    // A GPU has a series for each pod that used it.
    std::map<std::pair<std::string, telemetry::GpuId>, double> last;
    for (const base::Json& series : base::json_items(reply, "data.result")) {
      const telemetry::Labels labels = series_labels(base::json_at(series, "metric"));
      const auto& sample = base::json_items(series, "value");
      double& time = last[{telemetry::host_of(labels), telemetry::gpu_id_of(labels)}];
      if (!sample.empty()) time = std::max(time, base::json_double(sample.back()).value_or(0));
    }
    for (const auto& [gpu, time] : last) {
      KnownNode* node = base::lookup(nodes_, gpu.first);
      if (node != nullptr && node->series[metric].contains(gpu.second))
        node->ends.emplace_back(base::from_seconds(time));
    }
  }

  /// A node that has been silent for a day, and that Prometheus no longer tries to scrape, has left the
  /// cluster.
  void forget_retired_nodes() {
    std::vector<std::string> names;
    const auto is_long_silent = [&](const KnownNode& node) {
      return !node.is_in_window && !node.ends.empty() && std::ranges::max(node.ends) < start_ - hours(24);
    };
    for (const auto& [host, node] : nodes_) {
      if (is_long_silent(node)) names.insert(names.end(), node.names.begin(), node.names.end());
    }
    if (names.empty() || !named_.empty()) return;
    std::set<std::string> scraped;
    for (const std::string& selector : selectors(names, {"up"})) {
      const base::Json reply = ask_of_past(
          prometheus_path, {{"query", selector}, {"time", std::to_string(epoch_seconds(until_))}});
      for (const base::Json& series : base::json_items(reply, "data.result"))
        scraped.insert(base::json_text(series, "metric.instance"));
    }
    std::erase_if(nodes_, [&](const auto& entry) {
      return is_long_silent(entry.second) &&
             std::ranges::none_of(entry.second.instances,
                                  [&](const std::string& one) { return scraped.contains(one); });
    });
  }

  /// By the start of an hour before the window, the nodes to read it for.
  std::map<base::Time, std::vector<std::string>> hours_around_ends() const {
    // Enough for three samples on either side, at one every ten minutes.
    constexpr std::chrono::minutes around(30);
    // A short stretch that was left out would be taken for a gap in the monitoring.
    constexpr hours shortest_skip(3);
    std::map<base::Time, std::vector<std::string>> names_by_hour;
    for (const auto& [host, node] : nodes_) {
      std::set<base::Time> wanted{start_};
      for (const base::Time end : node.ends)
        wanted.insert({std::chrono::floor<hours>(end - around), std::chrono::floor<hours>(end + around)});
      for (auto hour = wanted.begin(); *hour < start_; ++hour) {
        base::append(names_by_hour[*hour], {node.names.begin(), node.names.end()});
        if (*std::next(hour) - *hour <= shortest_skip) wanted.insert(*hour + hours(1));
      }
    }
    return names_by_hour;
  }

  const LiveMetricsRequest& request_;
  const Backend& backend_;
  HttpClient client_;
  base::Time until_;
  base::Time start_;
  std::set<std::string> named_;
  std::map<std::string, KnownNode> nodes_;
  telemetry::Store store_;
  std::vector<telemetry::Problem> problems_;
  std::uint64_t bytes_ = 0;
};

}  // namespace

LiveMetrics read_live_metrics(const LiveMetricsRequest& request, const Config& config) {
  return LiveMetricsReader(request, config).read();
}

}  // namespace gpuforensics::collect
