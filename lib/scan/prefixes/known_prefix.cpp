#include "scan/prefixes/known_prefix.hpp"

#include <algorithm>
#include <tuple>

#include "base/cursor.hpp"

namespace gpuforensics::scan {
namespace {

using Layer = KnownPrefix::Layer;

std::string_view text_of(const FoundPrefix& found, const FormMatch::Value& value) {
  return {found.start + value.offset, value.size};
}

std::optional<std::int64_t> first_number_in(std::string_view text) {
  base::take_while(text, [](char c) { return !base::is_digit(c); });
  return base::take_number(text);
}

bool can_follow(const KnownPrefix& prefix, const Peeling& peeling) {
  if (prefix.layer <= Layer::launcher) return peeling.layer <= Layer::launcher;
  return prefix.layer != Layer::process || !peeling.line.from_kernel;
}

bool repeats_what_is_known(const FoundPrefix& found, const Line& line) {
  for (std::size_t i = 0; i < found.match.count; ++i) {
    const Field field = found.match.values[i].field;
    if ((field == Field::rank && line.rank) || (field == Field::task && line.task) ||
        (field == Field::label && (line.task || !line.label.empty() || !line.host.empty())))
      return true;
  }
  return false;
}

bool meets(const KnownPrefix::Condition& condition, const FoundPrefix& found, std::string_view text) {
  const auto holds_for = [&](std::string_view value) {
    return condition.expression->occurs_in(value) == condition.must_match;
  };
  if (condition.field == Field::prefix) return holds_for({found.start, found.match.size});
  if (condition.field == Field::message) return holds_for(base::trim(found.rest_of(text).substr(0, 200)));
  for (std::size_t i = 0; i < found.match.count; ++i) {
    const FormMatch::Value& value = found.match.values[i];
    if (value.field == condition.field && !holds_for(text_of(found, value))) return false;
  }
  return true;
}

bool is_acceptable(const FoundPrefix& found, std::string_view text, const Line& line) {
  const KnownPrefix& prefix = *found.prefix;
  return !(prefix.weak && repeats_what_is_known(found, line)) &&
         std::all_of(prefix.conditions.begin(), prefix.conditions.end(),
                     [&](const auto& condition) { return meets(condition, found, text); });
}

/// Notes the host, pod or rank among labels such as `container="main", node_name="gpu07"`.
void apply_labels(const LogFormats& formats, std::string_view text, Peeling& peeling) {
  while (!text.empty()) {
    base::take_while(text, [](char c) { return !is_path_character(c); });
    const std::string_view key = base::take_while(text, is_path_character);
    if (!base::take(text, "=")) continue;
    base::take_one_of(text, "\"'");
    const std::string_view value = base::take_while(text, is_path_character);
    const auto meaning = value.empty() ? std::nullopt : formats.meaning_of(key);
    if (!meaning) continue;
    if (meaning->role == KeyRole::host) apply_field(formats, Field::host, value, peeling);
    if (meaning->role == KeyRole::rank) apply_field(formats, Field::rank, value, peeling);
    if (meaning->role == KeyRole::pod || (meaning->role == KeyRole::source && peeling.line.source.empty()))
      peeling.line.source = value;
  }
}

/// A date without a year, put together from {month}, {day} or {month_day} and then {clock}.
void apply_date_parts(const FoundPrefix& found, Line& line) {
  std::int64_t month = 0;
  std::int64_t day = 0;
  const char* start = nullptr;
  for (std::size_t i = 0; i < found.match.count; ++i) {
    const Field field = found.match.values[i].field;
    if (field < Field::month || field > Field::clock) continue;
    std::string_view text = text_of(found, found.match.values[i]);
    if (start == nullptr) start = text.data();
    const std::int64_t number = first_number_in(text).value_or(0);
    if (field == Field::month) month = number;
    if (field == Field::day) day = number;
    if (field == Field::month_day) std::tie(month, day) = std::pair(number / 100, number % 100);
    auto stamp = field == Field::clock ? base::take_time_on_day(text, month, day) : std::nullopt;
    if (!stamp) continue;
    if (found.prefix->whole_seconds) {
      stamp->value = std::chrono::floor<std::chrono::seconds>(stamp->value);
      stamp->resolution = std::chrono::seconds(1);
    }
    note_stamp(line, *stamp, {start, text.data()});
  }
}

}  // namespace

void note_stamp(Line& line, const base::Stamp& stamp, std::string_view text) {
  if (stamp.kind > line.stamp.kind) {
    if (line.stamp) line.other_stamp = line.stamp;
    line.stamp = stamp;
    line.stamp_text = text;
  } else if (stamp.kind != line.stamp.kind && !line.other_stamp) {
    line.other_stamp = stamp;
  }
}

FoundPrefix find_prefix(const LogFormats& formats, std::string_view text, Peeling& peeling,
                        Recurring recurring, const KnownPrefix* only) {
  std::string_view start = text;
  const bool is_indented = base::take_spaces(start) > 0;
  // A terminal echoes an interrupt in front of whatever is printed next.
  base::take(start, "^C");
  if (start.empty()) return {};

  // Conditions cost the most, so they are tested last, and only until the best match passes them.
  constexpr std::size_t most_matches = 8;
  std::array<FoundPrefix, most_matches> matches;
  std::size_t count = 0;
  std::vector<KnownForm>* fitted = nullptr;
  const auto try_form = [&](const KnownForm& known) {
    const KnownPrefix& prefix = *known.prefix;
    const bool is_allowed = only != nullptr
                                ? &prefix == only
                                : (!prefix.recurring || recurring == Recurring::included) &&
                                      (!is_indented || prefix.indented) && can_follow(prefix, peeling);
    if (!is_allowed || count == most_matches ||
        !known.form->match(start, formats.levels_of(prefix), peeling.stamps, matches[count].match))
      return;
    matches[count].prefix = &prefix;
    matches[count++].start = start.data();
    if (fitted != nullptr) fitted->push_back(known);
  };
  if (peeling.memory == nullptr) {
    formats.forms().for_each({start, peeling.stamps}, try_form);
  } else if (const auto [entry, is_new] = peeling.memory->try_emplace(peeling.wording + text.size());
             is_new) {
    fitted = &entry.value();
    formats.forms().for_each({start, peeling.stamps}, try_form);
  } else {
    std::ranges::for_each(entry->second, try_form);
  }
  const auto merit = [](const FoundPrefix& found) {
    return std::tuple(found.match.size, found.match.exactness, !found.prefix->conditions.empty());
  };
  for (;;) {
    FoundPrefix* best = nullptr;
    for (std::size_t i = 0; i < count; ++i) {
      if (matches[i] && (best == nullptr || merit(matches[i]) >= merit(*best))) best = &matches[i];
    }
    if (best == nullptr) return {};
    if (is_acceptable(*best, text, peeling.line)) return *best;
    best->prefix = nullptr;
  }
}

void apply_field(const LogFormats& formats, Field field, std::string_view value, Peeling& peeling) {
  Line& line = peeling.line;
  std::string_view rest = value;
  std::optional<base::Stamp> stamp;
  switch (field) {
    case Field::time:
    case Field::zoned_time:
      stamp = peeling.stamps.take(rest);
      break;
    case Field::epoch:
      stamp = base::take_epoch(rest);
      break;
    case Field::uptime:
      stamp = base::take_uptime(rest);
      break;
    case Field::uptime_us:
      stamp = {base::Stamp::Kind::since_boot,
               {},
               base::Duration(base::take_number(rest, 1, 15).value_or(0)),
               base::Duration(1)};
      break;
    case Field::host:
      value = base::take_while(rest, is_host_character);
      if (value != "-" && value != "localhost" && !value.starts_with("localhost.")) line.host = value;
      break;
    case Field::label:
      line.label = value;
      break;
    case Field::source:
      if (line.source.empty()) line.source = value;
      break;
    case Field::rank:
      line.rank = base::numbered<base::Rank>(first_number_in(value));
      break;
    case Field::local_rank:
      line.local_rank = base::numbered<base::LocalRank>(first_number_in(value));
      break;
    case Field::task:
      line.task = base::numbered<base::Task>(first_number_in(value));
      break;
    case Field::pid:
      line.pid = first_number_in(value);
      break;
    case Field::cuda_device:
      line.cuda_device = base::numbered<int>(first_number_in(value));
      break;
    case Field::level:
      line.level = formats.level_named(value);
      break;
    case Field::labels:
      apply_labels(formats, value, peeling);
      break;
    default:
      break;
  }
  if (stamp) note_stamp(line, *stamp, value);
}

void apply_prefix(const LogFormats& formats, const FoundPrefix& found, Peeling& peeling) {
  const KnownPrefix& prefix = *found.prefix;
  Line& line = peeling.line;
  const std::optional<base::Rank> outer_rank = line.rank;
  for (std::size_t i = 0; i < found.match.count; ++i) {
    const FormMatch::Value& value = found.match.values[i];
    if (value.field == Field::level) {
      line.level = level_of(formats.levels_of(prefix), text_of(found, value));
    } else if (value.field == Field::clock) {
      apply_date_parts(found, line);
    } else {
      apply_field(formats, value.field, text_of(found, value), peeling);
    }
  }
  // A launcher can be told to write the local rank just as the process then writes its global one.
  if (peeling.previous == &prefix && outer_rank && outer_rank != line.rank && !line.local_rank)
    line.local_rank = base::LocalRank{base::number(*outer_rank)};
  line.from_kernel |= prefix.layer == Layer::kernel;
  peeling.layer = std::max(peeling.layer, prefix.layer);
  peeling.previous = &prefix;
  if (peeling.used != nullptr) peeling.used->push_back(&prefix);
}

bool opens_line(const LogFormats& formats, std::string_view text) {
  base::take_spaces(text);
  if (formats.has_opening(text)) return true;
  Peeling peeling;
  const FoundPrefix found = find_prefix(formats, text, peeling);
  return found && found.prefix->opens_line;
}

}  // namespace gpuforensics::scan
