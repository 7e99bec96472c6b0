#include <openssl/evp.h>

#include <array>
#include <map>

#include "attribute/verdict/verdict_json.hpp"
#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "incident/wording.hpp"
#include "render/export/markup.hpp"
#include "render/report/report.hpp"
#include "render/report/report_parts.hpp"
#include "render/report/report_words.hpp"
#include "render/terminal/verdict_text.hpp"

namespace gpuforensics::render {
namespace {

constexpr std::size_t most_lines_in_context = 400;
constexpr std::size_t most_listed_on_page = 60;
constexpr std::size_t page_quote_bytes = 500;
constexpr std::size_t page_text_bytes = 2000;

/// Bounds a document at any job size: lists of hosts and ranks become ranges, and other lists and texts are
/// cut. A list that was cut gets a sibling, NAME_omitted.
void fit_to_page(base::Json& value) {
  if (value.is_string())
    value = base::printable(base::shorten(value.get_ref<const std::string&>(), page_text_bytes));
  if (!value.is_structured()) return;
  std::map<std::string, std::size_t> cut;
  for (const auto& member : value.items()) {
    base::Json& child = member.value();
    const std::string& key = member.key();
    if (child.is_array() && key == "ranks") {
      child = base::format_ranks(child.get<std::vector<base::Rank>>(), 12);
    } else if (child.is_array() && (key.ends_with("hosts") || key == "host_names")) {
      child = child.empty() ? "" : incident::name_hosts(child.get<std::vector<std::string>>());
    } else if (child.is_array() && child.size() > most_listed_on_page && value.is_object()) {
      cut[key + "_omitted"] = child.size() - most_listed_on_page;
      child.erase(child.begin() + most_listed_on_page, child.end());
    }
    // A command that is cut short would do something else.
    if (key != "command" && key != "collect") fit_to_page(child);
  }
  for (const auto& [key, count] : cut) value[key] = count;
}

base::Json page_data(const ReportInput& dossier, const incident::Excerpts& excerpts) {
  const attribute::Analysis& analysis = dossier.analysis;
  base::Json data{{"title", report_title(analysis)},
                  {"test", falsifying_test(analysis.verdict)},
                  {"bundle", analysis.verdict.bundle_id},
                  {"version", base::version()},
                  {"verdict", attribute::to_json(analysis.verdict, true)},
                  {"matrix", assess::to_json(dossier.matrix)},
                  {"triage", assess::to_json(dossier.triage)},
                  {"drift", assess::to_json(dossier.drift)}};
  data["verdict"].erase("explanation");
  fit_to_page(data);
  data["input"] = base::or_null(analysis.verdict.input);
  data["timeline"] = timeline_part(analysis);
  data["ranks"] = ranks_part(dossier);
  data["topology"] = topology_part(analysis);
  data["plots"] = plots_part(analysis);
  data["excerpts"] = excerpts;
  return data;
}

std::string page_assets(std::string_view extension) {
  std::string text;
  for (const std::string& name : base::resource_names("lib/render/report/assets/")) {
    if (name.ends_with(extension)) text += base::resource_text(name);
  }
  return text;
}

/// How a Content-Security-Policy names the one script that may run.
std::string script_digest(std::string_view script) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_Digest(script.data(), script.size(), digest.data(), &size, EVP_sha256(), nullptr);
  std::array<unsigned char, 2 * EVP_MAX_MD_SIZE> encoded{};
  const int length = EVP_EncodeBlock(encoded.data(), digest.data(), static_cast<int>(size));
  return {encoded.begin(), encoded.begin() + length};
}

/// In one pass, so that a value which looks like a slot is not filled in its turn.
std::string fill_slots(std::string_view page, const std::map<std::string_view, std::string>& slots) {
  std::string out;
  for (std::size_t open = page.find("{{"); open != std::string_view::npos; open = page.find("{{")) {
    const std::size_t close = page.find("}}", open);
    out.append(page.substr(0, open)).append(slots.at(page.substr(open + 2, close - open - 2)));
    page.remove_prefix(close + 2);
  }
  return out.append(page);
}

}  // namespace

base::Json page_time(const std::optional<base::Time>& time) {
  return time ? base::Json(std::chrono::floor<std::chrono::milliseconds>(time->time_since_epoch()).count())
              : base::Json();
}

base::Json page_citation(const extract::Citation& citation) {
  return {{"file", citation.file},
          {"line", citation.line},
          {"text", base::printable(base::shorten(citation.text, page_quote_bytes))}};
}

std::vector<extract::Citation> cited_lines(const ReportInput& dossier) {
  const attribute::Verdict& verdict = dossier.analysis.verdict;
  std::vector<extract::Citation> lines = verdict.root_cause.evidence;
  for (const auto* findings :
       {&verdict.other_causes, &verdict.candidates, &verdict.symptoms, &verdict.interesting}) {
    for (const attribute::Finding& finding : *findings)
      lines.insert(lines.end(), finding.evidence.begin(), finding.evidence.end());
  }
  for (const attribute::Link& link : verdict.chain) base::append(lines, link.finding.evidence);
  for (const assess::TriageQuestion& question : dossier.triage.questions) {
    for (const assess::Check& check : question.checks) {
      if (!check.observations.empty()) lines.push_back(check.observations.front().source);
    }
  }
  for (const assess::Difference& difference : dossier.drift.differences) lines.push_back(difference.source);
  const base::Json timeline = timeline_part(dossier.analysis);
  for (const base::Json& lane : base::json_items(timeline, "lanes")) {
    for (const base::Json& mark : base::json_items(lane, "marks"))
      lines.push_back({base::json_text(mark, "source.file"), mark["source"]["line"].get<std::uint64_t>()});
  }
  lines.resize(std::min(lines.size(), most_lines_in_context));
  return lines;
}

std::string report_html(const ReportInput& dossier, const incident::Excerpts& excerpts) {
  const attribute::Verdict& verdict = dossier.analysis.verdict;
  const std::string script = "'use strict';\n" + page_assets(".js") + "drawPage();\n";
  // With no '<' in it, nothing in the data can end its element.
  const std::string data =
      base::replace_all(base::dump_json_line(page_data(dossier, excerpts)), "<", "\\u003c");
  return fill_slots(base::resource_text("lib/render/report/assets/page.html"),
                    {{"title", escape_markup(report_title(dossier.analysis))},
                     {"privacy", verdict.sanitized ? "sanitized" : "raw"},
                     {"notice", verdict.sanitized ? "Made from a sanitized bundle: names are aliases."
                                                  : "Not sanitized: this page can hold real names, addresses "
                                                    "and secrets. Before sending it outside, run "
                                                    "gpuforensics redact and report on the result."},
                     {"plain", escape_markup(verdict_text(verdict, {}))},
                     {"style", page_assets(".css")},
                     {"digest", script_digest(script)},
                     {"script", script},
                     {"data", data}});
}

}  // namespace gpuforensics::render
