// Values that their column's heading gives away: sacct, squeue, ps, kubectl, nvidia-smi's CSV.
#include <algorithm>
#include <utility>

#include "base/csv.hpp"
#include "base/cursor.hpp"
#include "base/encoding.hpp"
#include "redact/policy/search.hpp"
#include "redact/policy/spelling.hpp"
#include "scan/digitless.hpp"

namespace gpuforensics::redact {
namespace {

constexpr std::size_t longest_heading = 2048;

using Cells = std::vector<std::string_view>;

Cells cells_of(std::string_view line, char separator) {
  return separator == ' ' ? base::words(line) : base::split_csv_line(line, separator);
}

/// What separates the columns if `line` is a heading, and otherwise NUL.
char separator_of_heading(std::string_view line) {
  static const base::Regex spaced(R"(\s*(?:[A-Z%][\w%()/#.-]*\s+){2,}[A-Z%][\w%()/#.-]*\s*)");
  static const base::Regex label(R"((?:[A-Za-z_%][\w%./-]*(?: [\w%\[\]/]+){0,3})?)");
  if (spaced.matches(line) && base::contains(base::trim(line), "  ")) return ' ';
  for (const char separator : {'|', '\t', ','}) {
    const Cells cells = cells_of(line, separator);
    if (cells.size() >= 2 &&
        std::all_of(cells.begin(), cells.end(), [](std::string_view cell) { return label.matches(cell); })) {
      return separator;
    }
  }
  return '\0';
}

/// The word of `row` that is aligned with either end of the heading's `cell`, since other cells may be blank.
std::string_view aligned_cell(std::string_view heading, std::string_view cell, std::string_view row) {
  const auto column = cell.data() - heading.data();
  for (const std::string_view word : base::words(row.substr(0, 2 * longest_heading))) {
    const auto begin = word.data() - row.data();
    if (begin == column || begin + word.size() == column + cell.size()) return word;
  }
  return {};
}

bool is_aligned(std::string_view heading, const Cells& labels, std::string_view row) {
  const auto aligned = std::count_if(labels.begin(), labels.end(), [&](std::string_view label) {
    return !aligned_cell(heading, label, row).empty();
  });
  const bool is_full = base::words(row).size() >= labels.size();
  return (is_full ? 4 : 2) * static_cast<std::size_t>(aligned) > labels.size();
}

/// Reads the rows that follow the line that ends at `end`, and returns where they end.
std::size_t accept_rows(SearchPass& search, std::string_view heading, char separator, std::size_t end) {
  const std::string_view text = search.text;
  const Cells labels = cells_of(heading, separator);
  std::vector<std::pair<std::size_t, const KeyRule*>> columns;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const bool is_squeues_name = labels[i] == "NAME" && base::contains(heading, "JOBID");
    const KeyRule* rule =
        rule_for(search, is_squeues_name ? "job_name" : labels[i].substr(0, labels[i].find('(')));
    if (rule != nullptr && !is_mask(rule->what.value())) columns.emplace_back(i, rule);
  }
  while (!columns.empty() && end < text.size()) {
    const std::size_t begin = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
    const std::string_view row = search.slice(begin, line_end(text, begin));
    const Cells cells = cells_of(row, separator);
    if (row == heading ||
        !(separator == ' ' ? is_aligned(heading, labels, row) : cells.size() == labels.size()))
      break;
    for (const auto& [column, rule] : columns) {
      const bool is_counted = cells.size() == labels.size() || (column == 0 && cells.size() > labels.size());
      const std::string_view cell = is_counted ? cells[column] : aligned_cell(heading, labels[column], row);
      accept_value(search, rule->what.value(), cell, std::max(rule->check, ValueCheck::text));
    }
    end = begin + row.size();
  }
  return end;
}

}  // namespace

std::size_t find_table(SearchPass& search, std::size_t at) {
  const std::string_view text = search.text;
  if (base::is_digit(byte_at(text, at)) || is_one_of(byte_at(text, at), "=:")) return at;
  const std::size_t end = line_end(text, at);
  std::string_view heading = search.slice(line_begin(text, at), end);
  heading = base::without_bom(heading);
  if (heading.size() > longest_heading) return end;
  const auto [entry, is_new] = search.memory.separators.try_emplace(scan::hash_without_digits(heading));
  if (is_new) entry.value() = separator_of_heading(heading);
  const char separator = entry->second;
  return separator == '\0' ? end : accept_rows(search, heading, separator, end);
}

void continue_table(SearchPass& search, std::string_view heading) {
  const char separator =
      heading.empty() || heading.size() > longest_heading ? '\0' : separator_of_heading(heading);
  if (separator != '\0') accept_rows(search, heading, separator, line_end(search.text, 0));
}

}  // namespace gpuforensics::redact
