#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuforensics::redact {

/// What a piece of text is. Where one value is found as several things, the earliest class wins.
enum class Class {
  secret,
  // Names, which get a numbered alias.
  host,
  user,
  domain,
  bucket,
  account,
  dataset,
  name,  // of a job, a run, a partition or a QOS
  word,
  // Identifiers, which get an alias of their own shape.
  address,
  mac,
  guid,
  uuid,
  serial,
  // What is merely not known to be public, which gets an alias of letters where it stands.
  path,
  value,
  // Text that is removed.
  prompt,
  journal,
  environment,
  configuration,
  binary,
  text,
};
constexpr std::size_t class_count = static_cast<std::size_t>(Class::text) + 1;

constexpr std::size_t index_of(Class what) { return static_cast<std::size_t>(what); }
constexpr bool is_name(Class what) { return what >= Class::host && what <= Class::word; }
constexpr bool is_unlisted(Class what) { return what == Class::path || what == Class::value; }
constexpr bool is_mask(Class what) { return what >= Class::prompt; }

/// As flags, policies and alias maps spell it: "host".
std::string_view name_of(Class what);
std::optional<Class> class_named(std::string_view name);
std::vector<std::string> class_names();
/// "HOST_" for a class whose aliases start so, the marker that is left for removed text, and otherwise empty.
std::string_view label_of(Class what);
/// The class of a numbered alias, such as HOST_12.
std::optional<Class> class_of_alias(std::string_view text);

/// The alias of a path's component or a value, and the marker of a withheld line, end in a tag:
/// "PATH_kqzvbdm". With no vowel it spells no word, and there are enough that two values hardly ever share
/// one.
constexpr std::string_view tag_letters = "bcdfghjklmnpqrstvwxz";
constexpr std::size_t tag_size = 7;
/// Whether `run`, which follows `before`, is such a tag.
bool is_keyed_tag(std::string_view before, std::string_view run);

/// How a value is written where it was found, and so how its alias must be.
enum class ValueNotation {
  plain,
  hex,               // its hex digits, among any punctuation
  reversed_hex,      // the same, with the bytes in reverse order
  dashed,            // 10-0-0-1
  ipv6,              // an IPv6 address, though the value may be the IPv4 address inside it
  nccl_gid,          // two little-endian words: 0/C1000AFFFF0000
  number,            // a bare number in JSON, whose alias needs quotes
  hostlist,          // gpu[01-04]
  possible_hostlist  // looks like one, and is one if a member is known as a host
};

/// What finding a value is good for.
enum class Use {
  replace,
  learn,    // it is replaced wherever it occurs, so this place needs no record
  owner,    // the name or uid of the job's own user
  reserve,  // the text already holds this alias, so nothing else may get it
  version   // four dotted numbers that are a version here, and so probably no address elsewhere
};

struct Match {
  std::size_t begin = 0;
  std::size_t end = 0;
  Class what = Class::secret;
  ValueNotation form = ValueNotation::plain;
  Use use = Use::replace;
  /// The same for every spelling: decoded, and in lower case unless it is a secret or a serial number.
  /// For a journal entry, its owner.
  std::string value;
  /// Its context only suggests what it is. It is replaced here, and nowhere else for that reason.
  bool is_guess = false;
};

}  // namespace gpuforensics::redact
