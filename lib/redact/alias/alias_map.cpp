#include "redact/alias/alias_map.hpp"

#include <openssl/rand.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "redact/policy/address.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

using base::Json;

constexpr std::size_t map_key_bytes = 32;
constexpr std::string_view map_schema = "gpuforensics.aliases/";
constexpr std::int64_t map_format = 1;

base::Error damaged_map(const std::string& place, const std::string& what) {
  return {place, "this alias map is damaged: " + what,
          "Restore it from a backup. A new map gives different aliases."};
}

std::string parse_map_key(const Json& document, const std::string& place) {
  const std::string hex = base::json_text(document, "key");
  if (hex.size() != 2 * map_key_bytes || !std::all_of(hex.begin(), hex.end(), base::is_hex)) {
    throw damaged_map(place, "its key is not 64 hex digits");
  }
  std::string key;
  for (std::size_t at = 0; at < hex.size(); at += 2)
    key += static_cast<char>(base::parse_hex(hex.substr(at, 2)).value());
  return key;
}

bool is_well_formed(Class what, const std::string& text) {
  if (what == Class::address) return Address::parse(text).has_value();
  const std::size_t digits = what == Class::mac    ? 12
                             : what == Class::guid ? 16
                             : what == Class::uuid ? 32
                                                   : 0;
  return digits == 0 ? !text.empty() : text.size() == digits && hex_digits(text) == text;
}

AliasMap::Identity parse_identity(const Json& item, const std::string& place) {
  const auto what = class_named(base::json_text(item, "class"));
  AliasMap::Identity identity{what.value_or(Class::secret), base::json_text(item, "value"),
                              base::json_text(item, "alias"), base::json_at(item, "guess") == true};
  if (identity.what == Class::secret || is_mask(identity.what) ||
      !is_well_formed(identity.what, identity.value) || !is_well_formed(identity.what, identity.alias)) {
    throw damaged_map(place, "the entry for '" + base::shorten(identity.alias, 60) + "' is incomplete");
  }
  return identity;
}

AliasMap::Bundle parse_map_bundle(const Json& item) {
  AliasMap::Bundle bundle{.id = base::json_text(item, "id")};
  for (const Json& parent : base::json_items(item, "parents"))
    bundle.parents.push_back(base::json_text(parent));
  for (const Json& file : base::json_items(item, "files")) {
    bundle.files.push_back({base::json_text(file, "name"), base::json_text(file, "sanitized_name"),
                            base::json_text(file, "sha256"), base::json_text(file, "sanitized_sha256")});
  }
  return bundle;
}

/// What comes before any `label`, and the extension.
std::pair<std::string, std::string> split_bundle_path(std::string_view path, std::string_view label) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  std::string_view stem = path;
  for (const std::string_view ending : {".zst", ".tzst", ".gz", ".tgz", ".tar"}) {
    if (stem.ends_with(ending)) stem.remove_suffix(ending.size());
  }
  const std::string_view extension = path.substr(stem.size());
  if (stem.ends_with(label)) stem.remove_suffix(label.size());
  return {std::string(stem), std::string(extension)};
}

}  // namespace

AliasMap new_alias_map() {
  AliasMap map{.key = std::string(map_key_bytes, '\0')};
  if (RAND_bytes(reinterpret_cast<unsigned char*>(map.key.data()), map_key_bytes) != 1) {
    throw base::Error("", "OpenSSL cannot make a random key", "Check that /dev/urandom can be read.");
  }
  return map;
}

AliasMap parse_alias_map(std::string_view text, const std::string& place) {
  const std::optional<Json> document = base::try_parse_json(base::decode_saved_text(text));
  if (!document && looks_like_alias_map(text)) throw damaged_map(place, "it is not valid JSON");
  const std::string schema = document ? base::json_text(*document, "schema") : "";
  if (!schema.starts_with(map_schema)) {
    throw base::Error(
        place, "this is not an alias map",
        "Give --map the file that redact wrote, whose name ends in -PRIVATE-aliases.json by default.");
  }
  if (base::parse_int(schema.substr(map_schema.size())) != map_format) {
    throw base::Error(place, "this alias map was written by a newer gpuforensics", "Upgrade gpuforensics.");
  }
  AliasMap map{.key = parse_map_key(document.value(), place)};
  for (const char* list : {"identities", "secrets"}) {
    if (!base::json_at(document.value(), list).is_array())
      throw damaged_map(place, std::string("it lacks its ") + list);
  }
  for (const Json& item : base::json_items(document.value(), "identities")) {
    map.identities.push_back(parse_identity(item, place));
  }
  for (const Json& item : base::json_items(document.value(), "secrets")) {
    const std::string alias = base::json_text(item, "alias");
    if (class_of_alias(alias) != Class::secret) throw damaged_map(place, "a secret has no alias");
    map.secrets[base::json_text(item, "hmac")] = alias;
  }
  for (const Json& item : base::json_items(document.value(), "bundles"))
    map.bundles.push_back(parse_map_bundle(item));
  return map;
}

std::string format_alias_map(const AliasMap& map) {
  Json identities = Json::array();
  for (const AliasMap::Identity& identity : map.identities) {
    identities.push_back(
        {{"class", name_of(identity.what)}, {"alias", identity.alias}, {"value", identity.value}});
    if (identity.is_guess) identities.back()["guess"] = true;
  }
  Json secrets = Json::array();
  for (const auto& [hmac, alias] : map.secrets) secrets.push_back({{"alias", alias}, {"hmac", hmac}});
  Json bundles = Json::array();
  for (const AliasMap::Bundle& bundle : map.bundles) {
    Json files = Json::array();
    for (const AliasMap::File& file : bundle.files) {
      files.push_back({{"name", file.name},
                       {"sanitized_name", file.sanitized_name},
                       {"sha256", file.sha256},
                       {"sanitized_sha256", file.sanitized_sha256}});
    }
    bundles.push_back({{"id", bundle.id}, {"parents", bundle.parents}, {"files", std::move(files)}});
  }
  return base::dump_json({{"schema", std::string(map_schema) + std::to_string(map_format)},
                          {"warning", "Keep this file private: it undoes the redaction."},
                          {"key", base::to_hex(map.key)},
                          {"identities", std::move(identities)},
                          {"secrets", std::move(secrets)},
                          {"bundles", std::move(bundles)}});
}

bool looks_like_alias_map(std::string_view head) {
  return base::contains(head, '"' + std::string(map_schema)) && base::trim(head.substr(0, 16)).find('{') < 4;
}

std::string sanitized_path_for(std::string_view raw_path) {
  const auto [stem, extension] = split_bundle_path(raw_path, "-RAW");
  return stem + "-SANITIZED" + extension;
}

std::string default_map_path(std::string_view bundle_path) {
  return split_bundle_path(bundle_path, "-SANITIZED").first + "-PRIVATE-aliases.json";
}

}  // namespace gpuforensics::redact
