#include "extract/nccl/ras.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/cursor.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

using RanksByProcess = std::map<std::pair<std::string, std::int64_t>, base::Rank>;

/// The ranks of one communicator that have launched the same number of an operation.
struct RasLevel {
  std::int64_t ranks = 0;
  std::vector<RasProcess> named;
};

void add_lag(RasLag lag, std::map<std::int64_t, RasLevel> levels, RasReport& report) {
  if (levels.size() < 2) return;
  lag.lowest = levels.begin()->first;
  lag.highest = levels.rbegin()->first;
  for (auto& [launched, level] : levels) {
    if (launched != lag.lowest) lag.ranks_ahead += level.ranks;
    base::append(launched == lag.lowest ? lag.behind : lag.ahead, std::move(level.named));
  }
  report.lags.push_back(std::move(lag));
}

void report_ras(RasReport report, const RanksByProcess& ranks, std::int64_t world_size, Findings& findings) {
  const auto name_ranks = [&](std::vector<RasProcess>& processes) {
    for (RasProcess& process : processes) {
      if (const auto* rank = base::lookup(ranks, std::pair(process.address, process.pid)))
        process.rank = *rank;
    }
  };
  name_ranks(report.dead);
  name_ranks(report.unresponsive);
  for (RasLag& lag : report.lags) {
    name_ranks(lag.behind);
    name_ranks(lag.ahead);
  }
  findings.types.insert("nccl_ras");
  findings.events.push_back(make_event("dump.ras_report", report.citation, report.stamp,
                                       {{"world_size", world_size > 0 ? std::to_string(world_size) : ""}}));
  findings.job.ras_reports.push_back(std::move(report));
}

/// Reads text reports, of which a file may hold many.
class RasText {
 public:
  RasText(const SourceText& text, Findings& findings) : text_(text), findings_(findings) {}

  void read() {
    for (index_ = 0; index_ < text_.size(); ++index_) {
      const std::string_view line = base::trim(text_[index_]);
      if (read_heading(line) || (report_ && (read_summary(line) || read_detail(line)))) continue;
      // People put the output of `date` between reports.
      if (std::string_view rest = line; const auto stamp = base::take_stamp(rest)) {
        if (rest.empty()) next_stamp_ = *stamp;
      }
    }
    finish_report();
  }

 private:
  bool read_heading(std::string_view line) {
    static const RE2 communicator(R"(#(\d{1,9})-\d+ \(([0-9a-fx]+)\) [A-Z]+$)");
    std::int64_t group = 0;
    std::string hash;
    if (line == "Job summary" && base::contains(text_[index_ + 1], "====")) {
      finish_report();
      start_report();
    } else if (line == "DEAD" || line == "INCOMPLETE") {
      finish_lag();
      heading_ = line;
    } else if (line.starts_with('#') && RE2::FullMatch(line, communicator, &group, &hash)) {
      finish_lag();
      start_report();
      heading_ = {};
      lag_.communicator = hash;
      const auto* size = base::lookup(sizes_, group);
      spans_job_ = size != nullptr && *size == (world_size_ > 0 ? world_size_ : largest_);
    } else if (line.starts_with("Communicators...") || base::contains(line, "considered dead (unreachable")) {
      start_report();
    } else {
      return false;
    }
    return true;
  }

  bool read_summary(std::string_view line) {
    static const RE2 totals(R"(\d+ +[\d-]+ +[\d-]+ +\d+ +(\d{1,9}))");
    static const RE2 group(R"((\d{1,9}) +\d+ +[\d-]+ +[\d-]+ +(\d{1,9}) +\d+ +[A-Z].*)");
    if (line.empty() || !base::is_digit(line.front())) return false;
    std::int64_t number = 0;
    std::int64_t size = 0;
    if (RE2::FullMatch(line, group, &number, &size)) {
      sizes_[number] = size;
      largest_ = std::max(largest_, size);
      return true;
    }
    return base::contains(text_[index_ - 1], "(total)") && RE2::FullMatch(line, totals, &world_size_);
  }

