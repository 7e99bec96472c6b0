#include "redact/find/windows.hpp"

#include <mutex>

#include "unit/redact/fakes.hpp"

namespace gpuforensics::test {
namespace {

/// Both passes over `text`, which arrives `chunk` bytes at a time.
std::string redacted_in_windows(std::string_view text, redact::WindowSizes sizes, unsigned threads,
                                std::size_t chunk) {
  base::ThreadPool pool(threads);
  const auto stream = [&](const redact::WindowRunner::Work& work) {
    redact::WindowRunner runner(pool, sizes, work);
    for (std::size_t at = 0; at < text.size(); at += chunk) runner.push(text.substr(at, chunk));
    runner.finish();
  };
  redact::LearnedValues knowledge;
  std::mutex mutex;
  stream([&](const redact::TextWindow& window) {
    for (const redact::Match& match : builtin_finder().find(window.text)) {
      const std::lock_guard lock(mutex);
      if (window.owns(match.begin)) knowledge.learn(match, window.text, {"log", window.offset});
    }
    return nullptr;
  });
  knowledge.settle_guesses();
  const redact::Rewriter rewriter(builtin_finder(), knowledge, fixed_map());
  std::string out;
  stream([&](const redact::TextWindow& window) {
    redact::RewriteCounts tally;
    return
        [&out, part = rewriter.rewrite(window, builtin_finder().find(window.text), tally)] { out += part; };
  });
  return out;
}

}  // namespace

TEST_CASE("the result is the same wherever the cuts fall, at any number of threads") {
  const std::string armour = std::string("PRIVATE ") + "KEY-----\n";
  const std::string form = "step 1 on host=tern01\npassphrase: >-\n  <alnum:20>\n  <alnum:20>\n-----BEGIN " +
                           armour + "<alnum:64>\n<alnum:64>\n-----END " + armour +
                           "{\"name\": \"DB_PASSWORD\",\n \"value\": \"<alnum:12> <alnum:12>\"} 10.1.2.3\n";
  Fakes fakes(8);
  std::vector<std::string> planted;
  std::string text;
  for (int i = 0; i < 3; ++i) text += fakes.fill(form, planted);
  const std::string whole = redacted(text);
  for (const std::string& secret : planted) check_gone(whole, secret);

  for (std::size_t own = 23; own < 400; own += 53) {
    CHECK(redacted_in_windows(text, {.own = own, .overlap = 512}, static_cast<unsigned>(1 + own % 3),
                              1 + fakes.below(300)) == whole);
    // As one line, it is cut between words and then inside them.
    const std::string line = base::replace_all(text, "\n", " ");
    CHECK(redacted_in_windows(line, {.own = own, .overlap = 512, .longest_line = 1 + own % 50}, 2, 97) ==
          redacted(line));
  }
}

TEST_CASE("a secret is found anywhere on a line of several megabytes") {
  Fakes fakes(9);
  std::string line;
  std::vector<std::string> planted;
  for (int i = 0; i < 5; ++i)
    line += std::string(700'000, 'x') + fakes.fill(" --api-key <alnum:24> ghp_<alnum:36> ", planted);
  const std::string result = redacted_in_windows(line, {.longest_line = base::mib}, 2, 65536);
  for (const std::string& secret : planted) CHECK_FALSE(base::contains(result, secret.substr(0, 8)));
  CHECK_CONTAINS(result.substr(result.size() - 40), "x --api-key TOKEN_9 TOKEN_10 ");
}

TEST_CASE("no window is worked on before the rounds ahead of it are done") {
  std::string text;
  for (int i = 0; i < 100; ++i) text += "a line of the log\n";
  for (const unsigned threads : {1U, 3U, 40U}) {
    base::ThreadPool pool(threads);
    std::size_t done_in_rounds = 0;
    std::vector<std::size_t> seen;
    redact::WindowRunner runner(pool, {.own = 10, .overlap = 8}, [&](const redact::TextWindow& window) {
      return [&, window, before = done_in_rounds] {
        seen.push_back(before);
        if (window.ends_round()) done_in_rounds = window.index + 1;
      };
    });
    runner.push(text);
    runner.finish();
    REQUIRE(seen.size() == 100);
    for (std::size_t i = 0; i < seen.size(); ++i)
      CHECK(seen[i] == (i < 16 ? std::bit_floor(i) : i / 16 * 16));
  }
}

TEST_CASE("secrets that start alike are each found once, and so is the start of any of them") {
  Fakes fakes(11);
  const std::string header = fakes.text(40);
  std::vector<std::string> secrets;
  std::string text;
  for (int i = 0; i < 200; ++i) text += "password=" + secrets.emplace_back(header + fakes.text(30)) + "\n";
  redact::LearnedValues knowledge;
  for (const redact::Match& match : builtin_finder().find(text)) knowledge.learn(match, text);
  const redact::Aliases aliases(knowledge, builtin_finder().policy(), fixed_map());
  const redact::Dictionary dictionary(aliases, builtin_finder().policy());
  CHECK(dictionary.find(text).size() < 50 * secrets.size());
  for (const std::string& secret : secrets) {
    const std::string start = secret.substr(0, header.size() + 3);
    CHECK(std::ranges::any_of(dictionary.find(start), [&](const auto& found) {
      return found.begin == 0 && found.end == start.size();
    }));
  }
}

TEST_CASE("a host list that every line repeats is rewritten alike, and each place is counted") {
  std::string text;
  for (int i = 0; i < 3; ++i) text += "SLURM_JOB_NODELIST=tern[01-40]\n";
  const std::vector<redact::Match> matches = builtin_finder().find(text);
  redact::LearnedValues knowledge;
  for (const redact::Match& match : matches) knowledge.learn(match, text);
  knowledge.settle_guesses();
  const redact::Rewriter rewriter(builtin_finder(), knowledge, fixed_map());
  redact::RewriteCounts tally;
  const std::string list = rewriter.rewrite_hosts("tern[01-40]", tally);
  CHECK(rewriter.rewrite(text, tally) == base::replace_all(text, "tern[01-40]", list));
  REQUIRE(tally.replaced.size() == 40);
  for (const auto& [alias, places] : tally.replaced) CHECK(places == 3);
}

}  // namespace gpuforensics::test
