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

}  // namespace gpuforensics::scan
