#include <algorithm>
#include <iterator>

#include "base/cursor.hpp"
#include "base/json.hpp"
#include "scan/byte_counts.hpp"
#include "scan/exports/record_syntax.hpp"

namespace gpuforensics::scan {
namespace {

/// No service has more in one record. Beyond this it is data, and is not kept.
constexpr std::size_t most_fields = 512;

/// Lets the parser's listener see how far the parser has read.
struct SharedPosition {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char** at;

  reference operator*() const { return **at; }
  SharedPosition& operator++() {
    ++*at;
    return *this;
  }
  bool operator==(const SharedPosition& other) const { return *at == *other.at; }
};

/// Finds the records in one JSON value as it is parsed. The whole value, and each object or array within an
/// array, is an "item": a record if one of its fields is a message, and otherwise the context of those in it.
class JsonRecordFinder : public nlohmann::json_sax<base::Json> {
 public:
  JsonRecordFinder(std::string_view text, std::uint64_t line, RecordBuilder& builder,
                   std::vector<LogRecord>& records)
      : position_(text.data()),
        end_(text.data() + text.size()),
        counted_to_(text.data()),
        line_(line),
        builder_(builder),
        records_(records) {}

  /// False if the value is broken. The records before that place are kept.
  bool parse() {
    const bool is_whole = base::Json::sax_parse(SharedPosition{&position_}, SharedPosition{&end_}, this,
                                                base::Json::input_format_t::json, false);
    for (; !items_.empty(); items_.pop_back())
      builder_.inherit(items_.back().fields, std::span(records_).subspan(items_.back().first_record));
    return is_whole;
  }
  const char* position() const { return position_; }

  bool null() override { return add("", false); }
  bool boolean(bool /*value*/) override { return add("", true); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value), true); }
  bool number_unsigned(number_unsigned_t value) override;
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add(text, true); }
  bool string(string_t& value) override { return add(std::move(value), false); }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return open(false); }
  bool start_array(std::size_t /*size*/) override { return open(true); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    key_.resize(containers_.back().key_size);
    key_.append(key_.empty() ? "" : ".").append(name);
    return true;
  }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::detail::exception& /*error*/) override {
    return false;
  }

 private:
  struct Container {
    bool is_array = false;
    bool is_item = false;
    std::size_t key_size = 0;
  };
  struct Item {
    std::vector<RecordField> fields;
    std::size_t first_record = 0;
    /// The key of the array that holds it.
    std::string outer_key;
  };

  bool open(bool is_array);
  bool close();
  bool add(std::string value, bool is_number);
  void name_cells(std::vector<RecordField>& cells) const;
  bool joins_outer_item(Item& item);

  const char* position_;
  const char* end_;
  const char* counted_to_;
  std::uint64_t line_;
  RecordBuilder& builder_;
  std::vector<LogRecord>& records_;
  std::vector<Container> containers_;
  std::vector<Item> items_;
  std::string key_;
  /// Of a table whose rows are arrays.
  std::vector<std::string> column_names_;
};

bool names_columns(std::string_view key) { return key.ends_with("columns") || key.ends_with("fields"); }

bool JsonRecordFinder::open(bool is_array) {
  const bool is_item = containers_.empty() || containers_.back().is_array;
  if (is_item) items_.push_back({.first_record = records_.size(), .outer_key = std::exchange(key_, {})});
  if (is_array && names_columns(key_)) column_names_.clear();
  containers_.push_back({is_array, is_item, key_.size()});
  return containers_.size() <= base::Limits{}.nesting;
}

bool JsonRecordFinder::add(std::string value, bool is_number) {
  if (items_.empty()) return true;
  line_ += count_line_feeds({std::exchange(counted_to_, position_), position_});
  if (containers_.back().is_array && names_columns(key_) && column_names_.size() < most_fields)
    column_names_.push_back(value);
  if (items_.back().fields.size() < most_fields)
    items_.back().fields.push_back({key_, std::move(value), line_, is_number});
  return true;
}

/// The journal writes a message that is not plain text as an array of bytes.
bool JsonRecordFinder::number_unsigned(number_unsigned_t value) {
  if (containers_.empty() || !containers_.back().is_array || key_ != "MESSAGE")
    return add(std::to_string(value), true);
  std::vector<RecordField>& fields = items_.back().fields;
  if (fields.empty() || fields.back().key != key_) add("", false);
  fields.back().value += static_cast<char>(value);
  return true;
}

/// A row has the names that its table gave its columns. Without any, it may be a time and then a message.
void JsonRecordFinder::name_cells(std::vector<RecordField>& cells) const {
  if (cells.size() == column_names_.size()) {
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i].key = column_names_[i];
  } else if (!cells.empty() && parse_record_time(cells.front().value)) {
    cells.front().key = "time";
    const auto longest = std::max_element(cells.begin() + 1, cells.end(), [](const auto& a, const auto& b) {
      return a.value.size() < b.value.size();
    });
    if (longest != cells.end() && !base::parse_double(longest->value)) longest->key = "message";
  }
}

