#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/collections.hpp"
#include "base/csv.hpp"
#include "base/cursor.hpp"
#include "base/encoding.hpp"
#include "base/text.hpp"
#include "telemetry/formats/csv.hpp"
#include "telemetry/formats/formats.hpp"
#include "telemetry/formats/line_reader.hpp"

namespace gpuforensics::telemetry {
namespace {

struct TableLayout {
  char separator = ',';
  std::size_t columns = 0;
  std::optional<std::size_t> time;
  bool utc = false;
  std::vector<std::pair<std::size_t, LabelMeaning>> labels;
  // A tidy table names the metric in a cell, and a wide one in the header.
  std::optional<std::size_t> metric;
  std::optional<std::size_t> value;
  std::vector<std::pair<std::size_t, std::string>> metrics;

  bool is_tidy() const { return metric && value; }
  bool names_gpus() const {
    return is_tidy() || std::any_of(labels.begin(), labels.end(), [](const auto& column) {
             const Label label = column.second.label;
             return label == Label::gpu || label == Label::device || label == Label::uuid ||
                    label == Label::pci;
           });
  }
};

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> choices) {
  return base::has(choices, name);
}

bool is_time_column(std::string_view cell) {
  return is_one_of(column_name(cell), {"time", "timestamp", "timeutc", "time_utc", "timestamp_utc",
                                       "time_stamp", "datetime", "ts"});
}

/// A quick test, since the start of every log is tried as a header.
bool may_name_time(std::string_view header) {
  return base::contains_any(base::lower(header), {"time", "ts"});
}

void add_column(TableLayout& layout, std::size_t column, std::string_view cell) {
  const std::string name = column_name(cell);
  if (is_time_column(cell)) {
    if (layout.time) return;
    layout.time = column;
    layout.utc = base::contains(base::lower(cell), "utc");
  } else if (is_one_of(name, {"metric", "metric_name", "__name__"})) {
    layout.metric = column;
  } else if (name == "value") {
    layout.value = column;
  } else if (const LabelMeaning meaning = meaning_of_label(name); meaning.label != Label::none) {
    layout.labels.emplace_back(column, meaning);
  } else if (measure_of(name) != Measure::node_other) {
    layout.metrics.emplace_back(column, cell.substr(0, name.size()));
  }
}

std::optional<TableLayout> layout_of(std::string_view header) {
  TableLayout layout{.separator = base::csv_separator(header)};
  std::vector<std::string_view> cells;
  base::split_csv_line(header, layout.separator, cells);
  layout.columns = cells.size();
  if (std::none_of(cells.begin(), cells.end(), is_time_column)) return std::nullopt;
  for (std::size_t i = 0; i < cells.size(); ++i) add_column(layout, i, cells[i]);
  const bool about_gpus = std::any_of(layout.metrics.begin(), layout.metrics.end(), [](const auto& metric) {
    return is_of_gpu(measure_of(metric.second));
  });
  if (layout.is_tidy() ? layout.labels.empty() : !about_gpus) return std::nullopt;
  return layout;
}

Bus trouble_in(std::string_view text) {
  if (base::contains(text, "GPU is lost")) return Bus::off;
  return base::contains(text, "Unknown Error") || base::contains(text, "requires reset") ? Bus::error
                                                                                         : Bus::unknown;
}

class TableReader {
 public:
  explicit TableReader(FileSamples& file) : file_(file) {}

  void read(std::string_view line, std::uint64_t number) {
    if (layout_) {
      base::split_csv_line(line, layout_->separator, cells_);
      if (read_row(line, number)) return;
    }
    if (base::is_csv_preamble(line) || read_lost_gpu(line, number)) return;
    // Files that were joined repeat their header, perhaps with its BOM.
    line = base::without_bom(line);
    if (auto layout = layout_of(line)) {
      layout_ = std::move(layout);
      subjects_.clear();
      subject_ = nullptr;
      position_.reset();
    } else if (!layout_) {
      return;
    } else if (cells_.size() >= layout_->columns) {
      file_.reject(number, fmt::format("has the time '{}', and not one like 2026-03-04 02:10:00",
                                       base::shorten(cells_[layout_->time.value()], 40)));
    } else {
      file_.reject(number, "has fewer columns than the header");
    }
  }

 private:
  /// What rows with the same labels are about.
  struct Subject {
    std::vector<FileSamples::Series> series;  // one, or one for each metric column
    std::optional<base::PciAddress> pci;
    std::string index;
    std::optional<base::Time> last;
    base::Duration step{};
  };

