#pragma once

#include "redact/rewrite/rewriter.hpp"

namespace gpuforensics::redact {

/// Redacts one text on its own: learns from it, and rewrites it until nothing new turns up. `map` gains its
/// aliases.
inline std::string redact_text(const Finder& finder, std::string_view text, AliasMap& map,
                               const FileType& type = {}) {
  const std::vector<Match> matches = finder.find(text, type);
  LearnedValues knowledge;
  for (const std::string& word : finder.policy().also) knowledge.add(Class::word, word, {{}, word});
  for (const Match& match : matches) knowledge.learn(match, text);
  knowledge.settle_guesses();
  for (;;) {
    const Rewriter rewriter(finder, knowledge, map);
    RewriteCounts tally;
    std::string out = rewriter.rewrite(TextWindow{text}, matches, tally);
    tally.count_hostlists();
    const std::size_t known = knowledge.size();
    knowledge.merge(std::move(tally.late));
    if (knowledge.size() > known) continue;
    map = rewriter.aliases().map();
    return out;
  }
}

}  // namespace gpuforensics::redact
