#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace gpuforensics::base {

/// A parsed YAML value that remembers its file and line. Every accessor that finds the wrong kind of
/// value throws an Error that names that place.
class Yaml {
 public:
  /// Accepts what editors save (a BOM, CRLF, UTF-16). Refuses duplicate keys and runaway aliases.
  static Yaml parse(std::string_view text, const std::string& file);
  /// The check that `parse` begins with, for a caller that parses a file in pieces.
  static void require_parsable_size(std::string_view text, const std::string& file);

  /// A compact form that `unpack` reads far faster than YAML. It is a build product, not a stored format.
  std::string pack() const;
  static Yaml unpack(std::string_view packed, const std::string& file);

  bool is_null() const { return kind_ == Kind::null; }
  bool is_scalar() const { return kind_ == Kind::scalar; }
  bool is_list() const { return kind_ == Kind::list; }
  bool is_map() const { return kind_ == Kind::map; }

  const std::string& text() const;
  std::int64_t integer() const;
  double number() const;
  bool boolean() const;
  /// A list of scalars, or one scalar as a list of one.
  std::vector<std::string> texts() const;
  /// The position of this text among `names`, which follow the order of an enumeration. Throws for any other.
  std::size_t choice(const std::vector<std::string>& names) const;

  /// A list's items. Null counts as empty.
  const std::vector<Yaml>& items() const;
  /// A map's values in file order, each with its `key()`. Null counts as empty.
  const std::vector<Yaml>& members() const;
  const std::string& key() const { return key_; }

  const Yaml* find(std::string_view key) const;
  const Yaml& at(std::string_view key) const;
  std::string text_or(std::string_view key, std::string_view fallback = {}) const;
  bool boolean_or(std::string_view key, bool fallback) const;
  std::vector<std::string> texts_or_none(std::string_view key) const;
  /// Throws for any other key, and suggests the nearest.
  void allow_keys(std::initializer_list<std::string_view> keys) const;

  /// "file:line".
  std::string place() const;
  Error error(std::string cause, std::string remedy) const;

 private:
  enum class Kind : char { null, scalar, list, map };
  class Builder;

  static Yaml unpack_node(std::string_view& packed, const std::shared_ptr<const std::string>& file);
  const std::vector<Yaml>& children() const;
  void set_children(std::vector<Yaml> children);
  Error wrong_kind(std::string_view wanted) const;

  Kind kind_ = Kind::null;
  std::size_t line_ = 0;
  std::shared_ptr<const std::string> file_;
  std::string key_;
  std::string text_;
  /// Shared between copies, since every rule keeps a copy of its source. Null if there are none.
  std::shared_ptr<const std::vector<Yaml>> children_;
};

}  // namespace gpuforensics::base
