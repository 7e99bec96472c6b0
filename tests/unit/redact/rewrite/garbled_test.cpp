#include <algorithm>
#include <cstdlib>

#include "redact/rewrite/leak_search.hpp"
#include "unit/redact/fakes.hpp"

namespace gpuforensics::test {

TEST_CASE("spliced and cut examples keep their lines, and hold no learned value afterwards") {
  const redact::Finder& finder = builtin_finder();
  const std::vector<redact::Example>& examples = finder.policy().examples;
  const char* seeds = std::getenv("GPUFORENSICS_SEEDS");
  for (std::int64_t seed = 0; seed < base::parse_int(seeds != nullptr ? seeds : "").value_or(60); ++seed) {
    Fakes fakes(static_cast<unsigned>(seed));
    std::string text;
    for (int piece = 0; piece < 12; ++piece) {
      std::vector<std::string> planted;
      const std::string example = fakes.fill(examples[fakes.below(examples.size())].text, planted);
      const std::size_t begin = fakes.below(3) == 0 ? fakes.below(example.size()) : 0;
      text += example.substr(begin, fakes.below(2) == 0 ? fakes.below(example.size()) : example.size());
      text += std::string("\n\n\n \r\\\"\0=", 9).substr(fakes.below(9), fakes.below(3));
    }
    redact::LearnedValues knowledge;
    for (const redact::Match& match : finder.find(text)) knowledge.learn(match, text);
    knowledge.settle_guesses();
    const redact::Rewriter rewriter(finder, knowledge, fixed_map());
    redact::RewriteCounts tally;
    const std::string result = rewriter.rewrite(text, tally);
    INFO("seed ", seed, ": ", text, "\n-> ", result);
    CHECK(std::count(result.begin(), result.end(), '\n') == std::count(text.begin(), text.end(), '\n'));
    const auto leak = redact::LeakSearch(knowledge, finder.policy(), rewriter.aliases()).find(result);
    CHECK((leak ? leak->value : "") == "");
  }
}

}  // namespace gpuforensics::test
