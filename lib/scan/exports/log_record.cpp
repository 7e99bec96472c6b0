#include "scan/exports/log_record.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/cursor.hpp"
#include "base/limits.hpp"

namespace gpuforensics::scan {
namespace {

/// Keys can be data, such as ids, and then there is no end to them.
constexpr std::size_t most_remembered_keys = 4096;
/// Docker cuts lines at 16 KiB. Log shippers reuse its keys for whole lines without a line feed.
constexpr std::size_t shortest_fragment = 8 * base::kib;

template <typename Accepts>
std::string name_from(const RecordField* field, Accepts accepts) {
  constexpr std::size_t longest_name = 200;
  std::string name = field != nullptr ? field->value.substr(0, longest_name) : "";
  std::replace_if(
      name.begin(), name.end(), [&](char c) { return !accepts(c); }, '_');
  return name;
}

void set_time(std::string_view value, LogRecord& record) {
  const auto stamp = parse_record_time(value);
  if (!stamp) return;
  record.stamp = *stamp;
  std::string_view rest = value;
  const bool is_date = base::take_stamp(rest).has_value();
  record.time =
      is_date ? std::string(value.data(), rest.data()) : base::format_time(base::Time(stamp->value));
}

std::string_view word_for(LogLevel level) {
  constexpr std::array words{"", "DEBUG", "INFO", "WARNING", "ERROR", "FATAL"};
  return words.at(static_cast<std::size_t>(level));
}

}  // namespace

std::optional<base::Stamp> parse_record_time(std::string_view value) {
  if (const auto stamp = base::take_stamp(value)) {
    // Go prints the zone's name after its offset.
    base::take_spaces(value);
    base::take_while(value, base::is_upper);
    return value.empty() ? stamp : std::nullopt;
  }
  const auto epoch = base::take_epoch(value);
  return value.empty() ? epoch : std::nullopt;
}

std::string prefix_of(const LogRecord& record) {
  if (!record.is_record) return {};
  std::string prefix = record.lead + record.time;
  if (record.from_kernel) {
    if (!record.host.empty()) prefix += record.time.empty() ? record.host + ":" : " " + record.host;
    prefix += prefix.empty() ? "kernel: " : " kernel: ";
    constexpr std::int64_t million = 1'000'000;
    if (record.uptime_us)
      prefix += fmt::format("[{}.{:06}] ", *record.uptime_us / million, *record.uptime_us % million);
    return prefix;
  }
  std::string labels;
  if (!record.host.empty()) labels += " host=" + record.host;
  if (!record.source.empty()) labels += " source=" + record.source;
  if (!record.rank.empty()) labels += " rank=" + record.rank;
  // A service that wraps a program's output calls every line "info", whatever it says.
  if (record.level >= LogLevel::warning) labels.append(" level=").append(word_for(record.level));
  if (labels.empty() && record.time.empty()) return prefix;
  if (labels.empty() && !record.stream.empty())
    return fmt::format("{} {} {} ", prefix, record.stream, record.is_fragment ? 'P' : 'F');
  return prefix + (record.time.empty() ? "-" : "") + labels + " | ";
}

const std::optional<KeyMeaning>& RecordBuilder::meaning_of(const std::string& key) {
  if (const auto known = meanings_.find(key); known != meanings_.end()) return known->second;
  if (meanings_.size() >= most_remembered_keys) meanings_.clear();
  return meanings_[key] = key == message_key_ ? KeyMeaning{KeyRole::message, 0} : formats_.meaning_of(key);
}

RecordBuilder::Chosen RecordBuilder::choose(const std::vector<RecordField>& fields) {
  Chosen chosen{};
  std::array<int, std::tuple_size_v<Chosen>> orders{};
  for (const RecordField& field : fields) {
    const std::optional<KeyMeaning> meaning = meaning_of(field.key);
    if (!meaning) continue;
    const auto role = static_cast<std::size_t>(meaning->role);
    if (chosen.at(role) != nullptr && orders.at(role) <= meaning->order) continue;
    const bool is_usable = meaning->role == KeyRole::message ? !field.is_number
                           : meaning->role == KeyRole::time  ? parse_record_time(field.value).has_value()
                                                             : !field.value.empty();
    if (!is_usable) continue;
    chosen.at(role) = &field;
    orders.at(role) = meaning->order;
  }
  return chosen;
}

LogRecord RecordBuilder::context_of(const std::vector<RecordField>& fields, const Chosen& chosen) {
  const auto field_for = [&chosen](KeyRole role) { return chosen.at(static_cast<std::size_t>(role)); };
  const auto value_for = [&](KeyRole role) {
    return field_for(role) != nullptr ? std::string_view(field_for(role)->value) : "";
  };
  LogRecord record;
  set_time(value_for(KeyRole::time), record);
  // Under an unlisted key, only a date is surely a time: a long number may be an id.
  for (auto field = fields.begin(); !record.stamp && field != fields.end(); ++field) {
    const std::string key = base::lower(field->key);
    if (base::contains(field->value, ":") ||
        base::contains_any(key, {"time", "date", "stamp", "epoch", "_at"}))
      set_time(field->value, record);
  }
  const std::string host = name_from(field_for(KeyRole::host), is_host_character);
  if (host == value_for(KeyRole::host) && !base::parse_int(host)) record.host = host;
  record.source = field_for(KeyRole::pod) != nullptr
                      ? "pod/" + name_from(field_for(KeyRole::pod), is_host_character)
                      : name_from(field_for(KeyRole::source), is_path_character);
  if (base::numbered<base::Rank>(base::parse_int(value_for(KeyRole::rank))))
    record.rank = value_for(KeyRole::rank);
  record.level = formats_.level_named(value_for(KeyRole::level));
  if (value_for(KeyRole::stream) == "stdout" || value_for(KeyRole::stream) == "stderr")
    record.stream = value_for(KeyRole::stream);
  if (record.source == "stdout" || record.source == "stderr") record.source.clear();
  if (const auto uptime = base::parse_int(value_for(KeyRole::uptime)); uptime >= 0) record.uptime_us = uptime;
  const std::string_view program = value_for(KeyRole::program);
  record.from_kernel = program == "kernel" || program == "kern" || (program.empty() && record.uptime_us);
  return record;
}

/// A structured log keeps beside its message what a plain one would print: counters, and the traceback.
void RecordBuilder::add_details(const std::vector<RecordField>& fields, LogRecord& record) {
  std::string later_lines;
  for (const RecordField& field : fields) {
    const std::optional<KeyMeaning> meaning = meaning_of(field.key);
    if (!meaning || field.value.empty()) continue;
    if (meaning->role == KeyRole::counter && base::parse_double(field.value))
      record.message += " " + field.key + "=" + field.value;
    if (meaning->role == KeyRole::detail && !field.is_number) later_lines += "\n" + field.value;
  }
  record.message += later_lines;
}

std::optional<LogRecord> RecordBuilder::build(const std::vector<RecordField>& fields) {
  const Chosen chosen = choose(fields);
  LogRecord record = context_of(fields, chosen);
  const RecordField* message = chosen.at(static_cast<std::size_t>(KeyRole::message));
  if (message == nullptr) {
    for (const RecordField& field : fields) {
      if (record.stamp && running_text_.size() < most_remembered_keys && base::contains(field.value, " ") &&
          !parse_record_time(field.value))
        running_text_[field.key] += field.value.size();
    }
    return std::nullopt;
  }
  record.line = message->line;
  record.message = message->value;
  record.is_fragment =
      !record.stream.empty() && record.message.size() >= shortest_fragment && !record.message.ends_with('\n');
  while (record.message.ends_with('\n') || record.message.ends_with('\r')) record.message.pop_back();
  add_details(fields, record);
  return record;
}

void RecordBuilder::inherit(const std::vector<RecordField>& fields, std::span<LogRecord> records) {
  if (records.empty()) return;
  const LogRecord outer = context_of(fields, choose(fields));
  for (LogRecord& record : records) {
    if (record.host.empty()) record.host = outer.host;
    if (record.source.empty()) record.source = outer.source;
    if (record.rank.empty()) record.rank = outer.rank;
    record.from_kernel |= outer.from_kernel;
    if (records.size() == 1 && !record.stamp) {
      record.stamp = outer.stamp;
      record.time = outer.time;
    }
  }
}

std::string RecordBuilder::likeliest_message_key() const {
  const auto most = std::max_element(running_text_.begin(), running_text_.end(),
                                     [](const auto& a, const auto& b) { return a.second < b.second; });
  return most != running_text_.end() ? most->first : "";
}

}  // namespace gpuforensics::scan
