#include "extract/classify/structured_text.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/csv.hpp"
#include "base/cursor.hpp"
#include "base/limits.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"
#include "extract/classify/classify.hpp"

namespace gpuforensics::extract {
namespace {

/// The keys of the first records say what all of them are.
constexpr std::size_t keyed_bytes = 16 * base::kib;
/// People write configuration, so it is short. Longer JSON is a program's results, a vocabulary or a trace.
constexpr std::size_t longest_configuration = short_head_bytes;
constexpr std::size_t rows_compared = 8;

/// Takes a JSON object or array, or as much of one as there is. False if the text is not JSON.
bool take_json_value(std::string_view& text) {
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; at += text[at] == '\\' ? 2 : 1) {
        if (text[at] == '\n') return false;
      }
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      if (--depth > 0) continue;
      text.remove_prefix(at + 1);
      return true;
    } else if (!base::is_space(c) && !base::is_digit(c) &&
               // Numbers, true, false, null, and Python's NaN and Infinity.
               !base::contains(",:+-.EINaefilnrstuy", text.substr(at, 1))) {
      return false;
    }
  }
  text = {};
  return true;
}

/// How many JSON values `text` is made of, or 0 if it holds anything else.
std::size_t count_json_values(std::string_view text) {
  std::size_t values = 0;
  for (text = base::trim(text); !text.empty(); base::take_while(text, base::is_space), ++values) {
    if (!take_json_value(text)) return 0;
  }
  return values;
}

/// The number of cells in each of the first rows. A quoted cell can hold separators and line breaks.
std::vector<std::size_t> row_widths(std::string_view text, char separator) {
  std::vector<std::size_t> widths;
  std::vector<std::string_view> cells;
  while (base::contains(text, "\n") && widths.size() < rows_compared) {
    base::take_csv_row(text, separator, cells);
    widths.push_back(cells.size());
  }
  return widths;
}

}  // namespace

std::optional<Classification> classify_json(std::string_view head, bool is_named_as_log) {
  static const base::Regex sample_key(
      R"re("(?:prompts?|messages|conversations?|input_ids|instruction|question|answer|completion|chosen|response|input|output|label|url|title)" *:)re");
  static const base::Regex log_key(
      R"re("(?i:@?(?:level|levelname|log_?level|log\.level|severity|stream|logger|rank|host|hostname|pid|_raw|textPayload|logStreamName|__REALTIME_TIMESTAMP|resourceLogs))" *:)re");
  static const base::Regex message_key(R"re("(?i:@?(?:message|msg|log|line|event|step|loss))" *:)re");
  static const base::Regex two_times(
      R"((?s)(?:(?:\d{4}-\d\d-\d\d[T ]\d\d:\d\d|[ ":\[]1\d{9}(?:\d{3}){0,3}[.,"\s}]).*?){2})");
  const std::size_t values = count_json_values(head);
  const std::string_view start = head.substr(0, keyed_bytes);
  if (values == 0 || !base::contains(start, "\"")) return std::nullopt;
  if (base::contains(start, "\"cell_type\"") && base::contains(start, "\"cells\""))
    return Classification{TextType::source, "it is a notebook"};

  const bool is_records = values > 1 || base::trim(head).starts_with('[');
  const bool has_times = two_times.occurs_in(start);
  const bool has_message = message_key.occurs_in(start);
  const bool is_logged = (has_times || has_message) && log_key.occurs_in(start);
  if (is_records && !is_logged && !is_named_as_log && sample_key.occurs_in(start))
    return Classification{TextType::data, "its JSON records hold samples, such as prompts and answers"};
  if (has_times || is_named_as_log || (has_message && (is_records || is_logged)))
    return Classification{TextType::unknown, "its JSON records may be a log's lines"};
  if (is_records) return Classification{TextType::data, "its JSON records have no time and no message"};
  if (head.size() > longest_configuration)
    return Classification{TextType::data, "it is a large JSON document of no known format"};
  return Classification{TextType::configuration, "it is a JSON document of no known format"};
}

std::optional<Classification> classify_table(std::string_view head, bool is_named_as_table) {
  static const base::Regex names(R"(^"?[\w #-]*"?(?:[,\t] ?"?[A-Za-z_][\w ./()%-]*"?)+\r?$)");
  static const base::Regex evidence_column(
      R"((?i)time|date|(?:^|\W)(?:ts|_raw|line|log|msg|step|loss|serial|uuid|driver_version)(?:\W|$)|gpu|job_?id|node|host|port|[a-z]\.[a-z])");
  const std::string_view header = head.substr(0, head.find('\n'));
  const char separator = base::contains(header, "\t") ? '\t' : ',';
  if (header.find(separator) == std::string_view::npos || !names.occurs_in(header) ||
      evidence_column.occurs_in(header))
    return std::nullopt;
  const std::vector<std::size_t> widths = row_widths(head, separator);
  if (widths.size() < (is_named_as_table ? 2 : 4) ||
      std::count(widths.begin(), widths.end(), widths.front()) != std::ssize(widths)) {
    return std::nullopt;
  }
  return Classification{TextType::data, "it is a table with no column for a time, a host or a device"};
}

std::optional<Classification> classify_tagged(std::string_view head) {
  head = base::trim(head);
  if (!head.starts_with('<')) return std::nullopt;
  const std::string start = base::lower(head.substr(0, base::kib));
  if (base::contains(start, "<testsuite")) return Classification{TextType::document, "it is a JUnit report"};
  // A job that fetches a page can print it first, and then go on.
  const bool ends_with_tag = head.ends_with('>') || head.size() + base::kib > short_head_bytes;
  if (ends_with_tag && base::contains_any(start, {"<!doctype html", "<html", "<svg"}))
    return Classification{TextType::document, "it is a web page or a drawing"};
  return std::nullopt;
}

}  // namespace gpuforensics::extract
