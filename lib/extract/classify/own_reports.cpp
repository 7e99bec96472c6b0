#include "extract/classify/own_reports.hpp"

#include "base/limits.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"

namespace gpuforensics::extract {
namespace {

/// Each output shows what it is within this many bytes, except the HTML report, whose style sheet comes
/// first.
constexpr std::size_t report_start_bytes = 4 * base::kib;

bool is_own_json(std::string_view start) {
  static const base::Regex schema(R"re(^[\s\[]*\{\s*"schema": *"gpuforensics\.(?P<name>[\w-]+)/)re");
  const auto found = base::contains(start, "\"gpuforensics.") ? schema.capture(start) : std::nullopt;
  // These are input too, and have readers.
  return found &&
         !base::starts_with_any(found->captures.front().value, {"recipe", "lock", "ledger", "workload"});
}

/// The headline of a verdict, a receipt, a checklist or a matrix, or the header of a table.
bool is_own_text(std::string_view start) {
  static const base::Regex first_lines(
      R"(^(?:(?:Job \S+|The job) (?:completed|failed|was|is hung|reached|lost|shows)|Node evidence only).*\n(?:.+\n)?\s*[A-Z]\w+ {2,}\S)"
      R"(|^Sealed .*\n +Id +[0-9a-f]{64})"
      R"(|^(?:Checks fail in: |Warnings in: |Not fully checked: |Escalate now\. ))"
      R"(|^(?:TIME|RANK) +HOST +.* (?:FIRST SEEN AT|FIRST ABNORMAL LINE))"
      R"(|^(?:time,last_time,time_raw,|rank,host,gpu,pci,nic,pid,summary,|job,attempt,attempts,start,))"
      R"(|^JOB +START +LENGTH +NODES +ENDING +CAUSE)");
  return first_lines.occurs_in(start);
}

}  // namespace

bool is_own_report(std::string_view head) {
  const std::string_view start = head.substr(0, report_start_bytes);
  if (start.starts_with("<!doctype html>")) return base::contains(head, "<p class=\"privacy ");
  if (start.starts_with("<?xml")) return base::contains(start, "classname=\"gpuforensics\"");
  if (base::starts_with_any(start, {"> **", "# "})) return base::contains(start, "\n| Hardware implicated |");
  return is_own_json(start) || is_own_text(start);
}

}  // namespace gpuforensics::extract
