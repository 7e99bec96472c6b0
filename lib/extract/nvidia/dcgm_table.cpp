#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/regex.hpp"
#include "extract/nvidia/dcgm_result.hpp"
#include "extract/nvidia/dcgm_tally.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

/// The width at which `dcgmi diag` wraps the text of its second column.
constexpr std::size_t dcgm_cell_width = 47;

/// A row of one of dcgmi's two-column tables, with the rows that its text wrapped onto.
struct DcgmRow {
  ListingLine line;
  std::string_view label;
  std::string text;
};

std::vector<DcgmRow> dcgm_rows(const Listing& listing) {
  static const base::Regex row(R"(^\|([^|]*)\| ?([^|]*)\|?$)");
  static const base::Regex status(
      R"(^(?:(?:GPU|CPU|Switch) ?\d+: )?(?:Pass|Fail|Warn|Skip|Not Run)(?: - |\s*$))");
  std::vector<DcgmRow> rows;
  bool was_full = false;
  for (const ListingLine& line : listing.lines) {
    const auto cells = row.find(line.text);
    if (!cells) continue;
    const std::string_view label = base::trim((*cells)[1]);
    const std::string_view cell = (*cells)[2];
    if (label.empty() && !rows.empty() && !status.find(cell)) {
      // dcgmi diag wraps in the middle of a word, and pads a row that ends a word.
      rows.back().text.append(was_full && !cell.starts_with(' ') ? "" : " ").append(base::trim(cell));
    } else {
      rows.push_back({line, label, std::string(base::trim(cell))});
    }
    was_full = cell.size() == dcgm_cell_width && !cell.ends_with("   ");
  }
  return rows;
}

/// Adds a "Warning" or "Error" row to the results of the test above it, from `first` on.
void attach_dcgm_message(const DcgmRow& row, std::vector<DcgmResult>& results, std::size_t first,
                         std::string_view test) {
  static const base::Regex about(R"(GPU ?(\d+))");
  const auto gpu = about.find(row.label);
  for (std::size_t i = results.size(); i-- > first;) {
    if (gpu && results[i].gpus != parse_gpu_list((*gpu)[1])) continue;
    results[i].message.append(results[i].message.empty() ? "" : " ").append(row.text);
    return;
  }
  results.push_back({row.line, std::string(test), row.label.starts_with("Error") ? "Fail" : "Warn",
                     gpu ? parse_gpu_list((*gpu)[1]) : std::vector<int>(), row.text});
}

void read_diag_table(const Listing& listing, const std::vector<DcgmRow>& rows) {
  static const base::Regex status(
      R"(^(?:GPU ?(\d+): )?(Pass|Fail|Warn|Skip|Not Run)(?:ed|ure|ing)?\b(?: - (?:All|GPUs?:? *([\d, ]*)))?[-: ]*(.*))");
  std::vector<DcgmResult> results;
  std::vector<DcgmResult> listed;
  std::string_view test;
  std::size_t first = 0;
  bool has_passed = false;
  for (const DcgmRow& row : rows) {
    if (row.label == "Driver Version Detected") {
      listing.add_version("dcgm_diag", row.line, "driver", row.text);
    } else if (row.label.starts_with("Warning") || row.label.starts_with("Error")) {
      attach_dcgm_message(row, results, first, test);
    } else if (const auto found = status.find(row.text)) {
      listing.findings->types.emplace("dcgm_diag");
      if (!row.label.empty()) {
        test = row.label;
        first = results.size();
      }
      if ((*found)[2] == "Pass" && !std::exchange(has_passed, true))
        add_dcgm_result(listing, "dcgm_diag", {row.line, std::string(test), "Pass"});
      DcgmResult result{row.line, std::string(test), std::string((*found)[2]),
                        parse_gpu_list((*found)[1].empty() ? (*found)[3] : (*found)[1]),
                        std::string((*found)[4])};
      listed.push_back(result);
      if (result.status != "Fail" && result.status != "Warn") continue;
      // Version 4 follows a test's own row with one for each GPU.
      if (results.size() > first && results.back().gpus.empty()) {
        result.message = std::move(results.back().message);
        results.pop_back();
      }
      results.push_back(std::move(result));
    }
  }
  for (const DcgmResult& result : results) add_dcgm_result(listing, "dcgm_diag", result);
  report_skipped_tests(listing, listed);
  report_cut_tables(listing);
}

/// `dcgmi health -c`: a tree of GPU, then system, then error.
void read_health_table(const Listing& listing, const std::vector<DcgmRow>& rows) {
  static const base::Regex entity(R"(^(?:-> *|GPU ID: *|GPU )(\d+)$)");
  static const base::Regex incident(R"((?:(\w+) system: )?\b(Warning|Failure)\b[-: ]*(.*))");
  std::vector<int> gpus;
  bool is_gpu = true;
  // It counts only if no row below it says what is wrong.
  std::optional<DcgmResult> overall;
  for (const DcgmRow& row : rows) {
    if (row.label == "Overall Health") {
      overall = {row.line, "", row.text};
      continue;
    }
    if (row.text.empty() && !row.label.starts_with("->")) is_gpu = row.label == "GPU";
    const auto index = entity.find(row.label);
    if (index) gpus = is_gpu ? parse_gpu_list((*index)[1]) : std::vector<int>();
    const auto found = incident.find(row.text);
    if (!found || (*found)[3].empty()) continue;
    const std::size_t word = row.label.find_first_not_of("-> ");
    const std::string_view system =
        index || word == std::string_view::npos ? (*found)[1] : row.label.substr(word);
    add_dcgm_result(
        listing, "dcgm_health",
        {row.line, std::string(system), std::string((*found)[2]), gpus, std::string((*found)[3])});
    overall.reset();
  }
  if (overall) add_dcgm_result(listing, "dcgm_health", *overall);
}

void read_dcgm_tables(const Listing& listing) {
  std::vector<DcgmRow> diag;
  std::vector<DcgmRow> health;
  bool is_health = false;
  for (DcgmRow& row : dcgm_rows(listing)) {
    if (row.label == "Overall Health") is_health = true;
    if (row.label == "Diagnostic" && row.text == "Result") is_health = false;
    (is_health ? health : diag).push_back(std::move(row));
  }
  read_diag_table(listing, diag);
  read_health_table(listing, health);
}

}  // namespace

void add_dcgm_table(Readers& readers) {
  readers.sections.push_back({{"| Diagnostic   ", "| Fail - GPU", "| Fail - All", "| Pass - GPU", "| Warn - ",
                               "Page Retirement/Row Remap", "| GPU0: ", "| Overall Health"},
                              32 * base::kib,
                              each_listing<read_dcgm_tables>});
}

}  // namespace gpuforensics::extract::node
