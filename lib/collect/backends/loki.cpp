#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "collect/artifact_names.hpp"
#include "collect/backends/backends.hpp"
#include "collect/window.hpp"

namespace gpuforensics::collect {
namespace {

constexpr const char* loki_path = "/loki/api/v1/query_range";
constexpr std::size_t usual_page_size = 5000;

std::int64_t nanoseconds_of(base::Time time) { return epoch_seconds(time) * 1'000'000'000; }

Parameters page_request(const std::string& query, std::int64_t start, base::Time until, std::size_t limit) {
  return {{"query", query},
          {"start", std::to_string(start)},
          {"end", std::to_string(nanoseconds_of(until))},
          {"direction", "forward"},
          {"limit", std::to_string(limit)}};
}

using LokiLabels = std::map<std::string, std::string>;

/// As Promtail, Alloy and OpenTelemetry's collector name them.
constexpr std::array writer_labels{
    "pod",          "container",   "filename",           "unit",
    "k8s_pod_name", "k8s_pod_uid", "k8s_container_name", "k8s_container_restart_count",
    "log_file_path"};
/// Streams that differ only in these are one log. All but the first four are structured metadata, which comes
/// as labels through a proxy that drops the request for it to be kept apart.
constexpr std::array line_labels{
    "level",           "detected_level", "priority", "stream", "log_iostream", "logtag", "observed_timestamp",
    "severity_number", "severity_text",  "trace_id", "span_id"};

struct LokiEntry {
  std::int64_t time = 0;
  std::string labels;
  std::string line;
  std::string file;

  bool operator<(const LokiEntry& other) const {
    return std::tie(time, labels, line) < std::tie(other.time, other.labels, other.line);
  }
};

/// Reads one named query into a file for each source, in order of time.
class LokiReader {
 public:
  LokiReader(const std::string& name, HttpClient& client, const Workload& workload, const Context& context)
      : name_(safe_name(name)),
        client_(client),
        workload_(workload),
        context_(context),
        whole_(workload_record("loki/" + name_, "loki")),
        scratch_(context.evidence.scratch()) {}

  /// False if there is no point in asking this server more.
  bool read(const std::vector<std::string>& queries) {
    for (const Window& slice : slices_by_worth(workload_.window())) {
      for (const std::string& query : queries) {
        if (!gap_) read_slice(query, slice);
      }
    }
    for (auto& [name, file] : files_) {
      std::vector<Extent> extents;
      for (const auto& entry : file.pages) extents.push_back(entry.second);
      file.record.command = whole_.command;
      context_.evidence.store(file.record, scratch_, extents);
    }
    if (!gap_ && !warning_.empty()) gap_ = partial_gap(whole_, warning_);
    if (!gap_ && files_.empty()) gap_ = empty_gap(whole_);
    if (gap_) context_.evidence.add_gap(*gap_);
    return !gap_ || gap_->status != Status::unreachable;
  }

 private:
  struct File {
    bundle::Record record;
    std::multimap<std::int64_t, Extent> pages;  // by their first entry's time
  };

  /// Loki has no cursor. The next page starts at the last one's greatest time, and repeats are dropped.
  void read_slice(const std::string& query, Window slice) {
    std::multiset<LokiEntry> seen;
    for (std::int64_t start = nanoseconds_of(slice.since); start < nanoseconds_of(slice.until);) {
      if (scratch_.size() >= context_.config.loki.max_bytes) {
        gap_ = capped_gap(whole_, context_.config.loki);
        return;
      }
      context_.progress(fmt::format("Reading {} from Loki: {}", name_, base::format_size(scratch_.size())));
      const std::vector<LokiEntry> page = read_page(query, start, slice.until);
      keep(page, seen);
      if (page.size() < page_size_) return;
      const std::int64_t last = page.back().time;
      for (const LokiEntry& entry : page) {
        if (entry.time == last) seen.insert(entry);
      }
      if (last <= start) {
        context_.evidence.add_gap(
            as_gap(whole_, Status::unreadable,
                   fmt::format("more than {} lines share one time, so some may be missing", page_size_),
                   "Raise Loki's max_entries_limit_per_query."));
      }
      start = std::max(last, start + (last <= start ? 1 : 0));
    }
  }

  std::vector<LokiEntry> read_page(const std::string& query, std::int64_t start, base::Time until) {
    Response response;
    while (true) {
      const Parameters parameters = page_request(query, start, until, page_size_);
      if (whole_.command.empty()) whole_.command = client_.describe(loki_path, parameters);
      response = client_.get(loki_path, parameters);
      const bool asked_too_much =
          response.is_too_large ||
          (response.status == 400 && base::contains(response.body, "max entries limit"));
      if (!asked_too_much || page_size_ == 1) break;
      page_size_ /= 2;
    }
    const base::Json reply = base::try_parse_json(response.body).value_or(base::Json());
    if (response.problem.empty() && base::json_text(reply, "data.resultType") != "streams") {
      response.problem = "the reply is not one of Loki's log streams";
    }
    if (!response.problem.empty()) {
      gap_ = request_gap(whole_, response);
      return {};
    }
    if (warning_.empty() && reply.contains("warnings")) warning_ = warning_in(response);
    std::vector<LokiEntry> page;
    for (const base::Json& stream : base::json_items(reply, "data.result")) {
      const base::Json& labels = base::json_at(stream, "stream");
      const std::string key = base::dump_json_line(labels);
      std::map<LokiLabels, std::string> files;  // by what a line's metadata says of its writer
      for (const base::Json& value : base::json_items(stream, "values")) {
        if (!value.is_array() || value.size() < 2) continue;
        const auto [file, is_new] =
            files.try_emplace(writer_in(base::json_at(value.back(), "structuredMetadata")));
        if (is_new) file->second = file_for(labels, file->first);
        page.push_back({base::parse_int(base::json_text(value[0])).value_or(0), key,
                        base::json_text(value[1]), file->second});
      }
    }
    std::stable_sort(page.begin(), page.end(), [](const auto& a, const auto& b) { return a.time < b.time; });
    return page;
  }

  /// Those of a line's structured metadata that say who wrote it. The rest may differ from line to line.
  LokiLabels writer_in(const base::Json& metadata) const {
    LokiLabels writer;
    for (const auto& label : metadata.items()) {
      if (base::has(writer_labels, label.key()) || label.key() == context_.config.loki.host_label)
        writer[label.key()] = base::json_text(label.value());
    }
    return writer;
  }

  /// The name of the file for a stream's lines from one writer.
  std::string file_for(const base::Json& labels, LokiLabels source) {
    for (const auto& label : labels.items()) {
      if (!base::has(line_labels, label.key())) source[label.key()] = base::json_text(label.value());
    }
    const std::string digest = base::sha256_hex(base::dump_json_line(source)).substr(0, 8);
    std::string host;
    // The others are how the logs of pods name their node.
    for (const char* label : {context_.config.loki.host_label.c_str(), "node_name", "k8s_node_name"}) {
      if (host.empty()) host = base::short_host(source[label]);
    }
    const bool is_a_node =
        std::any_of(workload_.hosts.begin(), workload_.hosts.end(),
                    [&](const std::string& name) { return base::short_host(name) == host; });
    std::string file = fmt::format("{}-{}.log", name_, digest);
    if (!source["filename"].empty())
      file = fmt::format("{}-{}/{}", name_, digest, safe_name(base::split(source["filename"], '/').back()));
    if (const std::string& pod = source["pod"].empty() ? source["k8s_pod_name"] : source["pod"]; !pod.empty())
      file = safe_name(pod) + "/" + file;
    const bundle::Record record =
        is_a_node ? host_record(host, "loki/" + file, "loki") : workload_record("loki/" + file, "loki");
    files_.try_emplace(record.name, File{record, {}});
    return record.name;
  }

  /// Leaves `seen` empty.
  void keep(const std::vector<LokiEntry>& page, std::multiset<LokiEntry>& seen) {
    std::map<std::string, std::string> texts;
    for (const LokiEntry& entry : page) {
      if (const auto repeat = seen.find(entry); repeat != seen.end()) {
        seen.erase(repeat);
        continue;
      }
      const std::string stamp = fmt::format(
          "{}.{:09}Z", base::format_time(from_epoch(entry.time / 1'000'000'000), "%Y-%m-%dT%H:%M:%S"),
          entry.time % 1'000'000'000);
      for (const std::string_view line : base::lines(entry.line))
        texts[entry.file] += fmt::format("{} {}\n", stamp, line);
    }
    seen.clear();
    for (const auto& [file, text] : texts)
      files_.at(file).pages.emplace(page.front().time, scratch_.append(text));
  }

  std::string name_;
  HttpClient& client_;
  const Workload& workload_;
  const Context& context_;
  bundle::Record whole_;
  Scratch scratch_;
  std::map<std::string, File> files_;
  std::size_t page_size_ = usual_page_size;
  std::string warning_;
  std::optional<bundle::Record> gap_;
};

}  // namespace

void capture_loki(const Workload& workload, const Context& context) {
  HttpClient client(context.config.loki, "--loki", context.config, context.cancelled);
  // Without this, Loki 3 adds each line's structured metadata to its labels, and each line is a stream.
  client.add_header("X-Loki-Response-Encoding-Flags: categorize-labels");
  for (const auto& [name, queries] : expand_queries(context.config.loki, workload)) {
    if (!LokiReader(name, client, workload, context).read(queries)) break;
  }
}

std::vector<std::string> loki_requests(const Workload& workload, const Context& context) {
  const HttpClient client(context.config.loki, "--loki", context.config);
  const Window slice = slices_by_worth(workload.window()).front();
  std::vector<std::string> requests;
  for (const auto& entry : expand_queries(context.config.loki, workload)) {
    for (const std::string& query : entry.second) {
      requests.push_back(client.describe(
          loki_path, page_request(query, nanoseconds_of(slice.since), slice.until, usual_page_size)));
    }
  }
  return requests;
}

}  // namespace gpuforensics::collect