  bool read_detail(std::string_view line) {
    static const RE2 different(R"(Communicator ranks have different (\w+)( operation counts)?.*)");
    static const RE2 level(
        R"((?:(\d{1,9}) ranks have|Rank \d+ has) (?:launched up to operation (\d{1,18})|not launched).*)");
    static const RE2 member(R"(Rank (\d{1,9})\b.*-- GPUs? (.+) managed by process (\d{1,18}) on node (\S+))");
    static const RE2 process(R"(Process (\d{1,18}) on node (\S+) managing GPUs? (.+))");
    static const RE2 missing(R"(The missing rank: (\d{1,9}))");
    std::string first;
    std::string second;
    RasProcess named;
    int rank = 0;
    if (RE2::FullMatch(line, different, &first, &second)) {
      finish_lag();
      counting_ = !second.empty();
      lag_.operation = first == "collective" ? "" : first;
      lag_.citation = text_.cite(index_);
      return true;
    }
    const bool is_level = counting_ && RE2::FullMatch(line, level, &first, &second);
    if (is_level) {
      level_ = base::parse_int(second).value_or(0);
      levels_[level_].ranks += base::parse_int(first).value_or(1);
    }
    if (RE2::FullMatch(line, member, &rank, &first, &named.pid, &named.address)) {
      if (spans_job_) ranks_[{named.address, named.pid}] = base::Rank{rank};
      if (counting_) levels_[level_].named.push_back(with_gpu(std::move(named), first));
    } else if (!heading_.empty() && RE2::FullMatch(line, process, &named.pid, &named.address, &first)) {
      (heading_ == "DEAD" ? report_.value().dead : report_.value().unresponsive)
          .push_back(with_gpu(std::move(named), first));
    } else if (RE2::FullMatch(line, missing, &rank)) {
      name_only_lost_process(base::Rank{rank});
    } else {
      return is_level;
    }
    return true;
  }

  /// `gpu` is "3", or "0 (NVML 3)" where the two numberings differ.
  RasProcess with_gpu(RasProcess process, const std::string& gpu) const {
    static const RE2 one_gpu(R"((\d{1,4})(?: \(NVML (\d{1,4})\))?)");
    process.citation = text_.cite(index_);
    int device = 0;
    if (std::string nvml; RE2::FullMatch(gpu, one_gpu, &device, &nvml)) {
      process.cuda_device = device;
      process.gpu = static_cast<int>(base::parse_int(nvml).value_or(device));
    }
    return process;
  }

  void name_only_lost_process(base::Rank rank) {
    if (!spans_job_ || report_.value().dead.size() + report_.value().unresponsive.size() != 1) return;
    (report_.value().dead.empty() ? report_.value().unresponsive : report_.value().dead).front().rank = rank;
  }

  void start_report() {
    if (!report_) report_ = RasReport{text_.cite(index_), std::exchange(next_stamp_, {})};
  }

  void finish_lag() {
    if (report_) add_lag(lag_, std::move(levels_), *report_);
    levels_.clear();
    counting_ = false;
  }

  void finish_report() {
    finish_lag();
    if (report_) report_ras(std::move(*report_), ranks_, world_size_, findings_);
    report_.reset();
    ranks_.clear();
    sizes_.clear();
    heading_ = {};
    world_size_ = largest_ = 0;
  }

  const SourceText& text_;
  Findings& findings_;
  std::size_t index_ = 0;
  base::Stamp next_stamp_;

  std::optional<RasReport> report_;
  RanksByProcess ranks_;
  std::map<std::int64_t, std::int64_t> sizes_;  // of communicators, by their group in the summary
  std::int64_t world_size_ = 0;
  std::int64_t largest_ = 0;

  std::string_view heading_;
  bool spans_job_ = false;
  bool counting_ = false;
  RasLag lag_;
  std::map<std::int64_t, RasLevel> levels_;
  std::int64_t level_ = 0;
};

void read_ras_text(const Document& document, Findings& findings) {
  const SourceText text(document);
  RasText(text, findings).read();
}

RasProcess ras_process_of(const base::Json& rank, const SourceText& text, std::size_t& offset) {
  if (rank.contains("pid")) offset = text.find("\"pid\"", offset + 1);
  RasProcess process{text.cite_offset(offset), base::json_text(rank, "host"),
                     base::json_int(rank, "pid").value_or(0)};
  process.gpu = base::numbered<int>(base::json_int(rank, "nvml_dev"));
  process.cuda_device = base::numbered<int>(base::json_int(rank, "cuda_dev"));
  return process;
}

