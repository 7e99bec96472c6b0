#include <algorithm>

#include "base/csv.hpp"
#include "base/cursor.hpp"
#include "base/json.hpp"
#include "scan/byte_counts.hpp"
#include "scan/exports/record_syntax.hpp"

namespace gpuforensics::scan {
namespace {

/// Takes a value in double quotes, with JSON's escapes.
std::optional<std::string> take_quoted_value(std::string_view& text) {
  std::size_t close = 1;
  while (close < text.size() && text[close] != '"') close += text[close] == '\\' ? 2 : 1;
  if (close >= text.size()) return std::nullopt;
  const std::string_view quoted = text.substr(0, close + 1);
  const std::string_view inside = quoted.substr(1, close - 1);
  text.remove_prefix(quoted.size());
  if (!base::contains(inside, "\\")) return std::string(inside);
  // Go writes escapes that JSON lacks, such as \x1b.
  const auto value = base::try_parse_json(base::replace_all(quoted, "\\x", "\\u00"));
  return value ? base::json_text(*value) : base::replace_all(inside, "\\\"", "\"");
}

/// False unless the whole line is pairs.
bool split_pairs(std::string_view text, std::uint64_t line, std::vector<RecordField>& fields) {
  fields.clear();
  while (base::take_spaces(text), !text.empty()) {
    const std::string_view key = base::take_while(text, is_path_character);
    if (key.empty() || !base::take(text, "=")) return false;
    std::optional<std::string> value =
        text.starts_with('"') ? take_quoted_value(text)
                              : std::string(base::take_while(text, [](char c) { return c != ' '; }));
    if (!value) return false;
    fields.push_back({std::string(key), std::move(*value), line});
  }
  return fields.size() >= 2;
}

/// A header has a name for each column, and no values. A sentence with a comma in it is none.
bool is_table_header(const std::vector<std::string_view>& cells, const LogFormats& formats) {
  constexpr std::size_t longest_name = 100;
  const auto is_name = [](std::string_view cell) {
    return cell.size() <= longest_name && (cell.empty() || !base::is_digit(cell.front()));
  };
  const auto names_time_or_message = [&formats](std::string_view cell) {
    const auto meaning = formats.meaning_of(cell.substr(0, cell.find(" (")));
    return meaning && (meaning->role == KeyRole::time || meaning->role == KeyRole::message);
  };
  return cells.size() >= 2 && std::all_of(cells.begin(), cells.end(), is_name) &&
         std::any_of(cells.begin(), cells.end(), names_time_or_message);
}

}  // namespace

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

void RecordBatch::add_plain_line(std::string_view text, std::uint64_t line) {
  records.push_back({.line = line, .message = std::string(text), .is_record = false});
}

RecordBatch read_logfmt_records(std::string_view text, std::uint64_t first_line, RecordBuilder& builder) {
  RecordBatch batch;
  std::vector<RecordField> fields;
  for (std::uint64_t number = first_line; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    std::optional<LogRecord> record =
        split_pairs(line, number, fields) ? builder.build(fields) : std::nullopt;
    if (record) {
      batch.records.push_back(std::move(*record));
      batch.record_bytes += line.size();
    } else {
      batch.add_plain_line(line, number);
    }
  }
  return batch;
}

RecordBatch read_csv_records(std::string_view text, std::uint64_t first_line, RecordBuilder& builder) {
  // A title or a few comments may come first.
  constexpr std::uint64_t most_lines_before_header = 8;
  RecordBatch batch{.is_document = true};
  std::vector<std::string_view> cells;
  std::uint64_t number = first_line;
  char separator = ',';
  for (; !is_table_header(cells, builder.formats()); ++number) {
    if (text.empty() || number > first_line + most_lines_before_header) return {};
    std::string_view line = take_line(text);
    separator = base::csv_separator(line);
    cells.clear();
    if (separator != ' ' && !base::is_csv_preamble(line)) base::take_csv_row(line, separator, cells);
  }
  std::vector<RecordField> fields;
  for (std::string_view cell : cells) fields.push_back({base::csv_value(cell)});

  while (!text.empty()) {
    const std::string_view before = text;
    base::take_csv_row(text, separator, cells);
    const std::string_view row(before.data(), text.data());
    for (std::size_t i = 0; i < fields.size(); ++i) {
      fields[i].value = i < cells.size() ? base::csv_value(cells[i]) : "";
      fields[i].line = number + (i < cells.size() ? count_line_feeds({row.data(), cells[i].data()}) : 0);
    }
    const bool is_blank = std::all_of(cells.begin(), cells.end(), [](auto cell) { return cell.empty(); });
    const bool fits = cells.size() == fields.size() && !is_blank;
    if (std::optional<LogRecord> record = fits ? builder.build(fields) : std::nullopt) {
      record->spans_lines = count_line_feeds(row) > 1;
      unwrap_inner_record(*record, builder);
      batch.records.push_back(std::move(*record));
      batch.record_bytes += row.size();
    } else if (!is_blank) {
      batch.add_plain_line(base::trim(row), number);
      batch.records.back().spans_lines = true;
    }
    number += count_line_feeds(row);
  }
  return batch;
}

RecordBatch read_dated_lines(std::string_view text, std::uint64_t first_line, RecordBuilder& /*builder*/) {
  RecordBatch batch;
  for (std::uint64_t number = first_line; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    std::string_view rest = line.substr(line.starts_with('[') ? 1 : 0);
    const auto stamp = base::take_stamp(rest);
    if (!stamp && !batch.records.empty()) {
      batch.records.back().message.append("\n").append(line);
      continue;
    }
    batch.add_plain_line(line, number);
    batch.records.back().spans_lines = true;
    batch.records.back().stamp = stamp.value_or(base::Stamp{});
    batch.record_bytes += stamp ? line.size() : 0;
  }
  return batch;
}

}  // namespace gpuforensics::scan
