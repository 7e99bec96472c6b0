#include <algorithm>
#include <string>
#include <vector>

#include "assess/lock.hpp"
#include "assess/recipe_file.hpp"
#include "attribute/rules/rule_parser.hpp"
#include "attribute/verdict/verdict_json.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/pci.hpp"
#include "base/stamp.hpp"
#include "base/text.hpp"
#include "extract/pytorch/pickle.hpp"
#include "extract/pytorch/pickle_ops.hpp"
#include "fuzz/targets.hpp"
#include "io/text_source.hpp"
#include "redact/alias/alias_map.hpp"
#include "scan/blocks.hpp"
#include "scan/byte_counts.hpp"
#include "scan/controls.hpp"
#include "scan/line.hpp"
#include "scan/records.hpp"
#include "scan/required_literals.hpp"
#include "serve/observations.hpp"

namespace gpuforensics::fuzz {
namespace {

bool lies_within(std::string_view part, std::string_view whole) {
  return part.empty() ||
         (part.data() >= whole.data() && part.data() + part.size() <= whole.data() + whole.size());
}

template <typename Parse>
void unless_refused(Parse parse) {
  try {
    parse();
  } catch (const base::Error&) {
    return;
  }
}

void prepare_expressions(const extract::Catalogue& catalogue, std::string_view sample) {
  for (const auto& pattern : catalogue.patterns()) {
    for (const base::Regex& expression : pattern->expressions) {
      for (const scan::Literal& literal : scan::required_literals(expression.text()))
        require(!literal.text.empty(), "no literal is empty");
      expression.capture(sample);
    }
  }
}

}  // namespace

void unwrap(std::string_view bytes) {
  bundle::PrefixedSource raw(bytes);
  bundle::TextSource converted(raw);
  std::string text(2 * bytes.size(), '\0');
  converted.fill(text.data(), text.size());

  text = bytes;
  text.resize(scan::strip_controls(text.data(), text.size()));
  text = scan::decode_records(text);
  require(scan::count_line_feeds(text) == scan::count_line_feeds(bytes), "every line keeps its number");
  std::vector<scan::Line> messages;
  for (const std::string_view line : base::split(text, '\n')) {
    scan::split_messages(line, messages);
    for (const scan::Line& message : messages) {
      require(lies_within(message.message, message.text) && lies_within(message.text, line) &&
                  lies_within(message.host, line),
              "a message's parts lie within its line");
    }
  }
}

void stamps(std::string_view bytes) {
  std::string_view rest = bytes;
  if (const auto stamp = base::take_stamp(rest)) {
    require(rest.size() < bytes.size(), "a stamp is consumed");
    if (stamp->kind == base::Stamp::Kind::yearless) base::in_year(*stamp, 2025);
    base::year_of(stamp->value);
  }
  base::take_uptime(rest = bytes);
  base::take_utc_offset(rest = bytes);
  base::take_time_on_day(rest = bytes, 2, 29);
  if (const auto duration = base::parse_duration(bytes)) base::format_duration(*duration);
  if (const auto time = base::parse_time(bytes, base::Zone::parse("America/New_York")))
    base::format_time(*time);
}

void hostlists(std::string_view bytes) {
  constexpr std::uint64_t most = 2000;
  if (const auto address = base::PciAddress::parse(bytes))
    require(base::PciAddress::parse(address->text()) == address, "a PCI address reads back");
  if (const auto ranks = base::parse_ranks(bytes, most)) base::format_ranks(*ranks);
  base::short_host(bytes);

  std::vector<std::string> hosts = base::expand_hostlist(bytes, most);
  require(hosts.size() <= most, "a hostlist keeps to its limit");
  std::vector<std::string> again;
  unless_refused([&] { again = base::expand_hostlist(base::format_hostlist(hosts), most); });
  std::sort(hosts.begin(), hosts.end());
  std::sort(again.begin(), again.end());
  require(again == hosts, "a formatted hostlist names the same hosts");
}

void pickles(std::string_view bytes) {
  const auto read = [](std::string_view text) {
    extract::job::Pickle pickle(text, "dump", {.document_bytes = base::mib});
    return base::dump_json_line(pickle.to_json(pickle.root()));
  };
  extract::job::looks_like_pickle(bytes);
  unless_refused([&] { read(bytes); });
  const std::string copy = extract::job::rewrite_pickle_strings(
      bytes, "dump", [](std::string_view text) { return std::string(text); });
  require(read(bytes) == read(copy), "a pickle whose strings are rewritten as they were reads as before");
}

void rules(std::string_view bytes) {
  const base::Yaml file = base::Yaml::parse(bytes, "rules.yaml");
  attribute::Condition::Macros macros;
  extract::Catalogue catalogue;
  catalogue.add(file);
  prepare_expressions(catalogue, bytes);
  for (const base::Yaml& section : file.members()) {
    for (const base::Yaml& entry : section.is_list() ? section.items() : section.members()) {
      attribute::Table table;
      if (section.key() == "macros") macros[entry.key()] = entry;
      if (section.key() == "tables") attribute::parse_table(entry, table);
      if (section.key() == "causes") attribute::parse_cause(entry, {});
      if (section.key() == "remedies") attribute::parse_remedy(entry, {});
      if (section.key() == "rules")
        attribute::parse_rule(entry, macros).when.holds([](std::string_view) { return std::string("79"); });
    }
  }
}

void documents(std::string_view bytes) {
  unless_refused([&] { assess::lock_text(assess::parse_lock(bytes, "stack.lock")); });
  unless_refused([&] { assess::parse_recipe(bytes, "recipe.yaml"); });
  unless_refused([&] { redact::format_alias_map(redact::parse_alias_map(bytes, "aliases.json")); });
  unless_refused([&] { serve::parse_observations(bytes, {}); });
  attribute::to_json(attribute::verdict_from_json(base::parse_json(bytes, "verdict.json"), "verdict.json"));
}

}  // namespace gpuforensics::fuzz
