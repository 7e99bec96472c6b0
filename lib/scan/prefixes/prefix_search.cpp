// Finds the prefix that recurs in a file by following its lines from the left, a token at a time, for as long
// as they agree. Agreement alone is not enough, since messages can start alike too. A prefix is believed
//  - where something follows it that is only ever printed at the start of a line, such as a traceback; or
//  - where nearly every line has it, it reads like a prefix, and the messages behind it differ.

#include <algorithm>
#include <map>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "base/hash_map.hpp"
#include "scan/prefixes/inferred_prefix.hpp"
#include "scan/prefixes/prefix_meaning.hpp"

namespace gpuforensics::scan {
namespace {

constexpr std::size_t most_sampled_lines = 160;
/// Lines that agree this far are alike, whatever follows.
constexpr std::size_t compared_bytes = 400;
constexpr std::size_t most_columns = 40;
constexpr std::size_t most_inferred_prefixes = 6;
/// A prefix on part of a file must start this many unlike lines, or a quarter of all and at least three.
constexpr std::size_t many_lines = 20;

bool is_nearly_all(std::size_t part, std::size_t whole) { return part * 10 >= whole * 9; }

/// The same for lines that differ only in words with a digit, and in blanks.
std::uint64_t shape_of(std::string_view line) {
  constexpr std::uint64_t multiplier = 1'000'003;
  std::uint64_t shape = 0;
  std::uint64_t word = 0;
  bool word_has_digit = false;
  for (const char c : line.substr(0, compared_bytes)) {
    if (base::is_alnum(c)) {
      word = word * multiplier + static_cast<unsigned char>(c);
      word_has_digit |= base::is_digit(c);
      continue;
    }
    if (word != 0 && !word_has_digit) shape = shape * multiplier + word;
    if (c > ' ') shape = shape * multiplier + static_cast<unsigned char>(c);
    word = 0;
    word_has_digit = false;
  }
  return word_has_digit ? shape : shape + word;
}

struct Cursor {
  std::string_view line;
  std::string_view rest;
};

/// Lines that have agreed so far.
struct Agreement {
  std::vector<Cursor> cursors;
  std::vector<Column> columns;
  /// The lines of the sample, less those that turned out to be a prefix and nothing else.
  std::size_t total = 0;
  /// The brackets that must still close, the innermost last.
  std::string open_brackets;
  /// No column has looked like prose or like a counter of steps.
  bool reads_like_prefix = true;
  /// Some column is more than a plain word.
  bool has_structure = false;
  /// Some column is a time, a line number or a name that recurs. A table's first column is none of these.
  bool names_time_or_writer = false;
  /// It is meant to read something differently from the known prefix that it resembles.
  bool overrules_known = false;
  /// The word just before, if it could be the name of a counter.
  bool follows_name = false;
  /// It starts as a comment, a shell's trace, a list or a table does.
  bool starts_like_markup = false;

