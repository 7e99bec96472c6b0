// Most forms are ruled out without being tried. None that fits may be.

#include <fmt/core.h>

#include <set>

#include "scan/peeler.hpp"
#include "support/support.hpp"
#include "unit/scan/told.hpp"

namespace gpuforensics::scan {
namespace {

std::vector<std::string> example_lines() {
  std::vector<std::string> lines;
  for (const auto& prefix : built_in_formats().prefixes()) {
    for (const base::Yaml& example : prefix->source.at("examples").items()) {
      const base::Yaml* line = example.find("line");
      for (const std::string_view text : base::lines((line != nullptr ? *line : example.at("log")).text()))
        lines.emplace_back(text);
    }
  }
  return lines;
}

}  // namespace

TEST_CASE("the index offers every form that fits, from any place in a line") {
  const LogFormats& formats = built_in_formats();
  std::size_t fitting = 0;
  for (const std::string& line : example_lines()) {
    for (std::string_view text = line; !text.empty(); text.remove_prefix(1)) {
      if (base::is_space(text.front())) continue;
      StampCache stamps;
      std::set<const PrefixForm*> offered;
      formats.forms().for_each({text, stamps}, [&](const KnownForm& known) { offered.insert(known.form); });
      for (const auto& prefix : formats.prefixes()) {
        for (const PrefixForm& form : prefix->forms) {
          FormMatch match;
          if (!form.can_start_with(text.front()) ||
              !form.match(text, formats.levels_of(*prefix), stamps, match))
            continue;
          ++fitting;
          if (!offered.contains(&form)) FAIL_CHECK(prefix->id << " is not offered for: " << text);
        }
      }
    }
  }
  CHECK(fitting > 500);
}

TEST_CASE("any number of prefixes can be added, replaced and disabled") {
  const auto entry = [](int number, std::string_view word) {
    return fmt::format("  - {{id: prefix.p{0}, layer: launcher, form: '<{1}{0} {{rank}}> '}}\n", number,
                       word);
  };
  std::string many = "prefixes:\n";
  for (int number = 0; number < 150; ++number) many += entry(number, "old");
  LogFormats formats;
  formats.add(base::Yaml::parse(many, "many.yaml"));
  formats.add(base::Yaml::parse("prefixes:\n" + entry(70, "new") + "  - {id: prefix.p3, disabled: true}\n",
                                "site.yaml"));
  const Peeler peeler(formats);
  for (int number = 0; number < 150; ++number) {
    const std::string line = fmt::format("<old{} 5> text", number);
    CHECK(told(peeler.unwrap(line)) == (number == 3 || number == 70 ? "|" + line : "rank=5 |text"));
  }
  CHECK(told(peeler.unwrap("<new70 5> text")) == "rank=5 |text");
}

TEST_CASE("a line whose forms are remembered from one with other digits gives its own values") {
  const Peeler peeler(built_in_formats());
  FormMemory memory;
  const auto told_all = [&](const std::string& line, FormMemory* remembered) {
    std::vector<Line> messages;
    peeler.split_messages_near(line, {}, messages, remembered);
    std::string all;
    for (const Line& message : messages) all += told(message) + "\n";
    return all;
  };
  for (const std::string& line : example_lines()) {
    for (const std::string& variant :
         {line, base::replace_all(line, "2", "1"), base::replace_all(line, "1", "9")})
      CHECK(told_all(variant, &memory) == told_all(variant, nullptr));
  }
  CHECK_FALSE(memory.empty());
}

}  // namespace gpuforensics::scan
