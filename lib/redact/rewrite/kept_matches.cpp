#include "redact/rewrite/kept_matches.hpp"

#include <string_view>
#include <tuple>

#include "base/hash_map.hpp"

namespace gpuforensics::redact {

KeptMatches::KeptMatches(const std::vector<Match>& matches) {
  base::HashMap<std::tuple<std::string_view, Class, ValueNotation, bool>, std::uint32_t> indexes;
  for (const Match& match : matches) {
    if (match.use != Use::replace) continue;
    const auto [entry, is_new] = indexes.try_emplace({match.value, match.what, match.form, match.is_guess},
                                                     static_cast<std::uint32_t>(distinct_.size()));
    if (is_new) distinct_.push_back(match);
    packed_.push_back(
        {static_cast<std::uint32_t>(match.begin), static_cast<std::uint32_t>(match.end), entry->second});
  }
  distinct_.shrink_to_fit();
  packed_.shrink_to_fit();
}

std::vector<Match> KeptMatches::unpack() const {
  std::vector<Match> matches;
  matches.reserve(packed_.size());
  for (const Packed& packed : packed_) {
    Match& match = matches.emplace_back(distinct_[packed.like]);
    match.begin = packed.begin;
    match.end = packed.end;
  }
  return matches;
}

std::size_t KeptMatches::bytes() const {
  std::size_t bytes = packed_.size() * sizeof(Packed);
  for (const Match& match : distinct_) bytes += sizeof match + match.value.size();
  return bytes;
}

}  // namespace gpuforensics::redact
