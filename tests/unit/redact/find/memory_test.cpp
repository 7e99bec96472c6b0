// The finder remembers what earlier lines held. That must never change what it finds.

#include <fmt/core.h>

#include <set>

#include "unit/redact/fakes.hpp"

namespace gpuforensics::test {
namespace {

std::string found_in(const redact::Finder& finder, std::string_view text) {
  std::string told;
  for (const redact::Match& match : finder.find(text)) {
    told += fmt::format("{}-{} {} {} {} {} {}\n", match.begin, match.end, name_of(match.what), match.value,
                        static_cast<int>(match.form), static_cast<int>(match.use), match.is_guess);
  }
  return told;
}

}  // namespace

TEST_CASE("a line gives the same values after lines that are much like it") {
  const std::vector<std::string> forms{"tern0#:41#:41# [#] NCCL INFO Bootstrap : Using eth0:#0.#.2#5.#<0>\n",
                                       "ssh mara#@kestrel#.lab#.example.org -p 2#\n",
                                       "at 1#:1#:0# host=tern0# user=mara# uid=10#(mara#)\n",
                                       "    host=tern0#, Host: tern0#.cluster.internal\n",
                                       "https://mara:pw#x#@10.#.0.#:8#/a?token=Zk#Lm#\n",
                                       "loading /home/mara#/run#/ckpt from s#://heron-#-data/x\n",
                                       "version #.#.#.# of 10.#.#.#\n"};
  redact::Policy unfiltered = redact::load_policy();
  for (redact::ValuePattern& pattern : unfiltered.patterns) pattern.with_any_digits = base::Regex("");
  Fakes fakes(5);
  for (const std::string& form : forms) {
    std::set<std::string> results;
    for (int round = 0; round < 6; ++round) {
      std::string line = form;
      for (char& c : line) c = c == '#' ? "0137"[fakes.below(4)] : c;
      const std::string expected = found_in(redact::Finder(unfiltered), line);
      CHECK(found_in(builtin_finder(), line) == expected);
      CHECK(found_in(builtin_finder(), line) == expected);
      results.insert(expected);
    }
    CHECK(results.size() > 1);
  }
}

TEST_CASE("a secret that only a digit gives away is found after a line like it that had none") {
  Fakes fakes(6);
  const std::string hash = fakes.text(24, "alpha");
  CHECK(found_in(builtin_finder(), "x $3$" + hash + " $6$\n").empty());
  CHECK_CONTAINS(found_in(builtin_finder(), "x $6$" + hash + " $6$\n"), "secret");
}

}  // namespace gpuforensics::test
