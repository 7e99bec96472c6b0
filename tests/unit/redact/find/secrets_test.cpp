#include <algorithm>

#include "base/json.hpp"
#include "redact/policy/spelling.hpp"
#include "unit/redact/fakes.hpp"

namespace gpuforensics::test {

TEST_CASE("every example in the built-in policy holds") {
  const std::vector<redact::Example>& examples = builtin_finder().policy().examples;
  REQUIRE(examples.size() > 50);
  Fakes fakes(1);
  for (const redact::Example& example : examples) {
    std::vector<std::string> planted;
    const std::string text = fakes.fill(example.text, planted);
    const std::string result = redacted(text);
    INFO(example.text);
    if (planted.empty() && example.hides.empty()) CHECK(result == text);
    for (const std::string& secret : planted) check_gone(result, secret);
    for (const std::string& value : example.hides) CHECK_LACKS(result, value);
    CHECK(std::count(result.begin(), result.end(), '\n') == std::count(text.begin(), text.end(), '\n'));
  }
}

TEST_CASE("a secret that was learned once is replaced in every spelling") {
  Fakes fakes(2);
  const std::string head = fakes.text(10);
  const std::string tail = fakes.text(10);
  const std::string secret = head + "/+ \"&" + tail;
  std::string text = "password: '" + secret + "'\n";
  for (const char* joint : {"/+ \"&", "%2F%2B%20%22%26", "%2f%2b+%22%26", "\\/+ \\\"&", "/+ \\\"\\u0026",
                            "/+ &quot;&amp;", "%252F%252B%2520%2522%2526"}) {
    text += base::join({"saw", head, joint, tail, "here\n"}, "");
  }
  text += base::lower(secret) + "\n";
  std::string expected = "password: 'TOKEN_1'\n";
  for (int i = 0; i < 7; ++i) expected += "sawTOKEN_1here\n";
  CHECK(redacted(text) == expected + "TOKEN_1\n");
}

TEST_CASE("a learned secret is found cut short and inside base64") {
  const std::string secret = Fakes(3).text(48);
  const std::string encoded = redact::base64_spellings("me:" + secret)[0];
  const std::string result = redacted("API_KEY=" + secret + "\nstarts " + secret.substr(0, 14) +
                                      "...\nends ..." + secret.substr(30) + "\nblob " + encoded + "\n");
  check_gone(result, secret);
  check_gone(result, encoded.substr(4));
  CHECK_CONTAINS(result, "starts TOKEN_1...\nends ...TOKEN_1\n");
}

TEST_CASE("a private key goes however it is wrapped or cut, and its lines stay") {
  const std::string begin = std::string("-----BEGIN RSA ") + "PRIVATE KEY-----";
  const std::string end = std::string("-----END RSA ") + "PRIVATE KEY-----";
  const std::vector<std::string> forms{
      "[rank3]: " + begin +
          "\n[rank3]: <alnum:64>\n[rank2]: step 7 done\n[rank3]: <alnum:64>\n[rank3]: "
          "<alnum:10>==\n[rank3]: " +
          end,
      "3: " + begin + "\r\n3: <alnum:64>\r\n3: aB<alnum:17>",
      "<alnum:64>\n<alnum:64>\naB<alnum:10>\n" + end + "\nstep 7 done",
      "KEY=" + begin + " <alnum:64> <alnum:64> aB<alnum:10> " + end,
      R"({"k": ")" + begin + R"(\n<alnum:40>\/<alnum:23>\naB<alnum:10>\n)" + end + R"(\n"})",
      "MII<alnum:61>\n<alnum:64>\nstep 7 done",
  };
  Fakes fakes(4);
  for (const std::string& form : forms) {
    std::vector<std::string> planted;
    const std::string text = fakes.fill(form, planted);
    const std::string result = redacted(text);
    for (const std::string& line : planted) check_gone(result, line);
    CHECK(base::lines(result).size() == base::lines(text).size());
    CHECK(base::contains(result, "step 7 done") == base::contains(text, "step 7 done"));
  }
}

TEST_CASE("a secret that a container runtime cut in two goes from both fragments") {
  const std::string line = "saw ghp_" + Fakes(10).text(36) + " here";
  for (const std::size_t cut : {6U, 20U, 34U}) {
    for (const std::string& text : {"T stderr P " + line.substr(0, cut) + "\nT stderr F " + line.substr(cut),
                                    R"({"log":")" + line.substr(0, cut) +
                                        R"(","stream":"stderr"})"
                                        "\n"
                                        R"({"log":")" +
                                        line.substr(cut) + R"(\n","stream":"stderr"})"}) {
      check_gone(redacted(text), line.substr(8, 36));
      CHECK_CONTAINS(redacted(text), " here");
    }
  }
}

