#include "scan/prefixes/prefix_meaning.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "base/hostlist.hpp"

namespace gpuforensics::scan {
namespace {

/// The words of one column.
struct ColumnWords {
  std::vector<std::string_view> different;
  std::size_t lines = 0;
  bool only_rises = true;  // they are numbers, and each is above the one before

  template <typename Test>
  bool all(Test test) const {
    return std::all_of(different.begin(), different.end(), test);
  }
  /// A writer's name comes back. A request's id does not.
  bool recur() const { return different.size() == 1 || different.size() * 2 <= lines; }
};

bool is_whole_number(std::string_view word) { return base::take_number(word) && word.empty(); }
bool is_epoch(std::string_view word) { return base::take_epoch(word) && word.empty(); }

bool is_rank_word(std::string_view word) {
  const std::string lower = base::lower(word);
  std::string_view rest = lower;
  if (!base::take(rest, "rank")) return false;
  base::take_one_of(rest, "-_");
  return base::take_number(rest) && (rest.empty() || rest.front() == '/');
}

std::string_view leading_name(std::string_view word) { return base::take_while(word, is_host_character); }

bool could_name_host(std::string_view word) {
  return has_letter(leading_name(word)) || base::is_ip_address(word);
}

/// What the word before it makes of a value, as in "host=gpu07" or "rank 3".
Field field_after_key(const LogFormats& formats, std::string_view key, const ColumnWords& words) {
  const auto meaning = key.empty() ? std::nullopt : formats.meaning_of(key);
  if (!meaning) return Field::text;
  const bool are_numbers = words.all([](std::string_view word) { return base::is_digit(word.front()); });
  if (meaning->role == KeyRole::host && words.all(could_name_host)) return Field::host;
  if (meaning->role == KeyRole::rank && are_numbers) return Field::rank;
  if (meaning->role == KeyRole::local_rank && are_numbers) return Field::local_rank;
  return Field::text;
}

Field field_by_shape(const LogFormats& formats, const ColumnWords& words) {
  if (words.all(is_epoch)) return Field::epoch;
  if (words.all(is_rank_word)) return Field::rank;
  if (words.all([&](std::string_view word) { return formats.is_host_name(leading_name(word)); }))
    return Field::host;
  // One level on every line is the carrier's name for a stream, and says nothing of a message.
  if (words.different.size() > 1 &&
      words.all([&](std::string_view word) { return formats.level_named(word) != LogLevel::none; }))
    return Field::level;
  return Field::text;
}

/// How well a column that means nothing else tells writers apart, or 0.
std::size_t worth_as_source(const LogFormats& formats, const ColumnWords& words) {
  const bool are_names = words.all([&](std::string_view word) {
    return !base::is_digit(word.front()) && word != "stdout" && word != "stderr" && word != "out" &&
           word != "err" && formats.level_named(word) == LogLevel::none;
  });
  // Names without a number or a path are as likely a logger's modules, which all speak for one process.
  const bool are_numbered = words.all([](std::string_view word) {
    return has_digit(word) || base::contains_any(word, {"/", ".", "-"});
  });
  return are_names && are_numbered && words.recur() ? words.different.size() : 0;
}

void restrict_values(Column& column, const ColumnWords& words, bool may_take_any) {
  if (may_take_any && !words.all(has_digit)) return;
  for (const std::string_view word : words.different) {
    if (has_digit(word)) {
      column.takes_digits = true;
    } else {
      column.values.emplace_back(word);
    }
  }
}

/// A prefix of one word: a parallel shell's host, or the number that a launcher gives each task.
Field field_of_lone_word(const ColumnWords& words, const PrefixSighting& sighting) {
  if (words.different.size() < 2 || !words.recur()) return Field::text;
  if (words.all(is_whole_number)) return words.only_rises ? Field::text : Field::source;
  const bool are_hosts = sighting.precedes_kernel_lines && words.all([](std::string_view word) {
    return has_digit(word) && has_letter(word) && !base::contains_any(word, {"/", "."});
  });
  return are_hosts ? Field::host : Field::text;
}

void measure_gap(const std::vector<std::string_view>& lines, const std::vector<std::string_view>& rests,
                 InferredPrefix& prefix) {
  std::size_t widest = 0;
  std::size_t earliest_message = SIZE_MAX;
  prefix.gap = SIZE_MAX;
  for (std::size_t i = 0; i < rests.size(); ++i) {
    std::string_view rest = rests[i];
    widest = std::max(widest, lines[i].size() - rest.size());
    const std::size_t blanks = base::take_spaces(rest);
    if (rest.empty()) continue;
    prefix.gap = std::min(prefix.gap, blanks);
    earliest_message = std::min(earliest_message, lines[i].size() - rest.size());
  }
  if (prefix.gap == SIZE_MAX) prefix.gap = 1;
  if (earliest_message != SIZE_MAX && earliest_message >= widest) prefix.width = earliest_message;
}

}  // namespace

bool has_digit(std::string_view text) { return std::any_of(text.begin(), text.end(), base::is_digit); }
bool has_letter(std::string_view text) { return std::any_of(text.begin(), text.end(), base::is_alpha); }

std::string_view take_column_text(const LogFormats& formats, const Column& column, std::string_view& text) {
  if (column.kind != Token::Kind::none) return take_token(text).text;
  const char* start = text.data();
  Peeling peeling;
  if (column.known == nullptr) {
    take_bracket_content(text, column.up_to_bracket);
  } else if (const FoundPrefix found =
                 find_prefix(formats, text, peeling, Recurring::included, column.known)) {
    text = found.rest_of(text);
  }
  return {start, text.data()};
}

InferredPrefix interpret_columns(const LogFormats& formats, std::vector<Column> columns,
                                 const PrefixSighting& sighting) {
  const auto is_word = [](const Column& column) { return column.kind == Token::Kind::word; };
  const bool has_one_word = std::count_if(columns.begin(), columns.end(), is_word) == 1;
  std::vector<std::string_view> rests = sighting.lines;
  std::string_view key;
  Column* source = nullptr;
  std::size_t best_worth = 0;
  for (Column& column : columns) {
    ColumnWords words{.lines = rests.size()};
    for (std::string_view& rest : rests) {
      const std::string_view word = take_column_text(formats, column, rest);
      if (!is_word(column)) continue;
      words.only_rises &= words.different.empty() || base::natural_less(words.different.back(), word);
      words.different.push_back(word);
    }
    if (column.kind == Token::Kind::time) column.field = Field::time;
    if (!is_word(column)) continue;
    base::sort_unique(words.different);
    restrict_values(column, words, sighting.is_on_every_line);
    column.field = field_after_key(formats, key, words);
    if (column.field == Field::text) column.field = field_by_shape(formats, words);
    if (column.field == Field::text && has_one_word) column.field = field_of_lone_word(words, sighting);
    if (column.field == Field::text && worth_as_source(formats, words) > best_worth) {
      best_worth = worth_as_source(formats, words);
      source = &column;
    }
    key = words.different.size() == 1 ? words.different.front() : "";
  }
  if (source != nullptr) source->field = Field::source;
  InferredPrefix prefix{.columns = std::move(columns),
                        .example = {sighting.lines.front().data(), rests.front().data()}};
  measure_gap(sighting.lines, rests, prefix);
  return prefix;
}

}  // namespace gpuforensics::scan
