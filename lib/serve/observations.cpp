#include "serve/observations.hpp"

#include <fmt/core.h>

#include <map>

#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/rank.hpp"
#include "base/text.hpp"
#include "serve/refusal.hpp"

namespace gpuforensics::serve {
namespace {

Refusal malformed_observations(const std::string& cause) {
  return {HttpStatus::bad_request, cause,
          R"(Send {"observations": [{"host": "gpu07", "name": "dmesg.txt", "text": "..."}]}.)"};
}

/// Unknown members are refused, so that nobody believes a path or a rule that they sent was used.
void require_members(const base::Json& object, std::string_view allowed, const std::string& where) {
  if (!object.is_object()) throw malformed_observations(where + " is not an object");
  for (const auto& member : object.items()) {
    if (!base::has(base::words(allowed), member.key()))
      throw malformed_observations(
          fmt::format("{} cannot have '{}'", where, base::shorten(member.key(), 60)));
  }
}

bundle::Artifact observed_artifact(const base::Json& item, const std::string& where) {
  require_members(item, "text name host rank", where);
  if (!base::json_at(item, "text").is_string()) throw malformed_observations(where + " has no 'text'");
  const auto rank = base::numbered<base::Rank>(base::json_int(item, "rank"));
  if (!rank && !base::json_at(item, "rank").is_null())
    throw malformed_observations(where + " has a 'rank' that is not one");
  const std::string host = base::json_text(item, "host");
  if (base::contains(host, "/")) throw malformed_observations(where + " has a 'host' that is not one");
  const std::string given = base::json_text(item, "name");
  const std::string name =
      (rank ? fmt::format("rank{}/", base::number(*rank)) : "") + (given.empty() ? "log" : given);
  if (host.empty()) return {.name = name};
  return {.name = "hosts/" + host + '/' + name, .origin = bundle::Origin::probe, .host = host};
}

}  // namespace

std::vector<Observed> parse_observations(std::string_view body, const base::Limits& limits) {
  const auto document = base::try_parse_json(base::decode_saved_text(body), limits.nesting);
  if (!document) throw malformed_observations("the body is not JSON");
  if (!document->is_array()) require_members(*document, "observations", "the body");
  const base::Json::array_t& items = base::json_items(*document, document->is_array() ? "" : "observations");
  if (items.empty()) throw malformed_observations("the body lists no observations");
  if (items.size() > limits.files)
    throw Refusal(HttpStatus::too_large, fmt::format("there are more than {} observations", limits.files),
                  "Join the lines of one source into one.");

  std::vector<Observed> observed;
  std::map<std::string, std::size_t> by_name;
  for (std::size_t i = 0; i < items.size(); ++i) {
    bundle::Artifact artifact = observed_artifact(items[i], fmt::format("observation {}", i + 1));
    const auto [entry, is_new] = by_name.try_emplace(artifact.name, observed.size());
    if (is_new) observed.push_back({std::move(artifact)});
    std::string& text = observed[entry->second].text;
    text += base::json_text(items[i], "text");
    if (!text.ends_with('\n')) text += '\n';
  }
  return observed;
}

}  // namespace gpuforensics::serve
