#include "redact/rewrite/proof.hpp"

#include "attribute/analysis.hpp"
#include "unit/redact/fakes.hpp"

namespace gpuforensics::test {
namespace {

redact::LearnedValues knowledge_of(std::string_view text) {
  redact::LearnedValues knowledge;
  for (const redact::Match& match : builtin_finder().find(text)) knowledge.learn(match, text);
  knowledge.settle_guesses();
  return knowledge;
}

/// What the proof says of a copy that has one file.
std::string proof_refusal(const redact::LearnedValues& knowledge, const std::string& name,
                          const std::string& text) {
  static const redact::RedactionRequest request{.ruleset = attribute::load_ruleset()};
  const redact::Policy& policy = builtin_finder().policy();
  const redact::Aliases aliases(knowledge, policy, fixed_map());
  base::ThreadPool pool(2);
  const TempDir dir;
  dir.write(name, text);
  return error_from([&] {
    redact::prove_clean(dir.path(), request, redact::LeakSearch(knowledge, policy, aliases), aliases, pool);
  });
}

}  // namespace

TEST_CASE("the proof refuses a copy that still holds a learned value, without showing it") {
  const std::string secret = Fakes(1).text(24);
  const redact::LearnedValues knowledge =
      knowledge_of("password=" + secret + " host=tern07 at 10.1.2.3 user=li");
  CHECK(proof_refusal(knowledge, "HOST_1.log", "TOKEN_1 on HOST_1, tern070, 10.1.2.34 and li\n").empty());
  CHECK_CONTAINS(proof_refusal(knowledge, "a.log", std::string(base::mib - 9, 'x') + secret),
                 "the secret that became TOKEN_1 is still in");
  CHECK_LACKS(proof_refusal(knowledge, "a.log", secret), secret);
  CHECK_CONTAINS(proof_refusal(knowledge, "TERN07/a.log", "clean\n"), "the host that became HOST_1");
  CHECK_CONTAINS(proof_refusal(knowledge, "a.log", "in /results/li/x\n"), "the user");
}

TEST_CASE("the proof catches a rewriter that misses any one value") {
  const std::string secret = Fakes(2).text(24);
  const std::vector<std::pair<std::string, std::string>> values{{"password=", secret},
                                                                {"host=", "tern07"},
                                                                {"user=", "tvarga"},
                                                                {"--account=", "quillon_llm"},
                                                                {"JobName=", "oxbarrow-pilot"},
                                                                {"Serial Number: ", "7QXK2M3"},
                                                                {"serial=", "1650923041177"},
                                                                {"s3://", "quill-mirror"}};
  const auto all_but = [&](std::size_t missed) {
    std::string text;
    for (std::size_t i = 0; i < values.size(); ++i)
      text += i == missed ? "" : values[i].first + values[i].second + "\n";
    return text;
  };
  std::string bare;
  for (const auto& [context, value] : values) bare += "saw /" + value + "/\n";
  const redact::LearnedValues knowledge = knowledge_of(all_but(values.size()));

  for (std::size_t missed = 0; missed <= values.size(); ++missed) {
    const redact::Rewriter broken(builtin_finder(), knowledge_of(all_but(missed)), fixed_map());
    redact::RewriteCounts tally;
    const std::string copy = broken.rewrite(bare, tally);
    CAPTURE(copy);
    CHECK(proof_refusal(knowledge, "a.log", copy).empty() == (missed == values.size()));
  }
}

}  // namespace gpuforensics::test