  bool read_row(std::string_view line, std::uint64_t number) {
    const TableLayout& layout = layout_.value();
    if (cells_.size() < layout.columns) return false;
    const auto time = file_.time_of(cells_[layout.time.value()], layout.utc);
    if (!time) return false;
    ++file_.rows;
    const Row row{*time, number, line};
    if (!layout.names_gpus()) advance_position(*time);
    Subject& subject = subject_of_row();
    if (layout.is_tidy()) {
      const std::string_view cell = cells_[layout.value.value()];
      const auto value = number_in(cell, layout.separator);
      if (!value && std::any_of(cell.begin(), cell.end(), base::is_digit)) {
        file_.reject(number,
                     fmt::format("has the value '{}', which is not a number", base::shorten(cell, 40)));
      }
      file_.add(subject.series.front(), row, value);
      return true;
    }
    if (subject.last) subject.step = *time - *subject.last;
    subject.last = time;
    for (std::size_t i = 0; i < layout.metrics.size(); ++i) {
      const std::string_view cell = cells_[layout.metrics[i].first];
      const auto value = number_in(cell, layout.separator);
      file_.add(subject.series[i], row, value);
      if (!value && trouble_in(cell) != Bus::unknown) file_.add(subject.series[i], row, trouble_in(cell));
    }
    return true;
  }

  /// Where no column tells GPUs apart, nvidia-smi's order does: it lists them all within a moment.
  void advance_position(base::Time time) {
    constexpr auto same_pass = std::chrono::milliseconds(90);
    constexpr int most_gpus = 64;
    const bool follows = position_ && std::chrono::abs(time - previous_time_) < same_pass;
    position_ = follows ? (*position_ + 1) % most_gpus : 0;
    previous_time_ = time;
  }

  /// Rows of one series mostly follow each other, which saves the look-up.
  Subject& subject_of_row() {
    const TableLayout& layout = layout_.value();
    key_.clear();
    if (layout.is_tidy()) key_ += cells_[layout.metric.value()];
    for (const auto& label : layout.labels) (key_ += '\n') += cells_[label.first];
    if (position_) (key_ += '\n') += std::to_string(*position_);
    if (subject_ != nullptr && subject_->first == key_) return subject_->second;
    subject_ = &*subjects_.try_emplace(key_).first;
    Subject& subject = subject_->second;
    if (!subject.series.empty()) return subject;

    Labels labels;
    for (const auto& [column, meaning] : layout.labels) labels.set(meaning, cells_[column]);
    if (position_) labels.set({Label::gpu}, std::to_string(*position_));
    subject.pci = base::PciAddress::parse(labels.get(Label::pci));
    subject.index = labels.get(Label::gpu);
    if (layout.is_tidy()) {
      subject.series.push_back(file_.declare(cells_[layout.metric.value()], labels));
    } else {
      for (const auto& metric : layout.metrics)
        subject.series.push_back(file_.declare(metric.second, labels));
    }
    return subject;
  }

  /// nvidia-smi prints this, with no time, in place of a GPU's row. It stands for that GPU's next sample.
  bool read_lost_gpu(std::string_view line, std::uint64_t number) {
    std::string_view rest = line;
    if (!base::take(rest, "Unable to determine the device handle for ")) return false;
    // "GPU 0000:3B:00.0:", "GPU0000:3B:00.0:" or "GPU1: 0000:3B:00.0:".
    std::optional<base::PciAddress> pci;
    std::string_view index;
    for (std::string_view word : base::words(rest)) {
      base::take(word, "GPU");
      if (word.ends_with(':')) word.remove_suffix(1);
      if (!pci && base::parse_int(word)) index = word;
      if (!pci) pci = base::PciAddress::parse(word);
    }
    if (position_) ++*position_;
    bool known = false;
    for (auto& entry : subjects_) {
      Subject& subject = entry.second;
      const bool named = subject.pci ? subject.pci == pci : !index.empty() && subject.index == index;
      known = known || named;
      if (!named || !subject.last || subject.step <= base::Duration(0)) continue;
      const Row row{subject.last.value() + subject.step, number, line};
      for (FileSamples::Series& series : subject.series) file_.add(series, row, Bus::off);
      subject.last.reset();
    }
    if (!known) file_.reject(number, "reports a lost GPU that no row names");
    return true;
  }

  FileSamples& file_;
  std::optional<TableLayout> layout_;
  std::vector<std::string_view> cells_;
  std::string key_;
  std::unordered_map<std::string, Subject> subjects_;
  std::pair<const std::string, Subject>* subject_ = nullptr;
  std::optional<int> position_;
  base::Time previous_time_;
};

}  // namespace

bool is_table(std::string_view head) {
  // A title or a few comments may come first.
  constexpr int most_lines = 8;
  constexpr std::size_t longest_header = 16 * base::kib;
  head = head.substr(0, longest_header);
  for (int i = 0; i < most_lines && !head.empty(); ++i) {
    const std::string_view line = head.substr(0, head.find('\n'));
    head.remove_prefix(std::min(line.size() + 1, head.size()));
    if (may_name_time(line) && !base::is_csv_preamble(line) && layout_of(line)) return true;
  }
  return false;
}

void read_table(bundle::ByteSource& source, const base::Limits& limits, FileSamples& file) {
  LineReader lines(source, limits.line_bytes);
  TableReader reader(file);
  while (const auto line = lines.next()) reader.read(*line, lines.number());
}

}  // namespace gpuforensics::telemetry
