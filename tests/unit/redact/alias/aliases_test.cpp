#include <bit>
#include <set>

#include "base/system/file.hpp"
#include "redact/alias/reveal.hpp"
#include "unit/redact/fakes.hpp"

namespace gpuforensics::test {
namespace {

int shared_prefix(const redact::Address& a, const redact::Address& b) {
  return a.high != b.high ? std::countl_zero(a.high ^ b.high) : 64 + std::countl_zero(a.low ^ b.low);
}

}  // namespace

TEST_CASE("a host has one alias in every form, and its unnamed relatives get their own") {
  CHECK(redacted("orca-gpu08:41:42 [0] NCCL INFO up\n"
                 "ORCA-GPU08 orca-gpu08.hpc.quillon.com nccl_orca-gpu08_41.log \x1b[1morca-gpu08\x1b[0m "
                 "a%3Dorca-gpu08\n"
                 "drained orca-gpu[08-10,12], orca-gpu1[0,2] and orca-gpu123\n") ==
        "HOST_1:41:42 [0] NCCL INFO up\n"
        "HOST_1 HOST_1.DOMAIN_1 nccl_HOST_1_41.log \x1b[1mHOST_1\x1b[0m a%3DHOST_1\n"
        "drained HOST_[1-4], HOST_[3-4] and HOST_5\n");
}

TEST_CASE("a hostlist keeps its order, which is the order of a job's tasks") {
  CHECK(redacted("NodeList=tern[3,1-2],r[1-2]n[1-2]") == "NodeList=HOST_[7,5-6],HOST_[1-4]");
}

TEST_CASE("short and common values are replaced in place but not spread") {
  CHECK(redacted("USER=li host=master user=root\nli slid to the master as root") ==
        "USER=USER_1 host=HOST_1 user=root\nli slid to the master as root");
  CHECK(redacted("host=gpu1 host=c1\ngpu1 GPU1 c1 0000:c1:00.0") ==
        "host=HOST_2 host=HOST_1\nHOST_2 GPU1 HOST_1 0000:c1:00.0");
}

TEST_CASE("a guess is replaced where it stands, and gives way to a better reading") {
  CHECK(redacted("Loading dataset squad\npython run_squad.py") ==
        "Loading dataset DATASET_1\npython run_squad.py");
  CHECK(redacted("nvidia-curand-cu12==10.3.5.147\ngot 10.3.5.147") ==
        "nvidia-curand-cu12==10.3.5.147\ngot 10.3.5.147");
  CHECK(redacted("tern07:4:4 [0] NCCL INFO set by envirotern07:5:5 [1] NCCL INFO up") ==
        "HOST_1:4:4 [0] NCCL INFO set by enviroHOST_1:5:5 [1] NCCL INFO up");
}

TEST_CASE("an alias keeps the columns of a table") {
  CHECK(redacted("host=trainer-7k2xd host=c12\ntrainer-7k2xd   0/1\nc12             0/1") ==
        "host=HOST_2 host=HOST_1\nHOST_2          0/1\nHOST_1          0/1");
}

TEST_CASE("a device that is named like a host stays") {
  CHECK(redacted("host=gpu0012 GPU0000:3B:00.0: Unknown Error, GPU0013") ==
        "host=HOST_1 GPU0000:3B:00.0: Unknown Error, GPU0013");
  CHECK(redacted("GPU0  X  NODE  NV18  SYS") == "GPU0  X  NODE  NV18  SYS");
}

TEST_CASE("an alias that the input already holds is given to nothing else") {
  CHECK(redacted("host=HOST_1 host=tern01") == "host=HOST_1 host=HOST_2");
}

TEST_CASE("addresses share exactly the prefixes that their aliases share") {
  for (unsigned seed = 0; seed < 8; ++seed) {
    Fakes fakes(seed);
    const redact::Cipher cipher(fakes.text(32));
    for (int pair = 0; pair < 150; ++pair) {
      const auto bits = static_cast<std::uint32_t>(fakes.below(0xffffffff));
      const auto a = redact::Address::from_ipv4(pair % 2 == 0 ? bits : 0x0a000000 | bits >> 8);
      const auto b = redact::Address{0, a.low ^ (fakes.below(0xffffffff) >> fakes.below(32))};
      CHECK(shared_prefix(cipher.map(a), cipher.map(b)) == shared_prefix(a, b));
      CHECK(cipher.map(a).is_private_ipv4() == a.is_private_ipv4());
      CHECK(cipher.map(a).is_universal() == a.is_universal());
      CHECK((cipher.map(a) == a) == a.is_universal());

      const redact::Address c{0xfd00ULL << 48 | std::uint64_t{bits} << 16, 7};
      const redact::Address d{c.high ^ std::uint64_t{1} << fakes.below(56), 7};
      CHECK(shared_prefix(cipher.map(c), cipher.map(d)) == shared_prefix(c, d));
    }
  }
}

TEST_CASE("every spelling of an address has the same alias") {
  const redact::Address alias = redact::Cipher(fixed_map().key).map(*redact::Address::parse("10.150.200.12"));
  const auto spell = [](const redact::Address& address) {
    const std::string hex = address.hex();
    return address.text() + "<0> ::ffff:" + address.text() + " ip-" +
           base::replace_all(address.text(), ".", "-") +
           ".ec2.internal 0000:0000:0000:0000:0000:ffff:" + hex.substr(24, 4) + ":" + hex.substr(28) +
           " GID 3 (" + redact::respell("", redact::ValueNotation::nccl_gid, address.text()) + ")";
  };
  const std::string text = spell(*redact::Address::parse("10.150.200.12"));
  CHECK_CONTAINS(text, "ffff:0a96:c80c GID 3 (0/CC8960AFFFF0000)");
  CHECK(redacted(text) == spell(alias));
}

TEST_CASE("an IPv6 address is found whatever the width of its groups") {
  for (const std::string group : {"7", "7a", "7a2", "7A2C"}) {
    const std::string address = "fd12:" + base::join(std::vector(7, group), ":");
    const redact::Address alias = redact::Cipher(fixed_map().key).map(*redact::Address::parse(address));
    CHECK(redact::Address::parse(redacted("to " + address).substr(3)).value().text() == alias.text());
  }
}

TEST_CASE("an adapter's MAC, GUID and link-local address still agree") {
  const std::string result = redacted(
      "B8:3F:D2:41:7A:2C guid 0xb83fd20300417a2c b83f:d203:0041:7a2c eth0:fe80::ba3f:d2ff:fe41:7a2c%eth0");
  const std::string unit = base::lower(result.substr(9, 2) + result.substr(12, 2) + result.substr(15, 2));
  CHECK(unit != "417a2c");
  const std::string grouped = unit.substr(0, 2) + ":" + unit.substr(2);
  CHECK(result.substr(17) == " guid 0xb83fd20300" + unit + " b83f:d203:00" + grouped + " eth0:" +
                                 redact::Address::parse("fe80::ba3f:d2ff:fe" + grouped)->text() + "%eth0");
}

TEST_CASE("a map keeps aliases stable, holds no secret, and turns a reply back") {
  const std::string secret = Fakes(1).text(24);
  const std::string identities =
      "host=Tern07 at 10.1.2.3 with GPU-1c2d3e4f-0a1b-2c3d-4e5f-60718293a4b5 serial=1650923041177";
  redact::AliasMap map = fixed_map();
  const std::string first = redact::redact_text(builtin_finder(), identities + " token=" + secret, map);
  const std::string stored = redact::format_alias_map(map);
  check_gone(stored, secret);

  map = redact::parse_alias_map(stored, "map");
  CHECK(redact::redact_text(builtin_finder(), "token=other-one host=tern01 tern07 token=" + secret, map) ==
        "token=TOKEN_2 host=HOST_2 HOST_1 token=TOKEN_1");

  const redact::Revealed reply =
      redact::reveal(map, first + "; drain host_2, HOST\\_1, HOST_[1-2] and HOST_12");
  CHECK(reply.text == identities + " token=TOKEN_1; drain tern01, Tern07, Tern07,tern01 and HOST_12");
  CHECK(reply.secrets == std::set<std::string>{"TOKEN_1"});
  CHECK(reply.unknown == std::set<std::string>{"HOST_12"});
}

TEST_CASE("a map that is damaged or newer is refused") {
  const std::string good = redact::format_alias_map(fixed_map());
  const auto error_for = [](const std::string& text) {
    return error_from([&] { redact::parse_alias_map(text, "m"); });
  };
  CHECK(error_for("\xef\xbb\xbf" + base::replace_all(good, "\n", "\r\n")).empty());
  CHECK_CONTAINS(error_for(base::replace_all(good, "aliases/1", "aliases/2")), "newer gpuforensics");
  CHECK_CONTAINS(error_for(good.substr(0, good.size() / 2)), "damaged");
  CHECK_CONTAINS(error_for(base::replace_all(good, "6b6b6b6b\"", "\"")), "its key");
  CHECK_CONTAINS(error_for("{}"), "not an alias map");
}

}  // namespace gpuforensics::test
