#include "base/stamp.hpp"

#include <array>

#include "base/cursor.hpp"

namespace gpuforensics::base {
namespace {

namespace chrono = std::chrono;

constexpr int placeholder_year = 2000;
constexpr std::size_t longest_named_date = 64;

std::optional<Duration> midnight(std::int64_t year, std::int64_t month, std::int64_t day) {
  if (year < 1970 || year > 2200 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const auto date = chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  if (!date.ok()) return std::nullopt;
  return chrono::sys_days(date).time_since_epoch();
}

void add_fraction(std::string_view digits, Stamp& stamp) {
  for (const char digit : digits) {
    if (stamp.resolution == Duration(1)) return;
    stamp.resolution /= 10;
    stamp.value += (digit - '0') * stamp.resolution;
  }
}

void take_fraction(std::string_view& text, Stamp& stamp) {
  if (text.size() < 2 || (text[0] != '.' && text[0] != ',') || !is_digit(text[1])) return;
  text.remove_prefix(1);
  add_fraction(take_while(text, is_digit), stamp);
}

/// "10:15", "10:15:02" or "10:15:02.408", as the time since midnight.
std::optional<Stamp> take_clock(std::string_view& text) {
  const auto hour = take_number(text, 1, 2);
  const auto minute = hour && take(text, ":") ? take_number(text, 2, 2) : std::nullopt;
  if (!minute || *hour > 23 || *minute > 59) return std::nullopt;
  Stamp stamp{Stamp::Kind::zoneless, {}, chrono::hours(*hour) + chrono::minutes(*minute), chrono::minutes(1)};
  if (!take(text, ":")) return stamp;
  const auto second = take_number(text, 2, 2);
  if (!second || *second > 60) return std::nullopt;
  stamp.value += chrono::seconds(*second);
  stamp.resolution = chrono::seconds(1);
  take_fraction(text, stamp);
  return stamp;
}

void take_zone(std::string_view& text, Stamp& stamp) {
  std::string_view rest = text;
  const bool spaced = take(rest, " ");
  const bool utc = take(rest, "UTC") || take(rest, "GMT") || (!spaced && take(rest, "Z"));
  const std::size_t before = rest.size();
  const auto offset = take_utc_offset(rest);
  if (!utc && (!offset || before - rest.size() < (spaced ? 5U : 3U))) return;
  if (!rest.empty() && is_alnum(rest.front())) return;
  stamp.kind = Stamp::Kind::wall;
  stamp.utc_offset = offset;
  stamp.value -= offset.value_or(chrono::minutes(0));
  text = rest;
}

/// As `take_clock`, and the " AM" or " PM" after it.
std::optional<Stamp> take_spoken_clock(std::string_view& text) {
  auto stamp = take_clock(text);
  std::string_view rest = text;
  const bool is_afternoon = take(rest, " PM");
  if (!stamp || !(is_afternoon || take(rest, " AM")) || (!rest.empty() && is_alnum(rest.front())))
    return stamp;
  constexpr chrono::hours half_day(12);
  stamp->value = stamp->value % half_day + (is_afternoon ? half_day : chrono::hours(0));
  text = rest;
  return stamp;
}

std::optional<Stamp> take_time_on(std::optional<Duration> date, std::string_view& text) {
  auto stamp = date ? take_spoken_clock(text) : std::nullopt;
  if (!stamp) return std::nullopt;
  stamp->value += *date;
  take_zone(text, *stamp);
  return stamp;
}

/// " 11月 16日 星期六 13:31:02", after the year.
std::optional<Stamp> take_date_in_chinese(std::int64_t year, std::string_view& text) {
  take_spaces(text);
  const auto month = take_number(text, 1, 2);
  const auto day = month && take(text, "月") ? (take_spaces(text), take_number(text, 1, 2)) : std::nullopt;
  if (!day || !take(text, "日")) return std::nullopt;
  take_while(text, [](char c) { return c == ' ' || (c & 0x80) != 0; });
  return take_time_on(midnight(year, *month, *day), text);
}

std::optional<Stamp> take_numeric_date(std::string_view& text) {
  const auto year = take_number(text, 4, 4);
  if (year && take(text, "年")) return take_date_in_chinese(*year, text);
  const auto month = year && take_one_of(text, "-/") ? take_number(text, 1, 2) : std::nullopt;
  const auto day = month && take_one_of(text, "-/") ? take_number(text, 1, 2) : std::nullopt;
  if (!day || !(take(text, ", ") || take_one_of(text, "T _:-"))) return std::nullopt;
  return take_time_on(midnight(*year, *month, *day), text);
}

/// "11月 " or "11월 ", as Chinese, Japanese and Korean locales print a month.
std::optional<std::int64_t> take_numbered_month(std::string_view& text) {
  std::string_view rest = text;
  const auto month = take_number(rest, 1, 2);
  if (!month || !(take(rest, "月") || take(rest, "월")) || take_spaces(rest) == 0) return std::nullopt;
  text = rest;
  return month;
}

/// English, and the abbreviations that German, French and Spanish locales print differently.
std::optional<std::int64_t> take_month(std::string_view& text) {
  if (const auto numbered = take_numbered_month(text)) return numbered;
  static constexpr std::array<std::string_view, 12> names{
      " jan janv ene ",  " feb févr ",       " mar mär mrz mars ", " apr avr avril abr ", " may mai ",
      " jun juin june ", " jul juil july ",  " aug août ago ",     " sep sept ",          " oct okt ",
      " nov ",           " dec dez déc dic "};
  std::string_view rest = text;
  const std::string_view word = take_while(rest, [](char c) { return is_alpha(c) || (c & 0x80) != 0; });
  take(rest, ".");
  if (word.size() < 3 || word.size() > 5 || (take_spaces(rest) == 0 && !take(rest, "/")) || rest.empty() ||
      !is_digit(rest.front())) {
    return std::nullopt;
  }
  const std::string key = " " + lower(word) + " ";
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (contains(names[i], key)) {
      text = rest;
      return i + 1;
    }
  }
  return std::nullopt;
}

/// "03 Mar 2026 02:14:07" or "03/Mar/2026:02:14:07".
std::optional<Stamp> take_date_with_day_first(std::string_view& text) {
  const auto day = take_number(text, 1, 2);
  const auto month = day && take_one_of(text, " /") ? take_month(text) : std::nullopt;
  const auto year = month ? take_number(text, 4, 4) : std::nullopt;
  if (!year || !take_one_of(text, " :")) return std::nullopt;
  return take_time_on(midnight(*year, *month, *day), text);
}

std::optional<Stamp> take_date_with_number_first(std::string_view& text) {
  return text.size() > 2 && is_digit(text[1]) && is_digit(text[2]) ? take_numeric_date(text)
                                                                   : take_date_with_day_first(text);
}

bool is_weekday(std::string_view word) {
  return word.size() >= 3 && contains("Mon, Tue, Wed, Thu, Fri, Sat, Sun,", word) && is_upper(word.front());
}

/// "Mar  3 02:14:07", "Mar 03 2026 02:14:07", "Mar 3, 2026 @ 02:14:07", "Tue 2026-03-03 02:14:07" or "Tue Mar
/// 3 02:14:07 [UTC] 2026".
std::optional<Stamp> take_named_date(std::string_view& text) {
  // Many lines open with a short word and a number, as in "step 12", but few go on to a time of day.
  const std::size_t colon = text.substr(0, longest_named_date).find(':');
  if (colon == std::string_view::npos || colon == 0 || !is_digit(text[colon - 1])) return std::nullopt;
  auto month = take_month(text);
  const bool has_weekday = !month;
  if (has_weekday) {
    const std::size_t space = text.substr(0, 6).find(' ');
    if (space == std::string_view::npos || space < 2) return std::nullopt;
    const std::string_view weekday = text.substr(0, space);
    const auto is_in_name = [](char c) { return is_alpha(c) || (c & 0x80) != 0 || c == '.' || c == ','; };
    if (!std::all_of(weekday.begin(), weekday.end(), is_in_name)) return std::nullopt;
    text.remove_prefix(space + 1);
    month = take_month(text);
    if (!month && is_weekday(weekday)) return take_date_with_number_first(text);
  }
  const auto day = month ? take_number(text, 1, 2) : std::nullopt;
  take(text, ",");
  if (!day || take_spaces(text) == 0) return std::nullopt;
  auto year = take_number(text, 4, 4);
  take_while(text, [&year](char c) { return c == ' ' || (year && (c == '@' || c == ',')); });
  auto stamp = take_spoken_clock(text);
  if (!stamp) return std::nullopt;
  if (std::string_view rest = text; !year && has_weekday && take(rest, " ")) {
    const std::string_view zone = take_while(rest, is_upper);
    take(rest, " ");
    year = take_number(rest, 4, 4);
    if (year) text = rest;
    if (year && (zone == "UTC" || zone == "GMT")) stamp->kind = Stamp::Kind::wall;
  }
  const auto date = midnight(year.value_or(placeholder_year), *month, *day);
  if (!date) return std::nullopt;
  stamp->value += *date;
  if (!year) stamp->kind = Stamp::Kind::yearless;
  return stamp;
}

}  // namespace

std::optional<Stamp> take_stamp(std::string_view& text) {
  if (text.size() < 11) return std::nullopt;
  std::string_view rest = text;
  const bool is_numeric = is_digit(rest[0]) && ((rest[1] | rest[2]) & 0x80) == 0;
  const auto stamp = is_numeric ? take_date_with_number_first(rest) : take_named_date(rest);
  if (stamp) text = rest;
  return stamp;
}

std::optional<Stamp> take_time_on_day(std::string_view& text, std::int64_t month, std::int64_t day) {
  std::string_view rest = text;
  const auto date = midnight(placeholder_year, month, day);
  auto stamp = date ? take_clock(rest) : std::nullopt;
  if (!stamp) return std::nullopt;
  stamp->kind = Stamp::Kind::yearless;
  stamp->value += *date;
  text = rest;
  return stamp;
}

std::optional<Stamp> take_time_of_day(std::string_view& text) {
  std::string_view rest = text;
  const auto stamp = take_clock(rest);
  if (!stamp || stamp->resolution > chrono::seconds(1)) return std::nullopt;
  text = rest;
  return stamp;
}

std::optional<Stamp> take_epoch(std::string_view& text) {
  // Ten digits that start with 1 or 2 are the seconds of the years 2001 to 2065.
  constexpr std::size_t second_digits = 10;
  constexpr std::size_t nanosecond_digits = 19;
  std::string_view rest = text;
  const std::string_view digits = take_while(rest, is_digit);
  if (digits.size() < second_digits || digits.size() > nanosecond_digits ||
      (digits.size() - second_digits) % 3 != 0 || (digits.front() != '1' && digits.front() != '2'))
    return std::nullopt;
  std::string_view seconds = digits.substr(0, second_digits);
  Stamp stamp{Stamp::Kind::wall, {}, chrono::seconds(take_number(seconds).value_or(0)), chrono::seconds(1)};
  add_fraction(digits.substr(second_digits), stamp);
  if (rest.starts_with('.')) take_fraction(rest, stamp);
  text = rest;
  return stamp;
}

std::optional<Stamp> take_uptime(std::string_view& text) {
  std::string_view rest = text;
  const auto whole = take_number(rest, 1, 9);
  if (!whole) return std::nullopt;
  Stamp stamp{Stamp::Kind::since_boot, {}, chrono::seconds(*whole), chrono::seconds(1)};
  take_fraction(rest, stamp);
  text = rest;
  return stamp;
}

std::optional<chrono::minutes> take_utc_offset(std::string_view& text) {
  std::string_view rest = text;
  if (!take_one_of(rest, "+-")) return std::nullopt;
  std::optional<std::int64_t> hours;
  std::optional<std::int64_t> minutes = 0;
  if (const auto packed = take_number(rest, 4, 4)) {
    hours = *packed / 100;
    minutes = *packed % 100;
  } else {
    hours = take_number(rest, 1, 2);
    if (rest.size() >= 3 && rest[0] == ':' && is_digit(rest[1])) {
      rest.remove_prefix(1);
      minutes = take_number(rest, 2, 2);
    }
  }
  if (!hours || !minutes || *hours > 14 || *minutes > 59) return std::nullopt;
  const chrono::minutes offset((*hours * 60 + *minutes) * (text.front() == '-' ? -1 : 1));
  text = rest;
  return offset;
}

Duration in_year(const Stamp& yearless, int year) {
  const chrono::sys_days day(chrono::floor<chrono::days>(yearless.value));
  const chrono::year_month_day date(day);
  const chrono::sys_days moved(chrono::year(year) / date.month() / date.day());
  return yearless.value + (moved - day);
}

int year_of(Duration reading) {
  return static_cast<int>(
      chrono::year_month_day(chrono::sys_days(chrono::floor<chrono::days>(reading))).year());
}

}  // namespace gpuforensics::base
