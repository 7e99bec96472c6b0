// Lists of token ids, which are a sample in another spelling, and the folders of absolute paths.
#include <algorithm>

#include "base/cursor.hpp"
#include "redact/policy/paths.hpp"
#include "redact/policy/search.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

/// The largest vocabularies have about 260,000 tokens. Labels that are ignored are -100.
constexpr std::int64_t largest_token_id = 300'000;
constexpr std::int64_t ignored_label = -100;

struct NumberList {
  std::size_t count = 0;
  /// Those that are neither small nor round, as sizes are.
  std::size_t irregular = 0;
  bool may_be_tokens = true;
  bool rises = true;
};

NumberList read_numbers(std::string_view list) {
  NumberList numbers;
  std::int64_t last = INT64_MIN;
  for (std::size_t at = 0; at < list.size(); ++at) {
    std::string_view rest = list.substr(at);
    std::string_view word = base::take_while(rest, [](char c) { return base::is_digit(c) || c == '-'; });
    if (word.empty()) continue;
    at += word.size();
    const int sign = base::take(word, "-") ? -1 : 1;
    const std::optional<std::int64_t> digits = base::take_number(word);
    const std::int64_t number = digits && word.empty() ? sign * *digits : INT64_MAX;
    ++numbers.count;
    numbers.may_be_tokens = numbers.may_be_tokens && number <= largest_token_id && number >= ignored_label;
    numbers.irregular +=
        number == ignored_label || (number > 255 && number % 16 != 0 && number % 50 != 0) ? 1 : 0;
    numbers.rises = numbers.rises && number >= std::exchange(last, number);
  }
  return numbers;
}

}  // namespace

std::size_t find_token_ids(SearchPass& search, std::size_t at) {
  static const base::Regex of_sample(
      R"((?i)(?:ids|labels?|tokens|targets?|inputs?|outputs?|prompts?|responses?|seq\w*)\W*(?:(?:tensor|array)\W*)?$)");
  static const base::Regex of_job(
      R"((?i)(?:size|shape|split|rank|dim|numel|len|stride|count|step|milestone|offset|(?:device|gpu|cpu|node|job|host|token)_?id\b|)"
      R"((?:device|gpu|cpu|node|job|stop_token)_ids|pid|port|core|value|channel|bucket)\w*\W*(?:torch\W+size\W*)?$)");
  const std::string_view text = search.text;
  const auto in_list = [](char c) { return base::is_digit(c) || is_one_of(c, ", -"); };
  std::size_t begin = run_begin(text, at - 1, in_list);
  std::size_t end = run_end(text, at - 1, in_list);
  while (text.substr(end).starts_with("...")) end = run_end(text, end + 3, in_list);
  const std::size_t done = std::max(end, at);
  const bool is_bracketed = is_one_of(byte_at(text, begin - 1), "[(");
  if (byte_at(text, end) == '.' || byte_at(text, begin - 1) == '.' || byte_at(text, end) == ':') return done;
  while (begin < end && is_one_of(text[begin], ", ")) ++begin;
  while (end > begin && is_one_of(text[end - 1], ", -")) --end;
  const NumberList numbers = read_numbers(search.slice(begin, end));
  if (!numbers.may_be_tokens || numbers.irregular == 0) return done;
  const std::string_view before = search.slice(line_begin(text, begin, 48), begin);
  if (of_job.occurs_in(before)) return done;
  const bool is_row =
      !is_bracketed && is_one_of(byte_at(text, end), ",]");  // of a tensor that fills several lines
  const bool looks_like_tokens =
      !numbers.rises && numbers.irregular >= 3 && (is_bracketed || (is_row && numbers.count >= 8));
  if (looks_like_tokens || of_sample.occurs_in(before))
    search.add(Class::prompt, search.slice(begin, end), {},
               base::contains(before, "\"") ? ValueNotation::number : ValueNotation::plain);
  return done;
}

std::size_t find_folders(SearchPass& search, std::size_t at) {
  const std::size_t end = run_end(search.text, at, [](char c) { return is_name_char(c) || c == '/'; });
  const std::string_view path = search.slice(at - 2, end);
  const std::string_view folder = path.substr(0, path.rfind('/') + 1);
  if (!search.folders.insert(folder).second) return end;
  for (const std::string_view name : private_parts_of_path(search.policy, search.policy.vocabulary, folder))
    search.add(Class::path, name, base::lower(name), ValueNotation::plain, Use::learn);
  return end;
}

}  // namespace gpuforensics::redact