TEST_CASE("a value after a line continuation goes, and the prefix of its line stays") {
  const std::string secret = Fakes(11).text(13);
  for (const char* prefix : {"", "0: ", "[rank3]: ", "2026-03-04 02:14:34 ", "2026-03-04T02:14:34.118Z ",
                             "2026-03-04T02:14:34.118204551Z stderr F [rank3]: "}) {
    for (const char* key : {"run --hub_token \\\n", "run --password \\\r\n", "export HF_TOKEN=\\\n"}) {
      const std::string lead = base::join({prefix, key, prefix}, "");
      CHECK(redacted(lead + secret + "\n") == lead + "TOKEN_1\n");
    }
  }
  CHECK(redacted("run --password \\\n  4815: --lr 3\n").find("4815") == std::string::npos);
}

TEST_CASE("a value goes past other ranks' lines, and where a backslash splits it") {
  CHECK(redacted("0: run --password \\\n1: starting\n0:   Maple-Stoat-1290\n") ==
        "0: run --password \\\n1: starting\n0:   TOKEN_1\n");
  CHECK(redacted("run --password Maple-Sto\\\nat-1290xq --lr 3\n") ==
        "run --password TOKEN_1\\\nTOKEN_2 --lr 3\n");
}

TEST_CASE("JSON stays JSON") {
  std::vector<std::string> planted;
  const std::string text = Fakes(5).fill(
      R"({"password": 48151623, "token": "<alnum:9>\\", "account_id": 417293018846, "input_ids": [1, 2],)"
      R"( "serial": 1650923041177, "inner": "{\"secret\": \"<alnum:9>\\\"x\", \"n\": 1}", "url": "a?sig=a1B2c3<alnum:20>"})",
      planted);
  const base::Json document = base::parse_json(redacted(text), "result");
  CHECK(document["password"] == "TOKEN_1");
  CHECK(document["account_id"].is_number());
  CHECK(document["account_id"] != 417293018846);
  CHECK(base::parse_json(document["inner"].get<std::string>(), "inner")["n"] == 1);
}

TEST_CASE("an environment dump keeps only the variables that matter") {
  const std::string dump =
      "CUSTOMER=quillon\nNCCL_DEBUG=INFO\nNOTE=two\nlines\nSHELL=/bin/bash\nHF_TOKEN=hf_" +
      Fakes(6).text(34, "alpha") + "\nRANK=3\n";
  CHECK(redacted(dump, "node/env.txt") ==
        "CUSTOMER=ACCOUNT_1\nNCCL_DEBUG=INFO\n(variable removed)\n(variable removed)\n(variable removed)\n"
        "HF_TOKEN=TOKEN_1\nRANK=3\n");
  CHECK(redacted("start\n0: A_B=1\n0: PATH=/bin\n0: C_D=2\n0: RANK=0\n0: E_F=3\nloss=2\n")
            .starts_with("start\n0: (variable removed)\n0: PATH=/bin\n0: (variable removed)\n0: RANK=0\n0: "
                         "(variable removed)\n"));
  CHECK(redacted(R"({"env": ["A_B=1", "PATH=/bin", "C_D=2", "RANK=0", "E_F="]})") ==
        R"x({"env": ["A_B=(variable removed)", "PATH=/bin", "C_D=(variable removed)", "RANK=0", "E_F="]})x");
  CHECK(redacted("environ({'A_B': 'x', 'PATH': '/bin', 'RANK': '0', 'TZ': 'UTC', 'LANG': 'C'})") ==
        "environ({'A_B': '(variable removed)', 'PATH': '/bin', 'RANK': '0', 'TZ': 'UTC', 'LANG': '(variable "
        "removed)'})");
  CHECK(redacted("PATH=/bin\nMODEL=7b\n") == "PATH=/bin\nMODEL=7b\n");
}

TEST_CASE("a configuration file keeps only its relevant keys") {
  CHECK(redacted("# site notes\nSlurmdTimeout=300\nMailProg=/opt/mail\n", "etc/slurm/slurm.conf") ==
        "# (setting removed)\nSlurmdTimeout=300\n# (setting removed)\n");
}

TEST_CASE("the journal entries of the job's own user stay") {
  CHECK(redacted("UserId=mwren(2001)\n"
                 R"({"_UID":"2001","MESSAGE":"mine"})"
                 "\n"
                 R"({"MESSAGE":"theirs","_UID":"2002"})") ==
        "UserId=USER_1(2001)\n"
        R"({"_UID":"2001","MESSAGE":"mine"})"
        "\n"
        R"x({"MESSAGE":"(entry removed)","_UID":"2002"})x");
}

TEST_CASE("a line of UTF-16 inside a log is removed") {
  CHECK(redacted(std::string("ok\nt\0o\0k\0e\0n\0\nok", 16)) == "ok\n(data removed)\nok");
}

}  // namespace gpuforensics::test
