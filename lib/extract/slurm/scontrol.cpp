#include "extract/slurm/scontrol.hpp"

#include <re2/re2.h>

#include <map>
#include <optional>
#include <utility>

#include "base/cursor.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "extract/slurm/slurm.hpp"
#include "extract/toolkit/source_text.hpp"
#include "extract/toolkit/text_table.hpp"

namespace gpuforensics::extract::job {
namespace {

/// The Key=Value pairs of one job or node, whose values may hold spaces.
class ScontrolRecord {
 public:
  /// Reads from line `index` to the record's last, where it leaves `index`.
  ScontrolRecord(const SourceText& text, std::size_t& index) {
    read_line(text[index], index);
    while (continues(text[index + 1])) {
      ++index;
      read_line(text[index], index);
    }
  }

  std::string operator[](std::string_view key) const {
    const auto* found = base::lookup(values_, key);
    return found != nullptr ? std::string(found->first) : "";
  }
  std::size_t line_of(std::string_view key) const { return values_.at(key).second; }

 private:
  static std::string_view key_of(std::string_view word) {
    const std::string_view key =
        base::take_while(word, [](char c) { return base::is_alnum(c) || c == '_' || c == '/' || c == ':'; });
    return !key.empty() && base::is_upper(key.front()) && word.starts_with('=') ? key : std::string_view();
  }

  static bool continues(std::string_view line) {
    const std::string_view key = key_of(base::trim(line));
    return !key.empty() && key != "JobId" && key != "NodeName";
  }

  void read_line(std::string_view line, std::size_t index) {
    std::string_view* value = nullptr;
    for (const std::string_view word : base::words(line)) {
      if (const std::string_view key = key_of(word); !key.empty()) {
        const auto [entry, is_new] = values_.try_emplace(key, word.substr(key.size() + 1), index);
        value = is_new ? &entry->second.first : nullptr;
      } else if (value != nullptr) {
        *value = {value->data(), word.data() + word.size()};
      }
    }
  }

  std::map<std::string_view, std::pair<std::string_view, std::size_t>> values_;
};

void report_scontrol_job(const ScontrolRecord& record, const SourceText& text, Findings& findings) {
  static const std::map<std::string_view, std::string_view> spellings = {
      {"JobIDRaw", "JobId"}, {"State", "JobState"},  {"Start", "StartTime"},
      {"End", "EndTime"},    {"NTasks", "NumTasks"}, {"Timelimit", "TimeLimit"}};
  const SlurmFields field = [&](std::string_view name) {
    if (name == "JobID") {
      if (!record["HetJobOffset"].empty()) return record["HetJobId"] + "+" + record["HetJobOffset"];
      const std::string task = record["ArrayTaskId"];
      return base::parse_int(task) ? record["ArrayJobId"] + "_" + task : record["JobId"];
    }
    if (name == "AllocTRES" && record[name].empty()) return record["TRES"];
    const auto* spelling = base::lookup(spellings, name);
    return record[spelling != nullptr ? *spelling : name];
  };
  findings.types.insert("scontrol");
  report_slurm_job(field, text.cite(record.line_of("JobState")), text.limits(), findings);
}

void report_node_reason(std::string host, std::string_view reason, std::string_view time, Citation citation,
                        Findings& findings) {
  // sinfo cuts a reason at 20 characters.
  const bool lost = reason.starts_with("Not responding") || reason.starts_with("Node unexpectedly re");
  Event event = make_event(lost ? "sinfo.node_lost" : "sinfo.node_drained", std::move(citation),
                           read_stamp(time), {{"reason", std::string(reason)}});
  event.place.host = std::move(host);
  if (event.stamp) event.stamp_text = time;
  findings.events.push_back(std::move(event));
}

void report_scontrol_node(const ScontrolRecord& record, const SourceText& text, Findings& findings) {
  static const RE2 signed_reason(R"((.*?) *\[[^\[]*@([^\]]+)\])");
  const std::string host = base::short_host(record["NodeName"]);
  findings.types.insert("slurm_nodes");
  for (const char* key : {"NodeAddr", "NodeHostName"}) {
    const std::string alias = base::short_host(record[key]);
    if (!alias.empty() && alias != host) findings.job.aliases.push_back({alias, host});
  }
  const std::string given = record["Reason"];
  std::string reason = given;
  std::string time;
  RE2::FullMatch(given, signed_reason, &reason, &time);
  if (!reason.empty()) report_node_reason(host, reason, time, text.cite(record.line_of("Reason")), findings);
}

void read_scontrol(const Document& document, Findings& findings) {
  const SourceText text(document);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view line = base::trim(text[i]);
    if (!line.starts_with("JobId=") && !line.starts_with("NodeName=")) continue;
    const ScontrolRecord record(text, i);
    if (!record["JobId"].empty() && !record["JobState"].empty()) {
      report_scontrol_job(record, text, findings);
    } else if (!record["NodeName"].empty() && !record["CPUTot"].empty() && !record["State"].empty()) {
      report_scontrol_node(record, text, findings);
    }
  }
}

void read_sinfo_reasons(const Document& document, Findings& findings) {
  const SourceText text(document);
  std::optional<TextTable> table;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view line = text[i];
    if (base::contains(line, "REASON") && base::contains(line, "NODELIST") &&
        base::contains(line, "TIMESTAMP")) {
      table = base::contains(line, "|") ? TextTable::separated(line, '|') : TextTable::aligned(line, 1);
      findings.types.insert("slurm_nodes");
    } else if (table && table->load(line) &&
               (read_stamp((*table)["TIMESTAMP"]) || (*table)["TIMESTAMP"] == "Unknown")) {
      for (std::string& host : read_node_list((*table)["NODELIST"], document.limits, findings)) {
        report_node_reason(std::move(host), (*table)["REASON"], (*table)["TIMESTAMP"], text.cite(i),
                           findings);
      }
    } else {
      table.reset();
    }
  }
}

}  // namespace

void add_scontrol_readers(Readers& readers) {
  readers.sections.push_back(
      {{" JobName=", " JobState=", "NodeName=", " CPUTot="}, 64 * base::kib, read_scontrol});
  readers.sections.push_back({{"TIMESTAMP  ", "TIMESTAMP|", "|TIMESTAMP"}, base::mib, read_sinfo_reasons});
}

}  // namespace gpuforensics::extract::job
