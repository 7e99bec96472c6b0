#include "telemetry/series/assemble.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "telemetry/series/align.hpp"

namespace gpuforensics::telemetry {
namespace {

using AllFileSamples = std::vector<std::unique_ptr<FileSamples>>;

/// One tool's view of one node. Where the data names no host, each file is a node of its own.
struct NodeFeedKey {
  std::string host;
  std::string file;
  bool from_dcgm = false;

  auto operator<=>(const NodeFeedKey&) const = default;
};

struct NodeFeed {
  std::vector<GpuSeries> all_series;
  std::set<ScrapeTarget> targets;
  /// Its host, and the addresses that it was scraped at: node_exporter's series carry no other name.
  std::set<std::string> aliases;
};

struct Span {
  base::Time first;
  base::Time last;

  auto operator<=>(const Span&) const = default;
};

std::map<NodeFeedKey, NodeFeed> feeds_in(const AllFileSamples& files) {
  std::map<NodeFeedKey, NodeFeed> feeds;
  std::map<std::string, std::set<std::string>> hosts_at;
  for (std::uint32_t i = 0; i < files.size(); ++i) {
    for (auto& [key, gpu_rows] : files[i]->gpus) {
      const std::string& host = key.target.host;
      NodeFeed& feed = feeds[{host, host.empty() ? files[i]->source.artifact.name : "", key.from_dcgm}];
      feed.all_series.push_back({files[i].get(), i, &key, &gpu_rows.readings});
      feed.targets.insert(key.target);
      hosts_at[host_of_instance(key.target.instance)].insert(host);
    }
  }
  for (auto& [key, feed] : feeds) {
    feed.aliases.insert(key.host);
    for (const ScrapeTarget& target : feed.targets) {
      // "localhost:9400" is every node's address.
      const std::string address = host_of_instance(target.instance);
      if (!address.empty() && hosts_at[address].size() == 1) feed.aliases.insert(address);
    }
  }
  return feeds;
}

/// Keeps one point a time: the lowest or the highest.
void reduce_points(std::vector<Point>& points, bool lowest) {
  std::sort(points.begin(), points.end(), [&](const Point& a, const Point& b) {
    return a.time != b.time ? a.time < b.time : (lowest ? a.value < b.value : b.value < a.value);
  });
  points.erase(std::unique(points.begin(), points.end(),
                           [](const Point& a, const Point& b) { return a.time == b.time; }),
               points.end());
}

std::vector<Point>* points_for(NodeSeries& node, Measure measure, bool is_gpu_scrape) {
  if (measure == Measure::boot_time) return &node.boot_time;
  if (measure == Measure::inlet_temperature) return &node.inlet_temperature;
  if (measure == Measure::board_temperature) return &node.board_temperature;
  if (!is_gpu_scrape) return nullptr;
  if (measure == Measure::up) return &node.up;
  return measure == Measure::scrape_seconds ? &node.scrape_seconds : &node.scrape_samples;
}

void add_node_series(const FileSamples& file, const std::string& alias, const NodeFeed& feed,
                     NodeSeries& node) {
  const auto& all = file.node_points;
  for (auto entry = all.lower_bound({{.host = alias}, {}});
       entry != all.end() && entry->first.first.host == alias; ++entry) {
    const ScrapeTarget& target = entry->first.first;
    const bool is_gpu_scrape =
        std::any_of(feed.targets.begin(), feed.targets.end(), [&](const ScrapeTarget& own) {
          return (own.job.empty() || own.job == target.job) &&
                 (own.instance.empty() || own.instance == target.instance);
        });
    if (auto* points = points_for(node, entry->first.second, is_gpu_scrape))
      base::append(*points, entry->second);
  }
  if (const HostPresence* presence = base::lookup(file.presence, alias)) {
    for (const auto& [time, answered] : *presence) {
      if (answered) node.other_sample_times.emplace_back(base::Duration(time));
    }
  }
}

NodeSeries node_series_of(const NodeFeedKey& key, const NodeFeed& feed, const AllFileSamples& files) {
  NodeSeries node;
  for (const auto& file : files) {
    if (!key.file.empty() && key.file != file->source.artifact.name) continue;
    for (const std::string& alias : feed.aliases) add_node_series(*file, alias, feed, node);
  }
  // A sensor that is off reads zero.
  std::erase_if(node.board_temperature, [](const Point& point) { return point.value <= 0; });
  for (auto* points : {&node.up, &node.inlet_temperature, &node.board_temperature})
    reduce_points(*points, true);
  for (auto* points : {&node.scrape_seconds, &node.scrape_samples, &node.boot_time})
    reduce_points(*points, false);
  base::sort_unique(node.other_sample_times);
  return node;
}

/// The time that one file covers for a node: wherever it has rows about it. A node that is there from the
/// file's start was asked for up to the file's end, even if it fell silent.
Span span_in(const FileSamples& file, Span span, const NodeFeed& feed, base::Duration interval) {
  for (const std::string& alias : feed.aliases) {
    const HostPresence* presence = base::lookup(file.presence, alias);
    if (presence == nullptr) continue;
    for (const auto& entry : *presence) {
      const base::Time time{base::Duration(entry.first)};
      span = {std::min(span.first, time), std::max(span.last, time)};
    }
  }
  if (span.first - file.first <= interval) span.last = file.last;
  return span;
}

/// The stretches that were exported. The time between two exports is not a gap in the monitoring.
std::vector<Span> exported_spans(const NodeFeed& feed, const NodeSeries& node, base::Duration interval) {
  std::map<const FileSamples*, Span> by_file;
  for (const GpuSeries& series : feed.all_series) {
    const Span own{series.readings->front().time, series.readings->back().time};
    Span& span = by_file.try_emplace(series.file, own).first->second;
    span = {std::min(span.first, own.first), std::max(span.last, own.last)};
  }
  std::vector<Span> spans;
  spans.reserve(by_file.size());
  for (const auto& [file, span] : by_file) spans.push_back(span_in(*file, span, feed, interval));
  for (const Point& scrape : node.up) {
    if (scrape.value == 0) spans.push_back({scrape.time, scrape.time});
  }
  std::sort(spans.begin(), spans.end());

  const base::Duration apart = std::max<base::Duration>(std::chrono::hours(1), interval * 6);
  std::vector<Span> joined;
  for (const Span& span : spans) {
    if (joined.empty() || span.first - joined.back().last > apart) joined.push_back(span);
    joined.back().last = std::max(joined.back().last, span.last);
  }
  return joined;
}

void add_recordings(const NodeFeedKey& key, const NodeFeed& feed, const AllFileSamples& files,
                    Dataset& dataset) {
  const auto interval = infer_interval(feed.all_series);
  if (!interval) {
    dataset.problems.push_back(
        {feed.all_series.front().file->source.artifact.name,
         "it holds only one sample in time" + (key.host.empty() ? "" : " of " + key.host)});
    return;
  }
  const auto node = std::make_shared<const NodeSeries>(node_series_of(key, feed, files));
  for (const Span& span : exported_spans(feed, *node, *interval)) {
    Recording recording{.host = key.host, .start = span.first, .end = span.last, .interval = *interval};
    recording.from_dcgm = key.from_dcgm;
    recording.node = node;
    recording.sources = dataset.sources;
    align(feed.all_series, recording);
    if (!recording.times.empty()) dataset.recordings.push_back(std::move(recording));
  }
}

}  // namespace

Dataset assemble(AllFileSamples files) {
  std::sort(files.begin(), files.end(),
            [](const auto& a, const auto& b) { return a->source.artifact.name < b->source.artifact.name; });
  const auto sources = std::make_shared<std::vector<SourceFile>>();
  Dataset dataset{.sources = sources};
  for (const auto& [key, feed] : feeds_in(files)) add_recordings(key, feed, files, dataset);

  sources->reserve(files.size());
  for (const auto& file : files) {
    for (const std::string& cause : file->problems) {
      dataset.problems.push_back({file->source.artifact.name, cause});
    }
    dataset.rows += file->rows;
    sources->push_back(std::move(file->source));
  }
  base::sort_unique(dataset.problems);
  std::stable_sort(dataset.recordings.begin(), dataset.recordings.end(),
                   [](const Recording& a, const Recording& b) {
                     return a.host != b.host ? base::natural_less(a.host, b.host) : a.start < b.start;
                   });
  return dataset;
}

}  // namespace gpuforensics::telemetry
