#include "scan/blocks.hpp"

#include <algorithm>

#include "scan/byte_counts.hpp"
#include "scan/controls.hpp"
#include "scan/required_literals.hpp"
#include "support/support.hpp"

namespace gpuforensics::scan {
namespace {

std::string blocks_of(std::string_view text, std::size_t longest_line, std::size_t size) {
  bundle::PrefixedSource source(text);
  BlockReader reader(source, longest_line, size);
  std::string out;
  while (const auto block = reader.next()) out.append(block->text()).append("|");
  return out;
}

std::string literals_of(std::string_view expression) {
  std::string out;
  for (const Literal& literal : required_literals(expression))
    out += literal.text + (literal.caseless ? "/i|" : "|");
  return out;
}

}  // namespace

TEST_CASE("blocks end at lines, then at carriage returns, and only then anywhere") {
  CHECK(blocks_of("aa\nbb\ncc\nd", 100, 7) == "aa\nbb\n|cc\nd|");
  CHECK(blocks_of("aa\rbbbbbb\nc", 100, 5) == "aa\r|bbbbbb\n|c|");
  CHECK(blocks_of("aaaaaaaaaaaa\nb", 8, 4) == "aaaaaaaa|aaaa\nb|");
  CHECK(blocks_of("x\nT stderr P a\nT stderr F b\n", 100, 20) == "x\n|T stderr P a\nT stderr F b\n|");
}

TEST_CASE("line feeds are counted at every length") {
  std::string text;
  for (int i = 0; i < 5000; i += 1) {
    text += i % 7 < 5 ? '\n' : 'x';
    if (i % 61 == 0)
      CHECK(count_line_feeds(text) == static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n')));
  }
  CHECK(count_line_feeds(std::string(100'000, '\n')) == 100'000);
}

TEST_CASE("a NUL or an escape is noticed at every offset") {
  CHECK_FALSE(count_bytes(std::string(5000, '\x9b')).has_controls);
  for (const char control : {'\0', '\x1b'}) {
    int noticed = 0;
    for (std::size_t at = 0; at < 4200; ++at) {
      std::string text(4200, 'x');
      text[at] = control;
      noticed += count_bytes(text).has_controls ? 1 : 0;
    }
    CHECK(noticed == 4200);
  }
}

TEST_CASE("colour codes, titles and NULs go, and line feeds stay") {
  std::string text("\x1b[1;31mRed\x1b[0m\0\0 \x1b]0;title\a\x1b(Bok\x1b[\nnext", 39);
  text.resize(strip_controls(text.data(), text.size()));
  CHECK(text == "Red ok\nnext");
}

TEST_CASE("a prefilter literal is one that every match must contain") {
  CHECK(literals_of(R"(NCCL INFO (?P<a>\w+) set by environment)") == " set by environment|");
  CHECK(literals_of("ab(?:cdefgh)?ij?") == "ab|");
  CHECK(literals_of(R"(x (?:Killed|Out of memory) \d+)") == "Killed|Out of memory|");
  CHECK(literals_of(R"((?i)Foo\.ba+r)") == "Foo.ba/i|");
  CHECK(literals_of(R"([a\]b]+yz{0,2}\x41\pLmore)") == "more|");
  CHECK(literals_of(R"(long enough|\d+)").empty());
}

}  // namespace gpuforensics::scan
