#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/stamp.hpp"
#include "scan/log_formats.hpp"

// One entry of a log service's export, whatever its syntax: a message, and what the service knew about it.
namespace gpuforensics::scan {

struct RecordField {
  /// With the keys of the objects around it, joined by dots.
  std::string key;
  std::string value;
  std::uint64_t line = 0;
  bool is_number = false;
};

struct LogRecord {
  /// The line of the file on which its message starts.
  std::uint64_t line = 0;
  std::string message;
  /// False for a line between the records that is none itself. It has only `message`, and perhaps `stamp`.
  bool is_record = true;
  /// Its message holds the file's own line breaks, not escaped ones.
  bool spans_lines = false;

  /// What stood before it on its line.
  std::string lead;
  std::string time;
  base::Stamp stamp;
  std::string host;
  std::string source;
  std::string rank;
  LogLevel level = LogLevel::none;
  /// "stdout" or "stderr", from a container runtime.
  std::string stream;
  /// The runtime cut a long line, and the next record of this stream goes on with it.
  bool is_fragment = false;
  bool from_kernel = false;
  std::optional<std::int64_t> uptime_us;
};

/// What goes before each line of the record's message, in a form that the built-in prefixes read back:
/// "2026-03-04T10:15:02Z host=gpu07 | ".
std::string prefix_of(const LogRecord& record);

/// Makes records of fields, by the keys that the rule files list.
class RecordBuilder {
 public:
  /// `message_key`, if given, holds the message where no listed key does.
  explicit RecordBuilder(const LogFormats& formats, std::string message_key = {})
      : formats_(formats), message_key_(std::move(message_key)) {}

  /// Empty unless one of the fields is a message.
  std::optional<LogRecord> build(const std::vector<RecordField>& fields);
  /// Gives `records` the host and source that the object around them names, and a lone one its time.
  void inherit(const std::vector<RecordField>& fields, std::span<LogRecord> records);

  /// Of the fields that had a time but no listed message, the key with the most running text. It may be
  /// empty.
  std::string likeliest_message_key() const;
  const LogFormats& formats() const { return formats_; }

 private:
  using Chosen = std::array<const RecordField*, static_cast<std::size_t>(KeyRole::program) + 1>;

  const std::optional<KeyMeaning>& meaning_of(const std::string& key);
  Chosen choose(const std::vector<RecordField>& fields);
  LogRecord context_of(const std::vector<RecordField>& fields, const Chosen& chosen);
  void add_details(const std::vector<RecordField>& fields, LogRecord& record);

  const LogFormats& formats_;
  std::string message_key_;
  std::unordered_map<std::string, std::optional<KeyMeaning>> meanings_;
  std::map<std::string, std::size_t> running_text_;
};

/// A whole value that is a date and time, or a count since 1970.
std::optional<base::Stamp> parse_record_time(std::string_view value);

}  // namespace gpuforensics::scan
