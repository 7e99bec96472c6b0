#include "base/csv.hpp"
#include "io/text_source.hpp"
#include "support/support.hpp"

namespace gpuforensics::scan {

TEST_CASE("UTF-16 is decoded across reads, and a stray surrogate loses nothing else") {
  using namespace std::string_literals;
  const std::string smile = "\x3d\xd8\x00\xde"s;
  std::string bytes = "\xff\xfe";
  std::string wanted;
  for (int i = 0; i < 2000; ++i) {
    bytes += smile + "a\0"s;
    wanted += "😀a";
  }
  bytes += "\x00\xdc"s + "z\0"s;
  bundle::PrefixedSource file(bytes);
  bundle::TextSource source(file);
  std::string text;
  // An odd size cuts characters in two.
  std::string piece(7, '\0');
  while (const std::size_t got = source.read(piece.data(), piece.size())) text.append(piece, 0, got);
  CHECK(text == wanted + "\xef\xbf\xbdz");
}

TEST_CASE("a CSV cell is quoted only if its quotes are all of it") {
  using Cells = std::vector<std::string_view>;
  CHECK(base::split_csv_line(R"( a , "b,c" ,"d""e",)", ',') == Cells{"a", "b,c", R"(d""e)", ""});
  CHECK(base::split_csv_line(R"("a|b)", '|') == Cells{"\"a", "b"});
  CHECK(base::split_csv_line(R"("a" b|c)", '|') == Cells{R"("a" b)", "c"});
}

}  // namespace gpuforensics::scan
