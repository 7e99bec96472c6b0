#include "extract/nccl/nccl_tests.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/cursor.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

using Words = std::vector<std::string_view>;

std::optional<double> finite(std::optional<double> value) {
  return value && std::isfinite(*value) ? value : std::nullopt;
}

void add_wrong(std::optional<std::int64_t>& total, std::optional<double> count) {
  constexpr double most = 1e15;
  if (finite(count) && count.value() >= 0)
    total = total.value_or(0) + static_cast<std::int64_t>(std::min(count.value(), most));
}

void add_test_host(BandwidthRun& run, std::string_view name) {
  ++run.ranks;
  std::string host = base::short_host(name);
  if (!host.empty() && (run.hosts.empty() || run.hosts.back() != host)) run.hosts.push_back(std::move(host));
}

/// Reads the tables of one output, a line at a time.
class BandwidthTables {
 public:
  explicit BandwidthTables(const SourceText& text) : text_(text) {}

  std::vector<BandwidthRun> read() {
    for (std::size_t i = 0; i < text_.size(); ++i) {
      const std::string_view line = text_[i];
      if (const std::size_t hash = line.find("# "); hash != std::string_view::npos) {
        read_comment(line.substr(hash + 1), i);
      } else if (!columns_.empty()) {
        read_row(line, i);
      }
    }
    finish_run();
    return std::move(runs_);
  }

 private:
  void read_comment(std::string_view comment, std::size_t index) {
    const Words words = base::words(comment);
    if (words.size() < 4) return;
    const auto on = std::find(words.begin(), words.end(), "on");
    const std::string_view value = comment.substr(comment.find(':') + 1);
    if (words[0] == "Rank" && base::has(words, "Pid") && on != words.end()) {
      if (!columns_.empty()) finish_run();
      add_test_host(run_, on + 1 != words.end() ? *(on + 1) : "");
    } else if (words[0] == "size" && base::has(words, "busbw")) {
      if (!columns_.empty()) finish_run();
      columns_ = words;
      run_.citation = text_.cite(index);
    } else if (base::contains(comment, "Out of bounds values") && !base::trim(value).empty()) {
      run_.out_of_bounds = base::parse_int(base::words(value).front());
      run_.summary = text_.cite(index);
    } else if (base::contains(comment, "Avg bus bandwidth") && !base::trim(value).empty()) {
      run_.average_bus_gbps = finite(base::parse_double(base::words(value).front()));
      if (run_.summary.text.empty()) run_.summary = text_.cite(index);
    }
  }

  /// A row is printed in pieces, so NCCL's own lines can land inside it: `cells_` keeps the first pieces.
  void read_row(std::string_view line, std::size_t index) {
    Words words = row_words(line);
    if (starts_row(words)) {
      cells_ = std::move(words);
      row_line_ = index;
    } else if (!cells_.empty() && !words.empty() && base::parse_double(words.front())) {
      base::append(cells_, std::move(words));
    }
    const auto last_bandwidth = std::find(columns_.rbegin(), columns_.rend(), "busbw");
    if (cells_.size() < static_cast<std::size_t>(columns_.rend() - last_bandwidth)) return;
    add_row();
    cells_.clear();
  }

  /// Without a launcher's prefix, and without an NCCL line that follows.
  static Words row_words(std::string_view line) {
    if (const std::size_t tag = line.find("<stdout>:"); tag != std::string_view::npos)
      line.remove_prefix(tag + 9);
    Words words = base::words(line);
    if (!words.empty() && words.front().ends_with(':')) words.erase(words.begin());
    if (!base::contains(line, "NCCL ")) return words;
    const auto is_prefix = [](std::string_view word) { return base::contains(word, ":"); };
    const auto prefix = std::find_if(words.begin(), words.end(), is_prefix);
    if (prefix == words.end()) return {};
    // NCCL's prefix follows the last cell with no space between.
    const std::string_view cell =
        prefix->substr(0, prefix->starts_with("N/A") ? 3 : prefix->find_first_not_of("-.0123456789"));
    words.erase(prefix, words.end());
    if (!words.empty() && !cell.empty()) words.push_back(cell);
    return words;
  }

  static bool starts_row(const Words& words) {
    return words.size() >= 3 && base::parse_int(words[0]) && base::parse_int(words[1]) &&
           base::is_lower(words[2].front());
  }

  void add_row() {
    // Collectives with no reduction once left that column blank.
    const bool blank_redop = columns_.size() > 3 && columns_[3] == "redop" && cells_.size() > 3 &&
                             !base::is_alpha(cells_[3].front());
    if (blank_redop) cells_.insert(cells_.begin() + 3, "none");
    BandwidthRow row;
    row.citation = text_.cite(row_line_);
    row.bytes = base::parse_int(cells_[0]).value_or(0);
    bool in_place = false;
    for (std::size_t i = 0; i < std::min(columns_.size(), cells_.size()); ++i) {
      if (columns_[i] == "#wrong") add_wrong(row.wrong, base::parse_double(cells_[i]));
      if (columns_[i] != "busbw") continue;
      (std::exchange(in_place, true) ? row.in_place_bus_gbps : row.bus_gbps) =
          finite(base::parse_double(cells_[i]));
    }
    run_.rows.push_back(std::move(row));
  }

