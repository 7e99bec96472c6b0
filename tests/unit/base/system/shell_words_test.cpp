#include "base/system/shell_words.hpp"

#include "support/support.hpp"

namespace gpuforensics::base {

TEST_CASE("a command is split where a shell would split it, and its words stay as written") {
  const std::vector<std::vector<std::string>> commands{
      {"srun", "-N", "2", R"('a "b')", R"("c \" 'd")", R"(e\ f\;)"},
      {"X=$(dirname $(which python))", "${OUT:-my runs}/a", R"sh("$(date "+%F %T")")sh", "$((1 + (2 * 3)))"},
      {"echo", "'never closed; x"}};
  for (const auto& words : commands) CHECK(shell_words(" " + join(words, " \t") + "\n") == words);
  CHECK(shell_words("cd a;run \\\n  -x;;") == std::vector<std::string>{"cd", "a", ";", "run", "-x", ";;"});
}

}  // namespace gpuforensics::base
