#include <re2/re2.h>

#include "attribute/rules/ruleset.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"
#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {
namespace {

std::shared_ptr<const Ruleset> with_site_file(const std::string& text) {
  const test::TempDir dir;
  dir.write("site.yaml", text);
  return load_ruleset({dir.path()});
}

std::string refusal_of(const std::string& text) {
  try {
    with_site_file(text);
  } catch (const base::Error& error) {
    return fmt::format("{}: {} {}", base::base_name(error.place()), error.cause(), error.remedy());
  }
  return "accepted";
}

const std::string site_kind =
    "kinds:\n  - id: site.gone\n    role: fault\n    cause: storage\n    says: \"{who} lost {volume}\"\n"
    "    match: 'bbfs: (?P<volume>\\S+) detached'\n";
const std::string site_rule = "rules:\n  - id: site.rule\n    stage: filter\n    why: Because.\n";

}  // namespace

TEST_CASE("the chain leads from the cause through the rank's error to the waits") {
  const Files files{
      {"gpu01/dmesg.txt", "NVRM: Xid (PCI:0000:2a:00): 79, GPU has fallen off the bus.\n"},
      {"job.log", init_line(0, 2) + init_line(1, 2) +
                      "[rank1]: RuntimeError: CUDA error: unspecified launch failure\n" + timeout_line(0)}};
  const std::vector<Link> chain = analyse_texts(files).verdict.chain;
  const auto link_of = [&](extract::Mechanism mechanism) {
    return static_cast<std::size_t>(
        std::find_if(chain.begin(), chain.end(),
                     [&](const Link& link) { return link.mechanism == mechanism; }) -
        chain.begin());
  };
  REQUIRE(chain.size() >= 3);
  CHECK(link_of(extract::Mechanism::device_fault) == 0);
  CHECK_FALSE(chain.front().follows);
  CHECK(chain.at(link_of(extract::Mechanism::device_error)).follows == 0);
  CHECK(chain.at(link_of(extract::Mechanism::wait)).follows == link_of(extract::Mechanism::device_error));
}

TEST_CASE("among equal faults that have no order, the one on fewer ranks is the cause") {
  CHECK(blame_in({{"rank0.log", "[rank0]: ValueError: no peer\n"},
                  {"rank1.log", "[rank1]: ValueError: no peer\n"},
                  {"rank2.log", "[rank2]: KeyError: 'lr'\n"}}) == Blamed{.cause = "exception", .rank = 2});
}

TEST_CASE("a number is read as the nearest level") {
  const Files files{{"job.log", "[rank0]: KeyError: 'lr'\n[rank1]: bbfs: scratch7 detached\n"}};
  CHECK(analyse_texts(files, {}, with_site_file(site_kind + "    weight: 61\n")).verdict.sub_domain ==
        "storage");
  const Files raised{{"a.log", "[rank0]: torch.OutOfMemoryError: CUDA out of memory.\n"},
                     {"b.log", "[rank1]: bbfs: scratch7 detached\n"}};
  CHECK(analyse_texts(raised, {}, with_site_file(site_kind + "    weight: 44\n")).verdict.sub_domain ==
        "cuda_oom");
  const std::string dismissal =
      site_kind + "    weight: 61\n" + site_rule + "    when: {weight: {at_least: 61}}\n    then: dismiss\n";
  CHECK(analyse_texts(files, {}, with_site_file(dismissal)).verdict.sub_domain == "exception");
}

TEST_CASE("the built-in rules give no weight as a number") {
  const RE2 numeric(R"(weight: *(\{at_\w+: *)?\d)");
  for (const std::string& name : base::resource_names("rulesets/")) {
    CAPTURE(name);
    CHECK_FALSE(RE2::PartialMatch(std::string(base::resource_text(name)), numeric));
  }
}

TEST_CASE("a misspelt value or field is refused with its line and the choices") {
  const std::string when = site_rule + "    when: {kind: kernel.xid}\n";
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {site_kind + "    weight: specifc\n", "site.yaml:7: 'weight' cannot be 'specifc' Use slow, vague"},
      {site_kind + "    mechanism: wiat\n", "site.yaml:7: 'mechanism' cannot be 'wiat' Use device_fault"},
      {site_kind + "    state: faild\n", "site.yaml:7: 'state' cannot be 'faild' Use completed"},
      {site_kind + "    fields: {blames: noone}\n", "site.yaml:7: 'blames' cannot be 'noone' Use place"},
      {site_kind + "    fields: {confidense: low}\n",
       "site.yaml:7: there is no field 'confidense' Did you mean 'confidence'?"},
      {site_kind + "    requires: volme\n", "site.yaml:7: there is no field 'volme' Did you mean 'volume'?"},
      {base::replace_all(site_kind, "{volume}", "{volum}"), "site.yaml:5: there is no field 'volum'"},
      {when + "    then: {set: {confidence: hihg}}\n",
       "site.yaml:6: 'confidence' cannot be 'hihg' Use low, medium, high."},
      {when + "    then: {set: {remedey: reset}}\n", "site.yaml:6: there is no field 'remedey'"},
      {site_rule + "    when: {phase: durring}\n    then: dismiss\n",
       "site.yaml:5: there is no phase 'durring'"},
      {"tables:\n  xid:\n    rows:\n      79: [a, b, c, d, fault, gpu_off_bus, brocken]\n",
       "site.yaml:4: 'weight' cannot be 'brocken'"},
      {"propagation:\n  - {id: a, why: b, scope: rack}\n", "site.yaml:2: 'scope' cannot be 'rack'"}};
  for (const auto& mistake : mistakes) CHECK_CONTAINS(refusal_of(mistake.first), mistake.second);
  CHECK(refusal_of(site_kind + "    fields: {ticket_queue: storage}\n") == "accepted");
}

}  // namespace gpuforensics::attribute