  bool covers_file() const { return is_nearly_all(cursors.size(), total); }
};

/// Words with a digit count as one, since they name the same thing on different lines.
std::string_view class_of(const Token& token) {
  if (token.kind == Token::Kind::time) return " time";
  if (token.kind == Token::Kind::clock) return " clock";
  return token.kind == Token::Kind::word && has_digit(token.text) ? " numbered" : token.text;
}

Token next_token(std::string_view rest) { return take_token(rest); }

std::size_t classes_of_next_token(const std::vector<Cursor>& cursors) {
  std::vector<std::string_view> classes;
  for (const Cursor& cursor : cursors) classes.push_back(class_of(next_token(cursor.rest)));
  base::sort_unique(classes);
  return classes.size();
}

/// As `cat -n` and `grep -n` write. They could pass for the labels of a launcher's tasks.
bool has_line_numbers(const std::vector<Cursor>& cursors) {
  std::size_t rises = 0;
  std::int64_t previous = -1;
  for (const Cursor& cursor : cursors) {
    std::string_view rest = cursor.rest;
    base::take_spaces(rest);
    base::take(rest, "[");
    const auto number = base::take_number(rest);
    if (!number || rest.starts_with('.') || next_token(cursor.rest).kind == Token::Kind::clock) return false;
    rises += *number > std::exchange(previous, *number) ? 1 : 0;
  }
  constexpr std::size_t fewest_lines = 5;
  return cursors.size() >= fewest_lines && is_nearly_all(rises, cursors.size());
}

/// Where most lines start with one word, a line with a word of its own is a message without the prefix.
void drop_stray_words(std::vector<Cursor>& cursors) {
  std::map<std::string_view, std::size_t> counts;
  std::size_t most = 0;
  for (const Cursor& cursor : cursors) most = std::max(most, ++counts[class_of(next_token(cursor.rest))]);
  if (most * 2 <= cursors.size()) return;
  std::erase_if(cursors,
                [&](const Cursor& cursor) { return counts[class_of(next_token(cursor.rest))] == 1; });
}

/// A known prefix on only some of the lines can be found again token by token, and would lose its meaning.
bool restates_known_prefix(const Agreement& agreement) {
  if (agreement.overrules_known || agreement.columns.back().known != nullptr) return false;
  const Cursor& first = agreement.cursors.front();
  const Line line = unwrap({first.line.data(), first.rest.data()});
  return line.message.empty() &&
         (line.task || line.rank || line.pid || !line.label.empty() || !line.host.empty());
}

/// A logger on some of a file's lines that marks them as warnings. The tracebacks behind it were handled, and
/// are better left as its text.
bool marks_warnings(const LogFormats& formats, const Agreement& agreement) {
  const auto says_warning = [&formats](const Cursor& cursor) {
    std::string_view prefix(cursor.line.data(), cursor.rest.data());
    while (!prefix.empty()) {
      if (formats.level_named(take_token(prefix).text) == LogLevel::warning) return true;
    }
    return false;
  };
  return agreement.cursors.size() < agreement.total &&
         std::all_of(agreement.cursors.begin(), agreement.cursors.end(), says_warning);
}

class PrefixSearch {
 public:
  PrefixSearch(const LogFormats& formats, const RuleFinder& find_rule)
      : formats_(formats), find_rule_(find_rule) {}

  void follow(Agreement agreement);
  std::vector<InferredPrefix> take_prefixes() { return std::move(prefixes_); }

 private:
  /// False if the lines have reached their messages.
  bool pass_boundary(Agreement& agreement, std::optional<Agreement>& likeliest);
  const KnownPrefix* shared_known_prefix(const Agreement& agreement) const;
  bool imitates_kernel(const Agreement& agreement, const KnownPrefix& prefix) const;
  bool starts_message(std::string_view text, bool may_be_labelled) const;
  bool is_proven(const Agreement& agreement, std::size_t openings) const;
  bool is_likely(const Agreement& agreement, bool precedes_known) const;
  bool hides_a_rule(const Agreement& agreement) const;
  void add_known_column(Agreement& agreement, const KnownPrefix& prefix) const;
  bool add_shared_token(Agreement& agreement) const;
  void add_token_column(Agreement& agreement) const;
  void follow_each_class(const Agreement& agreement);
  void accept(const Agreement& agreement);