void read_communicator(const base::Json& communicator, const SourceText& text, std::size_t& offset,
                       RasReport& report) {
  offset = text.find("\"hash\"", offset + 1);
  const Citation heading = text.cite_offset(offset);
  std::map<std::string, std::map<std::int64_t, RasLevel>> operations;
  for (const base::Json& rank : base::json_items(communicator, "ranks")) {
    const RasProcess process = ras_process_of(rank, text, offset);
    for (const auto& count : base::json_at(rank, "collective_counts").items()) {
      RasLevel& level = operations[count.key()][base::json_int(count.value()).value_or(0)];
      ++level.ranks;
      level.named.push_back(process);
    }
  }
  for (auto& [operation, levels] : operations) {
    // Only collectives must be launched equally often by every rank.
    if (base::contains(operation, "Send") || base::contains(operation, "Recv")) continue;
    add_lag({heading, base::json_text(communicator, "hash"), operation}, std::move(levels), report);
  }
  for (const base::Json& rank : base::json_items(communicator, "missing_ranks")) {
    RasProcess process = ras_process_of(rank, text, offset);
    if (base::json_at(rank, "status.considered_dead") == true) {
      report.dead.push_back(std::move(process));
    } else if (base::json_at(rank, "status.unresponsive") == true) {
      report.unresponsive.push_back(std::move(process));
    }
  }
}

/// The ranks of the first communicator that holds every process, which is taken to be the whole job's.
RanksByProcess global_ranks_of(const base::Json::array_t& communicators) {
  RanksByProcess all;
  RanksByProcess largest;
  for (const base::Json& communicator : communicators) {
    RanksByProcess ranks;
    for (const char* list : {"ranks", "missing_ranks"}) {
      for (const base::Json& member : base::json_items(communicator, list)) {
        const auto rank = base::numbered<base::Rank>(base::json_int(member, "rank"));
        if (rank) ranks[{base::json_text(member, "host"), base::json_int(member, "pid").value_or(0)}] = *rank;
      }
    }
    all.insert(ranks.begin(), ranks.end());
    if (ranks.size() > largest.size()) largest = std::move(ranks);
  }
  return largest.size() == all.size() ? largest : RanksByProcess();
}

void read_ras_json(const Document& document, Findings& findings) {
  // NCCL 2.28.9 leaves out a comma in each missing rank, and repeated queries are appended to one file.
  static const RE2 missing_comma(R"(([\d"el])([ \t\r]*\n\s*"\w+":))");
  static const RE2 next_report(R"((?m)^\}(\s*)\{)");
  std::string repaired(document.text);
  RE2::GlobalReplace(&repaired, missing_comma, R"(\1,\2)");
  RE2::GlobalReplace(&repaired, next_report, R"(},\1{)");
  const base::Json reports =
      base::parse_json("[" + repaired + "]", std::string(document.name), document.limits.nesting);

  const SourceText text(document);
  std::size_t offset = 0;
  for (const base::Json& root : reports) {
    offset = text.find("\"communicators\"", offset + 1);
    RasReport report{text.cite_offset(offset), read_stamp(base::json_text(root, "timestamp"))};
    const auto& communicators = base::json_items(root, "communicators");
    for (const base::Json& communicator : communicators)
      read_communicator(communicator, text, offset, report);
    const RanksByProcess ranks = global_ranks_of(communicators);
    report_ras(std::move(report), ranks, static_cast<std::int64_t>(ranks.size()), findings);
  }
}

bool is_ras_json(std::string_view /*name*/, std::string_view head) {
  return starts_like_json(head) && base::contains(head, "\"communicators\"") &&
         (base::contains(head, "\"communicators_count\"") || base::contains(head, "\"collective_counts\""));
}

}  // namespace

void add_ras_readers(Readers& readers) {
  readers.documents.push_back({is_ras_json, read_ras_json});
  readers.sections.push_back({{"Job summary", "Communicators...", "Communicator ranks have different",
                               "unreachable via the RAS network"},
                              256 * base::kib,
                              read_ras_text});
}

}  // namespace gpuforensics::extract::job
