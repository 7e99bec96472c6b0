#include "serve/access.hpp"

#include "serve/server.hpp"
#include "support/support.hpp"

namespace gpuforensics::serve {

// These judge addresses as text. None of them opens a socket.
TEST_CASE("any address but loopback needs a token") {
  for (const char* address : {"8642", ":8642", "127.0.0.1:0", "127.8.0.1:80", "[::1]:8642", "LocalHost:1"}) {
    ServerOptions options;
    set_address(options, address);
    CHECK(test::error_from([&] { require_safe(options); }).empty());
  }
  for (const char* address :
       {"0.0.0.0:8642", "[::]:8642", "192.0.2.1:80", "127.0.0.1.example:80", "0:80", "[]:80"}) {
    ServerOptions options;
    set_address(options, address);
    CHECK_CONTAINS(test::error_from([&] { require_safe(options); }), "needs a token");
    options.token = "secret";
    CHECK(test::error_from([&] { require_safe(options); }).empty());
  }
}

TEST_CASE("a token that no header could carry is refused at the start") {
  CHECK_CONTAINS(test::error_from([] { require_safe({.token = "two words"}); }), "white space");
  CHECK_CONTAINS(test::error_from([] { require_safe({.token = "a%41b"}); }), "percent escape");
  CHECK(test::error_from([] { require_safe({.token = "100%true"}); }) == "");
}

TEST_CASE("an address needs a port") {
  for (const char* address : {"", "localhost", "localhost:", "localhost:65536", "localhost:-1"}) {
    ServerOptions options;
    CHECK_CONTAINS(test::error_from([&] { set_address(options, address); }), "127.0.0.1:8642");
  }
}

TEST_CASE("a Host header names loopback or not") {
  for (const char* header : {"localhost", "localhost:8642", "127.0.0.1:1", "[::1]", "[::1]:8642"})
    CHECK(names_loopback(header));
  for (const char* header : {"site.example", "localhost.example:8642", "192.0.2.1"})
    CHECK_FALSE(names_loopback(header));
}

TEST_CASE("only the whole token is accepted") {
  CHECK(bears_token("Bearer secret", "secret"));
  CHECK(bears_token("bearer  secret", "secret"));
  for (const char* header : {"", "Bearer", "Bearer secre", "Bearer secret2", "Basic secret", "secret"})
    CHECK_FALSE(bears_token(header, "secret"));
}

}  // namespace gpuforensics::serve
