#include "base/yaml.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace gpuforensics::base {
namespace {

void pack_number(std::string& out, std::size_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>((value & 0x7f) | 0x80);
  out += static_cast<char>(value);
}

std::size_t unpack_number(std::string_view& packed) {
  std::size_t value = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(packed.at(0));
    packed.remove_prefix(1);
    value |= std::size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
}

std::string unpack_text(std::string_view& packed) {
  const std::size_t size = unpack_number(packed);
  std::string text(packed.substr(0, size));
  packed.remove_prefix(text.size());
  return text;
}

}  // namespace

const std::vector<Yaml>& Yaml::children() const {
  static const std::vector<Yaml> none;
  return children_ ? *children_ : none;
}

void Yaml::set_children(std::vector<Yaml> children) {
  if (children.empty()) return;
  children.shrink_to_fit();
  children_ = std::make_shared<const std::vector<Yaml>>(std::move(children));
}

std::string Yaml::pack() const {
  std::string out;
  pack_number(out, static_cast<std::size_t>(kind_));
  pack_number(out, line_);
  for (const std::string* part : {&key_, &text_}) {
    pack_number(out, part->size());
    out += *part;
  }
  pack_number(out, children().size());
  for (const Yaml& child : children()) out += child.pack();
  return out;
}

Yaml Yaml::unpack(std::string_view packed, const std::string& file) {
  return unpack_node(packed, std::make_shared<const std::string>(file));
}

Yaml Yaml::unpack_node(std::string_view& packed, const std::shared_ptr<const std::string>& file) {
  Yaml out;
  out.file_ = file;
  out.kind_ = static_cast<Kind>(unpack_number(packed));
  out.line_ = unpack_number(packed);
  out.key_ = unpack_text(packed);
  out.text_ = unpack_text(packed);
  std::vector<Yaml> children(unpack_number(packed));
  for (Yaml& child : children) child = unpack_node(packed, file);
  out.set_children(std::move(children));
  return out;
}

const std::string& Yaml::text() const {
  if (!is_scalar()) throw wrong_kind("a single value");
  return text_;
}

std::int64_t Yaml::integer() const {
  if (const auto value = parse_int(text())) return *value;
  throw wrong_kind("a whole number");
}

double Yaml::number() const {
  if (const auto value = parse_double(text())) return *value;
  throw wrong_kind("a number");
}

bool Yaml::boolean() const {
  const std::string word = lower(text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  throw wrong_kind("true or false");
}

std::vector<std::string> Yaml::texts() const {
  if (is_scalar()) return {text_};
  std::vector<std::string> out;
  for (const Yaml& item : items()) out.push_back(item.text());
  return out;
}

std::size_t Yaml::choice(const std::vector<std::string>& names) const {
  const auto found = std::find(names.begin(), names.end(), text());
  if (found == names.end())
    throw error(fmt::format("'{}' cannot be '{}'", key(), text()), "Use " + join(names, ", ") + ".");
  return static_cast<std::size_t>(found - names.begin());
}

const std::vector<Yaml>& Yaml::items() const {
  if (!is_list() && !is_null()) throw wrong_kind("a list");
  return children();
}

const std::vector<Yaml>& Yaml::members() const {
  if (!is_map() && !is_null()) throw wrong_kind("a map of 'key: value' pairs");
  return children();
}

const Yaml* Yaml::find(std::string_view key) const {
  for (const Yaml& member : members()) {
    if (member.key_ == key) return &member;
  }
  return nullptr;
}

const Yaml& Yaml::at(std::string_view key) const {
  if (const Yaml* member = find(key)) return *member;
  throw error(fmt::format("'{}' is missing", key), "Add it to the entry that starts on that line.");
}

std::string Yaml::text_or(std::string_view key, std::string_view fallback) const {
  const Yaml* member = find(key);
  return member != nullptr && !member->is_null() ? member->text() : std::string(fallback);
}

bool Yaml::boolean_or(std::string_view key, bool fallback) const {
  const Yaml* member = find(key);
  return member != nullptr ? member->boolean() : fallback;
}

std::vector<std::string> Yaml::texts_or_none(std::string_view key) const {
  const Yaml* member = find(key);
  return member != nullptr ? member->texts() : std::vector<std::string>();
}

void Yaml::allow_keys(std::initializer_list<std::string_view> keys) const {
  for (const Yaml& member : members()) {
    if (std::find(keys.begin(), keys.end(), member.key_) != keys.end()) continue;
    const std::vector<std::string> known(keys.begin(), keys.end());
    const auto guess = closest(member.key_, known);
    throw member.error(fmt::format("unknown key '{}'", member.key_),
                       guess ? fmt::format("Did you mean '{}'?", *guess) : "Use " + join(known, ", ") + ".");
  }
}

std::string Yaml::place() const { return file_ ? fmt::format("{}:{}", *file_, line_) : ""; }

Error Yaml::error(std::string cause, std::string remedy) const {
  return {place(), std::move(cause), std::move(remedy)};
}

Error Yaml::wrong_kind(std::string_view wanted) const {
  const std::string found = is_scalar() ? "'" + shorten(text_, 60) + "'"
                            : is_list() ? "a list"
                            : is_map()  ? "a map"
                                        : "empty";
  return error(fmt::format("{} is {}", key_.empty() ? "the value" : "'" + key_ + "'", found),
               fmt::format("Make it {}.", wanted));
}

}  // namespace gpuforensics::base