/// Some services write a field as an object of its own, such as {"field": "@message", "value": "text"}, and
/// describe a column as {"name": "Message", "type": "string"}.
bool JsonRecordFinder::joins_outer_item(Item& item) {
  const auto name = std::find_if(item.fields.begin(), item.fields.end(), [](const RecordField& field) {
    return field.key == "field" || field.key == "key" || field.key == "name";
  });
  if (name == item.fields.end() || items_.empty()) return false;
  if (names_columns(item.outer_key) && column_names_.size() < most_fields)
    column_names_.push_back(name->value);
  RecordField& other = name == item.fields.begin() ? item.fields.back() : item.fields.front();
  if (item.fields.size() != 2 || !other.key.starts_with("value")) return false;
  other.key = name->value;
  if (items_.back().fields.size() < most_fields) items_.back().fields.push_back(std::move(other));
  return true;
}

bool JsonRecordFinder::close() {
  const Container closed = containers_.back();
  containers_.pop_back();
  key_.resize(closed.key_size);
  if (!closed.is_item) return true;
  Item item = std::move(items_.back());
  items_.pop_back();
  key_ = item.outer_key;
  if (!closed.is_array && joins_outer_item(item)) return true;
  if (closed.is_array && !item.fields.empty() && item.fields.front().key.empty()) name_cells(item.fields);

  // A reply can have a "message" of its own beside its records, and a record can hold a list of other things.
  const std::span inner = std::span(records_).subspan(item.first_record);
  const bool holds_records =
      std::any_of(inner.begin(), inner.end(), [](const auto& r) { return bool(r.stamp); });
  std::optional<LogRecord> record = holds_records ? std::nullopt : builder_.build(item.fields);
  if (record && (inner.empty() || record->stamp)) {
    records_.resize(item.first_record);
    records_.push_back(std::move(*record));
  } else {
    builder_.inherit(item.fields, inner);
  }
  return true;
}

/// Where a JSON value may start on a line: at its beginning, or behind a prefix.
std::size_t start_of_value(std::string_view line) {
  constexpr std::size_t longest_lead = 300;
  std::string_view rest = line;
  const std::size_t indent = base::take_spaces(rest);
  const bool is_array = base::take(rest, "[");
  base::take_spaces(rest);
  if (base::starts_with_any(rest, {"{", "[", "\""}) ? is_array || rest.starts_with('{')
                                                    : is_array && rest.empty())
    return indent;
  std::string_view time = rest;
  if (is_array && base::take_epoch(time) && time.starts_with(',')) return indent;
  return line.substr(0, longest_lead).find("{\"");
}

}  // namespace

RecordBatch read_json_records(std::string_view text, std::uint64_t first_line, RecordBuilder& builder) {
  RecordBatch batch;
  for (std::uint64_t number = first_line; !text.empty();) {
    std::string_view after = text;
    const std::string_view line = take_line(after);
    const std::size_t start = start_of_value(line);
    const std::size_t earlier = batch.records.size();
    if (start != std::string_view::npos) {
      const std::string_view lead = base::trim(line.substr(0, start)).empty() ? "" : line.substr(0, start);
      JsonRecordFinder finder((lead.empty() ? text : line).substr(start), number, builder, batch.records);
      const bool is_whole = finder.parse();
      const std::string_view value(text.data() + start, finder.position());
      // Behind other words, an object without a time is a quotation, such as a request's body.
      if (!lead.empty() && (batch.records.size() != earlier + 1 || !batch.records.back().stamp))
        batch.records.resize(earlier);
      for (LogRecord& record : std::span(batch.records).subspan(earlier)) {
        record.lead = lead;
        unwrap_inner_record(record, builder);
      }
      const bool has_records = batch.records.size() > earlier;
      const std::uint64_t line_feeds = count_line_feeds(value);
      if (has_records) {
        batch.record_bytes += start + value.size();
        batch.is_document |= line_feeds > 0 || batch.records.size() > earlier + 1;
        if (!is_whole && batch.damaged_line == 0) batch.damaged_line = number + line_feeds;
        number += line_feeds;
        text.remove_prefix(start + value.size());
        // Pages of a reply can follow one another without a line break.
        if (is_whole && text.starts_with('{')) continue;
        take_line(text);
        ++number;
        continue;
      }
      // What was parsed in vain is not parsed again from each of its lines.
      for (std::uint64_t passed = 1; passed < line_feeds; ++passed)
        batch.add_plain_line(take_line(text), number++);
    }
    batch.add_plain_line(take_line(text), number++);
  }
  return batch;
}

void unwrap_inner_record(LogRecord& record, RecordBuilder& builder) {
  if (!record.message.starts_with("{\"")) return;
  std::vector<LogRecord> found;
  if (!JsonRecordFinder(record.message, record.line, builder, found).parse() || found.size() != 1) return;
  LogRecord& inner = found.front();
  record.message = std::move(inner.message);
  record.spans_lines = false;
  record.from_kernel |= inner.from_kernel;
  record.uptime_us = inner.uptime_us;
  record.level = std::max(record.level, inner.level);
  if (inner.stamp.kind >= record.stamp.kind)
    std::tie(record.stamp, record.time) = std::tie(inner.stamp, inner.time);
  if (!inner.host.empty()) record.host = inner.host;
  if (!inner.source.empty()) record.source = inner.source;
  if (!inner.rank.empty()) record.rank = inner.rank;
}

}  // namespace gpuforensics::scan