  void finish_run() {
    base::sort_unique(run_.hosts);
    if (!columns_.empty()) runs_.push_back(std::move(run_));
    run_ = {};
    columns_.clear();
    cells_.clear();
  }

  const SourceText& text_;
  std::vector<BandwidthRun> runs_;
  BandwidthRun run_;
  Words columns_;
  Words cells_;
  std::size_t row_line_ = 0;
};

/// nccl-tests has spelt its summaries both as numbers and as objects.
std::optional<double> summary_number(const base::Json& value, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const auto number = finite(base::json_double(value, key))) return number;
  }
  return finite(base::json_double(value));
}

BandwidthRun bandwidth_run_of(const base::Json& root, const SourceText& text) {
  BandwidthRun run;
  std::size_t offset = text.find("\"results\"");
  run.citation = text.cite_offset(offset);
  for (const base::Json& device : base::json_items(root, "config.devices")) {
    add_test_host(run, base::json_text(device, "hostname"));
  }
  base::sort_unique(run.hosts);
  for (const base::Json& result : base::json_items(root, "results")) {
    offset = text.find("\"size\"", offset + 1);
    BandwidthRow row;
    row.citation = text.cite_offset(offset);
    row.bytes = base::json_int(result, "size").value_or(0);
    row.bus_gbps = finite(base::json_double(result, "out_of_place.bus_bw"));
    row.in_place_bus_gbps = finite(base::json_double(result, "in_place.bus_bw"));
    add_wrong(row.wrong, base::json_double(result, "out_of_place.nwrong"));
    add_wrong(row.wrong, base::json_double(result, "in_place.nwrong"));
    run.rows.push_back(std::move(row));
  }
  add_wrong(run.out_of_bounds, summary_number(base::json_at(root, "out_of_bounds"), {"count"}));
  run.average_bus_gbps =
      summary_number(base::json_at(root, "average_bus_bandwidth"), {"bandwidth", "bandwidith"});
  if (run.out_of_bounds) run.summary = text.cite_offset(text.find("\"out_of_bounds\""));
  return run;
}

bool is_nccl_tests_json(std::string_view /*name*/, std::string_view head) {
  return starts_like_json(head) && base::contains(head, "\"results\"") && base::contains(head, "\"bus_bw\"");
}

void report_bandwidth_run(BandwidthRun run, Findings& findings) {
  const auto is_wrong = [](const BandwidthRow& row) { return row.wrong.value_or(0) > 0; };
  if (const std::int64_t wrong = wrong_values(run); wrong > 0) {
    const auto row = std::find_if(run.rows.begin(), run.rows.end(), is_wrong);
    Event event = make_event("nccl_tests.wrong_values", row != run.rows.end() ? row->citation : run.summary,
                             {}, {{"wrong", base::counted(wrong, "wrong value")}});
    if (run.hosts.size() == 1) event.place.host = run.hosts.front();
    findings.events.push_back(std::move(event));
  }
  if (const auto peak = peak_bus_gbps(run)) {
    const bool passed = !run.summary.text.empty() && wrong_values(run) == 0;
    findings.events.push_back(make_event(passed ? "nccl_tests.result" : "nccl_tests.partial_result",
                                         passed ? run.summary : run.rows.back().citation, {},
                                         {{"peak_bus_gbps", fmt::format("{:.2f}", *peak)}}));
  }
  findings.types.insert("nccl_tests");
  findings.job.bandwidth_runs.push_back(std::move(run));
}

void read_nccl_tests_text(const Document& document, Findings& findings) {
  const SourceText text(document);
  for (BandwidthRun& run : BandwidthTables(text).read()) report_bandwidth_run(std::move(run), findings);
}

void read_nccl_tests_json(const Document& document, Findings& findings) {
  const base::Json root =
      base::parse_json(document.text, std::string(document.name), document.limits.nesting);
  report_bandwidth_run(bandwidth_run_of(root, SourceText(document)), findings);
}

}  // namespace

std::vector<BandwidthRun> parse_nccl_tests(std::string_view text, std::string_view name) {
  const base::Limits limits;
  const std::string decoded = base::decode_saved_text(text);
  const SourceText source(Document{name, decoded, 1, limits});
  if (!is_nccl_tests_json(name, decoded)) return BandwidthTables(source).read();
  const auto root = base::try_parse_json(decoded);
  if (!root) return {};
  return {bandwidth_run_of(*root, source)};
}

void add_nccl_tests_readers(Readers& readers) {
  readers.documents.push_back({is_nccl_tests_json, read_nccl_tests_json});
  readers.sections.push_back(
      {{"# Using devices", " busbw ", "# Avg bus bandwidth"}, base::mib, read_nccl_tests_text});
}

}  // namespace gpuforensics::extract::job
