#include "scan/scanner.hpp"

#include <fmt/core.h>

#include "support/support.hpp"

namespace gpuforensics::scan {
namespace {

std::string hits_of(const Scanner& scanner) {
  std::string hits;
  scanner.scan("an XID, an Xid and a timeout", [&](std::size_t literal, std::size_t end) {
    hits += fmt::format("{}@{} ", literal, end);
    return true;
  });
  return hits;
}

}  // namespace

TEST_CASE("a prepared scanner is used for the same literals, and ignored for any others") {
  const std::string prepared = Scanner::prepare({{"Xid"}, {"timeout"}});
  const Scanner same({{"Xid"}, {"timeout"}}, prepared);
  CHECK(same.was_prepared());
  CHECK(hits_of(same) == "0@14 1@28 ");

  CHECK(hits_of(Scanner({{"Xid"}}, prepared)) == "0@14 ");
  CHECK(hits_of(Scanner({{"timeout"}, {"Xid"}}, prepared)) == "1@14 0@28 ");
  CHECK(hits_of(Scanner({{"Xid", true}, {"timeout"}}, prepared)) == "0@6 0@14 1@28 ");
  CHECK(hits_of(Scanner({{"Xid"}, {"timeout"}, {"and"}}, prepared)) == "0@14 2@18 1@28 ");

  const Scanner damaged({{"Xid"}, {"timeout"}}, std::string_view(prepared).substr(0, prepared.size() - 9));
  CHECK_FALSE(damaged.was_prepared());
  CHECK(hits_of(damaged) == "0@14 1@28 ");
}

TEST_CASE("among many literals, only those that were asked for are reported") {
  std::vector<Literal> literals;
  for (int i = 0; i < 300; ++i) literals.push_back({fmt::format("node-{:03}", i)});
  for (const std::string& prepared : {std::string(), Scanner::prepare(literals)}) {
    std::vector<std::size_t> hits;
    CHECK(Scanner(literals, prepared)
              .scan("node-007 \xff\xfe\xfd node-299", [&](std::size_t literal, std::size_t) {
                hits.push_back(literal);
                return true;
              }));
    CHECK((hits == std::vector<std::size_t>{7, 299}));
  }
}

}  // namespace gpuforensics::scan