  const LogFormats& formats_;
  const RuleFinder& find_rule_;
  std::vector<InferredPrefix> prefixes_;
};

void PrefixSearch::follow(Agreement agreement) {
  std::optional<Agreement> likeliest;
  while (agreement.columns.size() < most_columns) {
    const std::size_t ended = std::erase_if(
        agreement.cursors, [](const Cursor& cursor) { return base::trim(cursor.rest).empty(); });
    if (agreement.has_structure || agreement.columns.size() > 1) agreement.total -= ended;
    const std::size_t columns = agreement.columns.size();
    if (agreement.cursors.size() < 2) break;
    if (agreement.open_brackets.empty() && !pass_boundary(agreement, likeliest)) break;
    if (agreement.columns.size() > columns || add_shared_token(agreement)) continue;
    follow_each_class(agreement);
    break;
  }
  if (likeliest && !hides_a_rule(*likeliest)) accept(*likeliest);
}

bool PrefixSearch::pass_boundary(Agreement& agreement, std::optional<Agreement>& likeliest) {
  const bool has_columns = !agreement.columns.empty();
  const KnownPrefix* known = shared_known_prefix(agreement);
  if (known != nullptr ? imitates_kernel(agreement, *known) : has_line_numbers(agreement.cursors)) {
    agreement.overrules_known = agreement.names_time_or_writer = true;
    return true;
  }

  const auto is_at_message = [&](const Cursor& cursor) { return starts_message(cursor.rest, has_columns); };
  const auto openings = static_cast<std::size_t>(
      std::count_if(agreement.cursors.begin(), agreement.cursors.end(), is_at_message));
  const bool proven = has_columns && is_proven(agreement, openings);
  const bool loses_no_line = !likeliest || likeliest->total - likeliest->cursors.size() ==
                                               agreement.total - agreement.cursors.size();
  if (proven) {
    accept(agreement);
    if (loses_no_line) likeliest.reset();
  } else if (has_columns && openings == 0 && loses_no_line && is_likely(agreement, known != nullptr)) {
    likeliest = agreement;
  }

  if (known != nullptr) {
    // What follows the kernel's prefix, or NCCL's, is always the message.
    if (known->last || known->layer == KnownPrefix::Layer::kernel) return false;
    add_known_column(agreement, *known);
    return true;
  }
  if (openings > 0) std::erase_if(agreement.cursors, is_at_message);
  return !proven && agreement.cursors.size() >= 2;
}

const KnownPrefix* PrefixSearch::shared_known_prefix(const Agreement& agreement) const {
  const KnownPrefix* shared = nullptr;
  std::map<const KnownPrefix*, std::size_t> counts;
  std::size_t without = 0;
  for (const Cursor& cursor : agreement.cursors) {
    std::string_view rest = cursor.rest;
    base::take_spaces(rest);
    Peeling peeling;
    const KnownPrefix* prefix = find_prefix(formats_, rest, peeling, Recurring::included).prefix;
    if (prefix == nullptr && !is_nearly_all(agreement.cursors.size() - ++without, agreement.cursors.size()))
      return nullptr;
    if (prefix != nullptr && is_nearly_all(++counts[prefix], agreement.cursors.size())) shared = prefix;
  }
  // A task prints more than one line, so labels that only ever rise are line numbers.
  const bool is_line_number = shared != nullptr &&
                              (shared->layer == KnownPrefix::Layer::launcher || shared->recurring) &&
                              has_line_numbers(agreement.cursors);
  return is_line_number ? nullptr : shared;
}

/// Programs that stamp lines can do so just as dmesg does, but the kernel prints no tracebacks.
bool PrefixSearch::imitates_kernel(const Agreement& agreement, const KnownPrefix& prefix) const {
  if (prefix.layer != KnownPrefix::Layer::kernel) return false;
  return std::count_if(agreement.cursors.begin(), agreement.cursors.end(), [&](const Cursor& cursor) {
           std::string_view rest = cursor.rest;
           take_column_text(formats_, {.known = &prefix}, rest);
           Peeling peeling;
           const FoundPrefix next = find_prefix(formats_, rest, peeling);
           return !base::contains(cursor.line, "kernel") &&
                  (next ? next.prefix->opens_line && next.prefix->layer != KnownPrefix::Layer::kernel
                        : base::trim(rest).starts_with("File \""));
         }) >= 2;
}

/// A launcher's label proves nothing itself, but what stands behind it can.
bool PrefixSearch::starts_message(std::string_view text, bool may_be_labelled) const {
  if (opens_line(formats_, text)) return true;
  if (!may_be_labelled) return false;
  base::take_spaces(text);
  Peeling peeling;
  const FoundPrefix label = find_prefix(formats_, text, peeling);
  return label && label.prefix->layer == KnownPrefix::Layer::launcher &&
         opens_line(formats_, label.rest_of(text));
}

bool ends_with_mark_among(const Agreement& agreement, std::string_view marks) {
  const Column& last = agreement.columns.back();
  return last.kind == Token::Kind::mark && base::contains(marks, last.values.front());
}

bool PrefixSearch::is_proven(const Agreement& agreement, std::size_t openings) const {
  const KnownPrefix* last = agreement.columns.back().known;
  const bool is_programs_own = last != nullptr && !last->recurring &&
                               last->layer != KnownPrefix::Layer::carrier &&
                               (last->opens_line || last->layer != KnownPrefix::Layer::logger);
  if (openings == 0 || is_programs_own || ends_with_mark_among(agreement, "\"'`")) return false;
  const std::size_t lines = agreement.cursors.size();
  if (agreement.covers_file())
    return (agreement.reads_like_prefix && !agreement.starts_like_markup) ||
           (openings >= 2 && openings * 8 >= lines);
  return agreement.reads_like_prefix && !agreement.starts_like_markup && openings >= 2 &&
         (lines >= many_lines || (lines >= 3 && lines * 4 >= agreement.total));
}

bool PrefixSearch::is_likely(const Agreement& agreement, bool precedes_known) const {
  if (!agreement.covers_file() || !agreement.reads_like_prefix || agreement.starts_like_markup) return false;
  const Column& last = agreement.columns.back();
  if (last.known != nullptr) return last.known->recurring;
  const bool ends_in_blank =
      std::all_of(agreement.cursors.begin(), agreement.cursors.end(),
                  [](const Cursor& cursor) { return base::is_space(cursor.rest.front()); });
  const bool is_delimited =
      last.kind == Token::Kind::mark
          ? ends_with_mark_among(agreement, ":|>])}") ||
                (ends_in_blank && !ends_with_mark_among(agreement, ",;=#\"'"))
          : ends_in_blank && (agreement.has_structure || agreement.cursors.front().rest.starts_with('\t'));
  const bool messages_differ = agreement.cursors.size() >= 3 && classes_of_next_token(agreement.cursors) >= 2;
  return is_delimited && agreement.names_time_or_writer && (precedes_known || messages_differ);
}

bool PrefixSearch::hides_a_rule(const Agreement& agreement) const {
  return find_rule_ &&
         std::any_of(agreement.cursors.begin(), agreement.cursors.end(), [&](const Cursor& cursor) {
           const std::string_view prefix(cursor.line.data(), cursor.rest.data());
           const std::string_view unknown = unwrap(prefix).message;
           // A match that is still there without the prefix has lost nothing.
           return !base::trim(unknown).empty() &&
                  find_rule_({unknown.data(), cursor.line.data() + cursor.line.size()}) < unknown.size() &&
                  find_rule_(base::trim(cursor.rest)) == std::string_view::npos;
         });
}

void PrefixSearch::add_known_column(Agreement& agreement, const KnownPrefix& prefix) const {
  const Column& column = agreement.columns.emplace_back(Column{.known = &prefix});
  std::vector<Cursor> kept;
  for (Cursor cursor : agreement.cursors) {
    if (!take_column_text(formats_, column, cursor.rest).empty()) kept.push_back(cursor);
  }
  agreement.cursors = std::move(kept);
  agreement.has_structure = agreement.names_time_or_writer = true;
  agreement.follows_name = false;
}

/// Goes on with the token that nearly all the lines have next, if there is one.
bool PrefixSearch::add_shared_token(Agreement& agreement) const {
  const auto group_of = [](const Cursor& cursor) {
    const Token token = next_token(cursor.rest);
    return token.kind == Token::Kind::word ? " word" : class_of(token);
  };
  std::map<std::string_view, std::size_t> counts;
  for (const Cursor& cursor : agreement.cursors) ++counts[group_of(cursor)];
  const auto [group, count] = *std::max_element(
      counts.begin(), counts.end(), [](const auto& a, const auto& b) { return a.second < b.second; });

  // Brackets around a set of labels can hold more on one line than on the next.
  const char close = agreement.open_brackets.empty() ? '\0' : agreement.open_brackets.back();
  const bool is_closing = count == agreement.cursors.size() && group == std::string_view(&close, 1);
  if (close != 0 && !is_closing && agreement.covers_file() && agreement.columns.back().up_to_bracket == 0 &&
      (close == '}' || count < agreement.cursors.size() || agreement.columns.size() * 2 > most_columns)) {
    std::vector<Cursor> kept;
    for (Cursor cursor : agreement.cursors) {
      if (take_bracket_content(cursor.rest, close)) kept.push_back(cursor);
    }
    if (!is_nearly_all(kept.size(), agreement.cursors.size())) return false;
    agreement.cursors = std::move(kept);
    agreement.columns.push_back({.up_to_bracket = close});
    return true;
  }

  if (!is_nearly_all(count, agreement.cursors.size())) return false;
  if (group == " word" && agreement.columns.empty()) drop_stray_words(agreement.cursors);
  // In part of a file, a word that only some lines share starts a prefix of its own.
  if (group == " word" && !agreement.covers_file() && classes_of_next_token(agreement.cursors) > 1)
    return false;
  std::erase_if(agreement.cursors,
                [&, shared = group](const Cursor& cursor) { return group_of(cursor) != shared; });
  add_token_column(agreement);
  return true;
}

/// All the lines have the same kind of token next.
void PrefixSearch::add_token_column(Agreement& agreement) const {
  const Token first = next_token(agreement.cursors.front().rest);
  const std::size_t classes = classes_of_next_token(agreement.cursors);
  std::vector<std::string_view> values;
  for (Cursor& cursor : agreement.cursors) values.push_back(take_token(cursor.rest).text);
  Column& column = agreement.columns.emplace_back(Column{.kind = first.kind});
  const bool follows_name = std::exchange(agreement.follows_name, false);

  if (first.kind == Token::Kind::mark) {
    column.values.emplace_back(first.text);
    const char mark = first.text.front();
    if (const std::size_t bracket = std::string_view("([{<").find(mark); bracket != std::string_view::npos) {
      agreement.open_brackets += ")]}>"[bracket];
    } else if (agreement.open_brackets.ends_with(mark)) {
      agreement.open_brackets.pop_back();
    }
    agreement.starts_like_markup |=
        agreement.columns.size() == 1 && base::contains("#+$|-*\"';%=", first.text);
    agreement.reads_like_prefix &= mark != '%' && (mark != ',' || !agreement.open_brackets.empty());
    agreement.follows_name = follows_name && (mark == '=' || mark == ':');
  } else if (first.kind == Token::Kind::word) {
    const bool is_prose = classes > std::max<std::size_t>(1, agreement.cursors.size() / 3);
    const bool is_counter = follows_name && !has_letter(first.text);
    agreement.reads_like_prefix &= !is_prose && !is_counter;
    base::sort_unique(values);
    std::string_view number = first.text;
    agreement.names_time_or_writer |= (values.size() * 2 <= agreement.cursors.size() &&
                                       std::all_of(values.begin(), values.end(), has_letter)) ||
                                      base::take_epoch(number);
    const auto meaning = formats_.meaning_of(first.text);
    agreement.follows_name = meaning && meaning->role == KeyRole::counter;
  } else {
    agreement.names_time_or_writer = true;
  }
  agreement.has_structure |=
      first.kind != Token::Kind::word || has_digit(first.text) || base::contains_any(first.text, {"-", "/"});
}

/// Where the lines part ways, each way may still be the prefix of part of the file.
void PrefixSearch::follow_each_class(const Agreement& agreement) {
  if (!agreement.reads_like_prefix) return;
  std::map<std::string_view, std::vector<Cursor>> classes;
  for (const Cursor& cursor : agreement.cursors) classes[class_of(next_token(cursor.rest))].push_back(cursor);
  for (auto& [name, cursors] : classes) {
    if (cursors.size() < 3 || (cursors.size() < many_lines && cursors.size() * 4 < agreement.total)) continue;
    Agreement part = agreement;
    part.cursors = std::move(cursors);
    add_token_column(part);
    follow(std::move(part));
  }
}

void PrefixSearch::accept(const Agreement& agreement) {
  if (prefixes_.size() >= most_inferred_prefixes || restates_known_prefix(agreement) ||
      marks_warnings(formats_, agreement))
    return;
  PrefixSighting sighting{.is_on_every_line = agreement.cursors.size() == agreement.total};
  std::size_t kernel_lines = 0;
  for (const Cursor& cursor : agreement.cursors) {
    sighting.lines.push_back(cursor.line);
    kernel_lines += unwrap(cursor.rest).from_kernel ? 1 : 0;
  }
  sighting.precedes_kernel_lines = kernel_lines * 2 > agreement.cursors.size();
  prefixes_.push_back(interpret_columns(formats_, agreement.columns, sighting));
}

}  // namespace

std::vector<std::string_view> unlike_lines(std::string_view text) {
  // After this many lines with nothing new the log has settled into repeating itself, and fewer are looked
  // at.
  constexpr std::size_t settled_after = 32;
  constexpr std::size_t settled_stride = 8;
  std::vector<std::string_view> lines;
  base::HashSet<std::uint64_t> shapes;
  for (std::size_t repeats = 0; !text.empty(); ++repeats) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (repeats > settled_after && repeats % settled_stride != 0) continue;
    line = line.substr(0, line.find('\r'));
    if (base::trim(line).empty() || !shapes.insert(shape_of(line)).second) continue;
    lines.push_back(line);
    repeats = 0;
  }
  if (lines.size() <= most_sampled_lines) return lines;
  for (std::size_t i = 0; i < most_sampled_lines; ++i)
    lines[i] = lines[i * lines.size() / most_sampled_lines];
  lines.resize(most_sampled_lines);
  return lines;
}

std::vector<InferredPrefix> infer_prefixes(const LogFormats& formats,
                                           const std::vector<std::string_view>& lines,
                                           const RuleFinder& find_rule) {
  Agreement all{.total = lines.size()};
  for (const std::string_view line : lines) all.cursors.push_back({line, line});
  PrefixSearch search(formats, find_rule);
  search.follow(std::move(all));
  return search.take_prefixes();
}

}  // namespace gpuforensics::scan
