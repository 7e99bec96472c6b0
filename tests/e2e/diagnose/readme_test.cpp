#include "base/system/file.hpp"
#include "support/support.hpp"

namespace gpuforensics {
namespace {

/// The body of the first block in `language` after `heading`.
std::string code_block(const std::string& page, const std::string& heading, const std::string& language) {
  const std::string text = base::read_file(test::source_path(page));
  const std::size_t fence = text.find("```" + language + "\n", text.find(heading));
  REQUIRE(fence != std::string::npos);
  const std::size_t begin = text.find('\n', fence) + 1;
  return text.substr(begin, text.find("```", begin) - begin);
}

}  // namespace

TEST_CASE("the README shows the verdict that the binary prints") {
  CHECK(code_block("README.md", "# gpuforensics", "text") ==
        test::run_cli({"attribute", test::source_path("examples/nvlink-signal-integrity")}).out);
}

TEST_CASE("the README's commands run") {
  const test::TempDir folder;
  const auto result = test::run_shell("set -e; ln -s " + base::shell_quote(test::source_path("examples")) +
                                          " examples\n" + code_block("README.md", "## Use", "sh"),
                                      folder.path());
  CHECK_MESSAGE(result.ok(), result.err);
  CHECK_CONTAINS(result.out, "fell off the bus");
}

}  // namespace gpuforensics
