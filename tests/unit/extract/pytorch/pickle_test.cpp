#include "extract/pytorch/pickle.hpp"

#include "base/json.hpp"
#include "extract/pytorch/pickle_ops.hpp"
#include "support/support.hpp"

namespace gpuforensics::extract::job {
namespace {

std::string from_hex(std::string_view hex) {
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2)
    bytes += static_cast<char>(*base::parse_hex(hex.substr(i, 2)));
  return bytes;
}

std::string unpickled(std::string_view bytes, const base::Limits& limits = {}) {
  Pickle pickle(bytes, "dump", limits);
  return pickle.to_json(pickle.root()).dump();
}

// What Python writes for one value, in protocols 0 to 5.
// NOLINTBEGIN(bugprone-suspicious-missing-comma)
const std::vector<std::string_view> every_protocol = {
    // 0
    "286470300a56686f73740a70310a566770752de95c75303030610a70320a73566e0a70330a286c70340a49300a6149323535"
    "0a614936353533350a61492d320a614c313735383538303135353830313739363737354c0a617356740a70350a284930310a"
    "4930300a4e46312e350a7470360a7356610a70370a286c70380a49370a617356620a70390a67380a732e",
    // 1
    "7d7100285804000000686f7374710158070000006770752dc3a90a710258010000006e71035d7104284b004bff4dffff4afe"
    "ffffff4c313735383538303135353830313739363737354c0a655801000000747105284930310a4930300a4e473ff8000000"
    "00000074710658010000006171075d71084b076158010000006271096808752e",
    // 2
    "80027d7100285804000000686f7374710158070000006770752dc3a90a710258010000006e71035d7104284b004bff4dffff"
    "4afeffffff8a08a7009e9755bb67186558010000007471052888894e473ff800000000000074710658010000006171075d71"
    "084b076158010000006271096808752e",
    // 3
    "80037d7100285804000000686f7374710158070000006770752dc3a90a710258010000006e71035d7104284b004bff4dffff"
    "4afeffffff8a08a7009e9755bb67186558010000007471052888894e473ff800000000000074710658010000006171075d71"
    "084b076158010000006271096808752e",
    // 4
    "80049556000000000000007d94288c04686f7374948c076770752dc3a90a948c016e945d94284b004bff4dffff4afeffffff"
    "8a08a7009e9755bb6718658c0174942888894e473ff800000000000074948c0161945d944b07618c0162946808752e",
    // 5
    "80059556000000000000007d94288c04686f7374948c076770752dc3a90a948c016e945d94284b004bff4dffff4afeffffff"
    "8a08a7009e9755bb6718658c0174942888894e473ff800000000000074948c0161945d944b07618c0162946808752e",
};
// NOLINTEND(bugprone-suspicious-missing-comma)
constexpr std::string_view pickled_value =
    R"({"host":"gpu-é\n","n":[0,255,65535,-2,1758580155801796775],"t":[true,false,null,1.5],"a":[7],"b":[7]})";

TEST_CASE("a pickle of any protocol reads as the same value") {
  for (const std::string_view hex : every_protocol) {
    CHECK(looks_like_pickle(from_hex(hex)));
    CHECK(unpickled(from_hex(hex)) == pickled_value);
  }
  CHECK_FALSE(looks_like_pickle("(done) step 1\n"));
  CHECK(unpickled("(dp0\nS'a\\x41\\n'\np1\nL5L\ns.") == R"({"aA\n":5})");
}

TEST_CASE("rewriting a pickle changes its strings and nothing else") {
  const auto alias = [](std::string_view text) { return base::replace_all(text, "gpu-", "a-longer-name-"); };
  for (const std::string_view hex : every_protocol) {
    CHECK(unpickled(rewrite_pickle_strings(from_hex(hex), "dump", alias)) == alias(pickled_value));
  }
  CHECK_CONTAINS(test::error_from([&] { rewrite_pickle_strings("N.Vsecret\n", "dump", alias); }),
                 "cut short");
}

TEST_CASE("a pickle that would call code is refused") {
  for (const char* bytes :
       {"cos\ngetcwd\n(tR.", "\x80\x04\x8c\x02os\x8c\x06getcwd\x93)R.", "(Vx\nQ.", "}}b."}) {
    CHECK_CONTAINS(test::error_from([&] { unpickled(bytes); }), "would run code");
  }
}

TEST_CASE("a damaged pickle is an error wherever it is cut") {
  for (const std::string_view hex : every_protocol) {
    const std::string bytes = from_hex(hex);
    for (std::size_t size = 0; size < bytes.size(); size += 5) {
      CHECK_CONTAINS(test::error_from([&] { unpickled(bytes.substr(0, size)); }), "cut short");
    }
  }
  for (const char* bytes : {".", "h\x05.", "K\x01K\x02\x61.", "}(K\x01u.", "(K\x01\x30\x30\x65."}) {
    CHECK_CONTAINS(test::error_from([&] { unpickled(bytes); }), "malformed");
  }
}

TEST_CASE("a pickle that holds itself or doubles without end meets a limit") {
  CHECK_CONTAINS(test::error_from([] { unpickled("]2a."); }), "--max-nesting");
  std::string doubling = "]";
  for (int i = 0; i < 60; ++i) doubling += "2\x86";
  base::Limits limits;
  limits.document_bytes = 64 * base::kib;
  CHECK_CONTAINS(test::error_from([&] { unpickled(doubling + ".", limits); }), "--max-document");
}

}  // namespace
}  // namespace gpuforensics::extract::job
