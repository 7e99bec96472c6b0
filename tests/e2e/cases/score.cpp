#include "score.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "support/support.hpp"

namespace gpuforensics::test {
namespace {

/// A PCI address's function and a host's domain are optional.
std::string comparable(std::string_view field, const base::Json& value) {
  const std::string text = base::lower(base::json_text(value));
  if (field == "pci") return text.substr(0, text.find('.'));
  return field == "host" ? base::short_host(text) : text;
}

/// A list allows any of its values.
bool allows(std::string_view field, const base::Json& wanted, const base::Json& got) {
  const auto is_got = [&](const base::Json& one) { return comparable(field, one) == comparable(field, got); };
  return wanted.is_array() ? std::any_of(wanted.begin(), wanted.end(), is_got) : is_got(wanted);
}

bool has_action(const base::Json& verdict, const base::Json& kind) {
  return std::ranges::any_of(base::json_items(verdict, "actions"),
                             [&](const base::Json& action) { return action["kind"] == kind; });
}

/// Whether the label leaves open that a node is at fault: its hardware, its links or its installed software.
bool may_be_a_nodes_fault(const base::Json& expected) {
  return std::ranges::any_of(
      std::array{"hardware", "fabric", "software", "infrastructure", "ambiguous"},
      [&](const char* domain) { return allows("domain", expected["domain"], domain); });
}

/// What the verdict would do to nodes, and the label does not allow. This is scored for every label: one that
/// does not list `exclude_hosts` allows only its `host`, and only where a node may be at fault.
std::vector<std::string> wrong_treatment_of_nodes(const base::Json& verdict, const base::Json& expected) {
  std::vector<std::string> found;
  const base::Json excluded = base::json_items(verdict, "exclude_hosts");
  const auto is_allowed = [&](const base::Json& host) {
    return may_be_a_nodes_fault(expected) && allows("host", base::json_at(expected, "host"), host);
  };
  if (expected.contains("exclude_hosts") ? excluded != expected["exclude_hosts"]
                                         : !std::all_of(excluded.begin(), excluded.end(), is_allowed))
    found.push_back("exclude_hosts is " + excluded.dump());
  if (expected.value("exclude_hosts", base::Json()) == base::Json::array() && has_action(verdict, "drain"))
    found.emplace_back("it advises to drain a node");
  for (const char* kind : {"drain", "reset", "reboot", "power_cycle", "reseat", "rma"}) {
    if (!may_be_a_nodes_fault(expected) && has_action(verdict, kind))
      found.push_back(std::string("no node is at fault, and it advises a ") + kind);
  }
  return found;
}

}  // namespace

std::string misses(const base::Json& verdict, const base::Json& expected) {
  std::vector<std::string> found = wrong_treatment_of_nodes(verdict, expected);
  const auto score = [&](const std::string& field, const base::Json& got) {
    const base::Json& wanted = base::json_at(expected, field);
    if (!wanted.is_null() && !allows(field, wanted, got))
      found.push_back(field + " is " + got.dump() + ", not " + wanted.dump());
  };
  for (const char* field : {"terminal_state", "domain", "hardware_implicated"})
    score(field, base::json_at(verdict, field));
  if (verdict["domain"] != "ambiguous" && verdict["domain"] != "none")
    score("sub_domain", verdict["sub_domain"]);
  const bool blames_nobody = expected.value("blames_nobody", expected["domain"] == "none");
  for (const std::string field : {"host", "rank", "pci"}) {
    const base::Json& got = base::json_at(verdict, "root_cause." + field);
    score(field, got);
    if (blames_nobody && !got.is_null()) found.push_back("it blames " + field + " " + got.dump());
  }
  for (const base::Json& kind : base::json_items(expected, "actions")) {
    if (!has_action(verdict, kind)) found.push_back("no action is " + kind.dump());
  }
  for (const char* key : {"says", "never"}) {
    for (const base::Json& pattern : base::json_items(expected, key)) {
      if (RE2::PartialMatch(base::replace_all(verdict.dump(), "\":", "\": "), base::json_text(pattern)) !=
          (std::string_view(key) == "says"))
        found.push_back(std::string("it is untrue that it ") + key + " " + pattern.dump());
    }
  }
  return base::join(found, "; ");
}

std::string conclusion(const base::Json& verdict) {
  std::vector<std::string> parts;
  for (const char* field :
       {"terminal_state", "domain", "sub_domain", "root_cause.host", "root_cause.rank", "root_cause.pci"}) {
    parts.push_back(base::json_at(verdict, field).dump());
  }
  return base::join(parts, " ");
}

TEST_CASE("the scorer tells a right verdict from each kind of miss") {
  const base::Json verdict = base::parse_json(
      R"({"terminal_state": "failed", "domain": "job", "sub_domain": "crash", "actions": [{"kind": "fix"}],
          "root_cause": {"host": "a.example.com", "rank": 3, "pci": "0000:5d:00.0"}})",
      "verdict");
  const auto against = [&](const char* expected) {
    return misses(verdict, base::parse_json(expected, "expected"));
  };
  CHECK(
      against(
          R"({"domain": ["job", "ambiguous"], "host": "a", "rank": null, "pci": "0000:5d:00", "actions": ["fix"]})")
          .empty());
  CHECK_CONTAINS(against(R"({"domain": "job", "sub_domain": ["shm"]})"), "sub_domain is");
  CHECK_CONTAINS(against(R"({"domain": "job", "rank": [1, 2]})"), "rank is 3");
  CHECK_CONTAINS(against(R"({"domain": "job", "actions": ["drain"]})"), "no action");
  CHECK_CONTAINS(against(R"({"domain": "job", "never": ["cr.sh"]})"), "untrue that it never");
  CHECK_CONTAINS(against(R"({"domain": "job", "says": ["hang"]})"), "untrue that it says");
  CHECK_CONTAINS(against(R"({"domain": "none"})"), "it blames host");
  CHECK_CONTAINS(against(R"({"domain": "job", "blames_nobody": true})"), "it blames rank");
}

TEST_CASE("the scorer lets no wrong exclusion pass, even where a label names no host") {
  const base::Json verdict = base::parse_json(
      R"({"domain": "hardware", "sub_domain": "gpu_memory", "exclude_hosts": ["a"], "actions": [{"kind": "drain"}]})",
      "verdict");
  const auto against = [&](const char* expected) {
    return misses(verdict, base::parse_json(expected, "expected"));
  };
  CHECK(against(R"({"domain": "hardware", "exclude_hosts": ["a"]})") == "");
  CHECK(against(R"({"domain": "hardware", "exclude_hosts": ["a", "b"]})") == R"(exclude_hosts is ["a"])");
  CHECK(against(R"({"domain": "hardware", "host": null})") == R"(exclude_hosts is ["a"])");
  CHECK_CONTAINS(against(R"({"domain": "hardware", "exclude_hosts": []})"), "advises to drain");
  CHECK_CONTAINS(against(R"({"domain": "job", "host": "a"})"),
                 R"(exclude_hosts is ["a"]; no node is at fault)");
}

}  // namespace gpuforensics::test
