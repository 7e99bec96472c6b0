#include "io/names.hpp"

#include "support/support.hpp"

namespace gpuforensics::bundle {

TEST_CASE("a safe name stays below its folder and is its own safe name") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"logs/größe 1.log", "logs/größe 1.log"},
      {"/a/./b//../c", "a/b/__/c"},
      {"50%\\\t\x7f\x1b[2J ", "50_____[2J_"},
      {"caf\xe9.log", "caf_.log"},
      {"./", "unnamed"},
  };
  for (const auto& item : cases) CHECK(safe_name(item.first) == item.second);

  std::string deep;
  for (int i = 0; i < 900; ++i) deep += "é../";
  for (const std::string& name :
       {std::string(300, 'a') + ".log", deep + "a.log", deep + "aa.log", deep + "aaa.log"}) {
    const std::string safe = safe_name(name);
    CHECK(safe.size() < 1024);
    CHECK(safe.ends_with("a.log"));
    CHECK(safe_name(safe) == safe);
    CHECK(safe_name("b" + name) != safe);
  }
}

TEST_CASE("names that collide get a suffix") {
  NameSet names;
  std::vector<std::string> claimed;
  for (const char* name : {"a.log.gz", "a.log.gz", "a~2.log.gz", "d/.x", "d/.x", "d", "f", "f/1", "f/2"}) {
    claimed.push_back(names.claim(name));
  }
  CHECK(base::join(claimed, " ") == "a.log.gz a~2.log.gz a~2~2.log.gz d/.x d/.x~2 d~2 f f~2/1 f~2/2");
}

}  // namespace gpuforensics::bundle
