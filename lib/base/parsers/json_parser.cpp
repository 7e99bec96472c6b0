#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/error.hpp"
#include "base/hash_map.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace gpuforensics::base {
namespace {

/// A tool's document spends at least this much text on a value, so the limit on its size bounds its memory
/// too.
constexpr std::uint64_t usual_bytes_a_value = 12;

/// A document's depth and number of values, measured before it is parsed. Deep nesting would overflow the
/// stack, and a tiny value takes thirty times its text in memory.
struct Outline {
  std::uint64_t depth = 0;
  std::uint64_t values = 0;

  bool is_too_dense(std::string_view text) const {
    return values > most_document_values && text.size() < usual_bytes_a_value * values;
  }
};

Outline outline_of(std::string_view text) {
  Outline outline;
  std::uint64_t depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (in_string) {
      if (c == '\\') ++i;
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '[' || c == '{') {
      outline.depth = std::max(outline.depth, ++depth);
      ++outline.values;
    } else if (c == ',') {
      ++outline.values;
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
  return outline;
}

/// Builds a value from the parser's events. The library's own builder searches an ordered object for each new
/// key, and copies all its members whenever it grows: a wide object of a few megabytes would take minutes.
class JsonBuilder : public nlohmann::json_sax<Json> {
 public:
  Json take_root() { return std::move(values_.back()); }
  const std::string& failure() const { return failure_; }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool key(string_t& name) override {
    keys_.push_back(name);
    return true;
  }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool start_object(std::size_t /*size*/) override { return open(); }

  bool end_array() override {
    const auto first = values_.end() - close();
    Json::array_t items(std::make_move_iterator(first), std::make_move_iterator(values_.end()));
    values_.erase(first, values_.end());
    return add(std::move(items));
  }

  /// A repeated key keeps its first place and takes its last value.
  bool end_object() override {
    const std::ptrdiff_t size = close();
    Json::object_t members;
    members.reserve(size);
    HashMap<std::string_view, Json*> known(2 * size);
    auto value = values_.end() - size;
    for (auto name = keys_.end() - size; name != keys_.end(); ++name, ++value) {
      Json*& slot = known[*name];
      if (slot == nullptr) slot = &members.emplace_back(*name, nullptr).second;
      *slot = std::move(*value);
    }
    values_.erase(values_.end() - size, values_.end());
    keys_.erase(keys_.end() - size, keys_.end());
    return add(std::move(members));
  }

  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& error) override {
    const std::string_view message = error.what();
    failure_ = printable(shorten(message.substr(message.find("] ") + 2), 200));
    return false;
  }

 private:
  bool add(Json value) {
    values_.push_back(std::move(value));
    return true;
  }

  bool open() {
    starts_.push_back(std::ssize(values_));
    return true;
  }

  /// How many values the innermost container has.
  std::ptrdiff_t close() {
    const std::ptrdiff_t size = std::ssize(values_) - starts_.back();
    starts_.pop_back();
    return size;
  }

  // What the containers that are still open hold so far.
  std::vector<Json> values_;
  std::vector<std::string> keys_;
  std::vector<std::ptrdiff_t> starts_;
  std::string failure_;
};

}  // namespace

Json parse_json(std::string_view text, const std::string& place, std::uint64_t max_nesting) {
  const Outline outline = outline_of(text);
  if (outline.is_too_dense(text)) {
    throw Error(place, fmt::format("its JSON holds {} tiny values, more than fit in memory", outline.values),
                "Split it into smaller documents.");
  }
  if (outline.depth > max_nesting) {
    throw Error(place, fmt::format("its JSON is nested more than {} deep", max_nesting),
                "Raise --max-nesting if the file is genuine.");
  }
  JsonBuilder builder;
  if (!Json::sax_parse(text, &builder)) {
    throw Error(place, "not valid JSON: " + builder.failure(),
                "Check that the file is whole, and produce it again if it is not.");
  }
  return builder.take_root();
}

std::optional<Json> try_parse_json(std::string_view text, std::uint64_t max_nesting) {
  const Outline outline = outline_of(text);
  if (outline.depth > max_nesting || outline.is_too_dense(text)) return std::nullopt;
  JsonBuilder builder;
  if (!Json::sax_parse(text, &builder)) return std::nullopt;
  return std::make_optional<Json>(builder.take_root());
}

}  // namespace gpuforensics::base
