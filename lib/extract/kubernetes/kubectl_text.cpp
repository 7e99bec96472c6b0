#include "extract/kubernetes/kubectl_text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/cursor.hpp"
#include "base/text.hpp"
#include "extract/kubernetes/job_kinds.hpp"
#include "extract/kubernetes/kubernetes.hpp"
#include "extract/toolkit/source_text.hpp"
#include "extract/toolkit/text_table.hpp"

namespace gpuforensics::extract::job {
namespace {

/// "Wed, 04 Mar 2026 10:15:02 +0100" as ISO 8601, or "".
std::string iso_from_rfc1123(std::string_view text) {
  static const RE2 date(R"(\w{3}, (\d\d) (\w{3}) (\d{4}) ([\d:]{8}) ([-+]\d{4}))");
  std::string day;
  std::string month;
  std::string year;
  std::string clock;
  std::string zone;
  if (!RE2::FullMatch(text, date, &day, &month, &year, &clock, &zone)) return {};
  const std::size_t index = std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").find(month);
  if (index == std::string_view::npos) return {};
  return fmt::format("{}-{:02}-{}T{}{}", year, index / 3 + 1, day, clock, zone);
}

/// One line of `kubectl describe`.
struct DescribedLine {
  explicit DescribedLine(std::string_view line) : indent(base::take_spaces(line)), whole(base::trim(line)) {
    const std::size_t colon = whole.find(':');
    if (colon == std::string_view::npos) return;
    key = whole.substr(0, colon);
    value = base::trim(whole.substr(colon + 1));
  }

  std::size_t indent;
  std::string_view whole;
  std::string_view key;
  std::string_view value;
};

/// Reads the description of one object, which starts at its "Name:" line.
class Description {
 public:
  Description(const SourceText& text, Findings& findings) : text_(text), findings_(findings) {}

  /// Leaves `index` at the object's last line.
  void read(std::size_t& index, std::vector<Pod>& pods) {
    pod_.citation = text_.cite(index);
    pod_.name = DescribedLine(text_[index]).value;
    for (; index + 1 < text_.size(); ++index) {
      const DescribedLine line(text_[index + 1]);
      if (line.indent == 0 && !line.whole.empty()) {
        if (line.key == "Name" || line.key.empty() || !base::is_upper(line.key.front())) break;
        section_ = line.key;
        read_top(line, index + 1);
      } else {
        read_nested(line, index + 1);
      }
    }
    finish(pods);
  }

 private:
  enum class Kind : char { other, pod, node, job };

  void read_top(const DescribedLine& line, std::size_t index) {
    const std::string value(line.value == "<none>" ? "" : line.value);
    if (line.key == "Node") {
      kind_ = Kind::pod;
      pod_.node = value.substr(0, value.find('/'));
    }
    if (line.key == "Roles") kind_ = Kind::node;
    if (line.key == "Pods Statuses" && kind_ == Kind::other) kind_ = Kind::job;
    if (line.key == "Labels") labels_.push_back(line.value);
    if (line.key == "Namespace") pod_.name_space = value;
    if (line.key == "IP") pod_.address = value;
    if (line.key == "Status") pod_.phase = value;
    if (line.key == "Start Time") pod_.started = iso_from_rfc1123(value);
    if (line.key == "Controlled By")
      pod_.is_service = value.starts_with("DaemonSet/") || value.starts_with("Node/");
    if (line.key == "Reason") pod_.reasons.push_back({text_.cite(index), value});
    if (line.key == "Message" && !pod_.reasons.empty()) pod_.reasons.back().message = value;
  }

  void read_nested(const DescribedLine& line, std::size_t index) {
    static const RE2 event(R"((?:Normal|Warning) +(\w+) +(?:<\w+>|\w+)(?: \(x[^)]*\))? +\S+ +(.*))");
    static const RE2 condition(
        R"((\w+) +(True|False|Unknown) +\w{3}, .*? [-+]\d{4} +(\w{3}, .*? [-+]\d{4}) +(\w+) *(.*))");
    KubeReason reason;
    std::string type;
    std::string status;
    if (section_ == "Labels") {
      labels_.push_back(line.whole);
    } else if (section_.ends_with("Containers") && kind_ == Kind::pod) {
      read_container(line, index);
    } else if (section_ == "Events" && RE2::FullMatch(line.whole, event, &reason.reason, &reason.message)) {
      reason.citation = text_.cite(index);
      // The status says the same, with a time.
      const auto same = [&](const KubeReason& known) { return known.reason == reason.reason; };
      if (std::none_of(pod_.reasons.begin(), pod_.reasons.end(), same))
        pod_.reasons.push_back(std::move(reason));
    } else if (section_ == "Conditions" && kind_ == Kind::node &&
               RE2::FullMatch(line.whole, condition, &type, &status, &reason.time, &reason.reason,
                              &reason.message)) {
      reason.citation = text_.cite(index);
      reason.time = iso_from_rfc1123(reason.time);
      report_node_condition(pod_.name, type, status, reason, findings_);
    }
  }

  void read_container(const DescribedLine& line, std::size_t index) {
    if (line.key == "State" || line.key == "Last State") {
      runs_ = line.key == "State" ? &pod_.runs : &pod_.earlier_runs;
      runs_->push_back({{text_.cite(index)}});
    } else if (line.key == "Image" && pod_.image.empty()) {
      pod_.image = line.value;
    } else if (line.key == "Restart Count") {
      pod_.restarts = std::max(pod_.restarts, base::numbered<int>(base::parse_int(line.value)).value_or(0));
      runs_ = nullptr;
    } else if (line.key == "nvidia.com/gpu") {
      pod_.gpus = base::numbered<int>(base::parse_int(line.value)).value_or(0);
    } else if (runs_ != nullptr) {
      ContainerRun& run = runs_->back();
      if (line.key == "Reason") run.end = {text_.cite(index), std::string(line.value)};
      if (line.key == "Exit Code") run.exit_code = base::parse_int(line.value);
      if (line.key == "Started") run.started = iso_from_rfc1123(line.value);
      if (line.key == "Finished") run.end.time = iso_from_rfc1123(line.value);
    }
  }

  void finish(std::vector<Pod>& pods) {
    if (kind_ == Kind::other) return;
    findings_.types.insert("kubernetes");
    pod_.job = job_from_labels([&](const std::string& name) {
      for (std::string_view label : labels_) {
        if (base::take(label, name) && base::take(label, "=")) return std::string(label);
      }
      return std::string();
    });
    if (kind_ == Kind::pod) {
      pods.push_back(std::move(pod_));
    } else if (kind_ == Kind::job) {
      for (const KubeReason& reason : pod_.reasons) report_reason(reason, {pod_.job}, findings_);
    }
  }

  const SourceText& text_;
  Findings& findings_;
  Kind kind_ = Kind::other;
  Pod pod_;  // other kinds of object use its name and reasons
  std::string_view section_;
  std::vector<std::string_view> labels_;
  std::vector<ContainerRun>* runs_ = nullptr;
};

void read_descriptions(const Document& document, Findings& findings) {
  const SourceText text(document);
  std::vector<Pod> pods;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool starts = text[i].starts_with("Name: ") &&
                        (text[i + 1].starts_with("Namespace: ") || text[i + 1].starts_with("Roles: "));
    if (starts) Description(text, findings).read(i, pods);
  }
  report_pods(pods, findings);
}

std::string listed_cell(const TextTable& row, std::string_view heading) {
  return row[heading] == "<none>" ? "" : std::string(row[heading]);
}

Pod listed_pod(const TextTable& row, const Citation& citation) {
  Pod pod{citation, listed_cell(row, "NAME"), listed_cell(row, "NODE"), listed_cell(row, "IP")};
  pod.phase = row["STATUS"];
  std::string_view restarts = row["RESTARTS"];
  pod.restarts = base::numbered<int>(base::take_number(restarts)).value_or(0);
  pod.runs.push_back({{citation, pod.phase}});
  pod.name_space = row["NAMESPACE"];
  pod.is_service = row["NAMESPACE"] == "kube-system";
  return pod;
}

/// False if the line is no row of the table.
bool read_listed_row(const TextTable& row, const Citation& citation, std::vector<Pod>& pods,
                     Findings& findings) {
  static const RE2 ready(R"(\d+/\d+)");
  if (RE2::FullMatch(row["READY"], ready)) {
    pods.push_back(listed_pod(row, citation));
  } else if (row["TYPE"] == "Normal" || row["TYPE"] == "Warning") {
    std::string_view object = row["OBJECT"];
    KubeSubject subject;
    if (base::take(object, "pod/")) subject.pod = object;
    if (base::take(object, "node/")) subject.node = object;
    report_reason({citation, listed_cell(row, "REASON"), listed_cell(row, "MESSAGE")}, subject, findings);
  } else if (row.has("ROLES") && base::contains(row["STATUS"], "Ready")) {
    const bool is_ready = row["STATUS"].starts_with("Ready");
    report_node_condition(listed_cell(row, "NAME"), "Ready", is_ready ? "True" : "False", {citation},
                          findings);
  } else {
    return false;
  }
  return true;
}

void read_listings(const Document& document, Findings& findings) {
  static const RE2 header(
      R"((?:NAMESPACE +)?(?:NAME +READY +STATUS|NAME +STATUS +ROLES|LAST SEEN +TYPE +REASON) .*)");
  const SourceText text(document);
  std::optional<TextTable> table;
  std::vector<Pod> pods;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (RE2::FullMatch(base::trim(text[i]), header)) {
      table = TextTable::aligned(text[i], 2);
    } else if (table && table->load(text[i]) && read_listed_row(*table, text.cite(i), pods, findings)) {
      findings.types.insert("kubernetes");
    } else {
      table.reset();
    }
  }
  report_pods(pods, findings);
}

}  // namespace

void add_kubectl_text_readers(Readers& readers) {
  readers.sections.push_back({{"Namespace:  ", "Roles:  "}, 256 * base::kib, read_descriptions});
  readers.sections.push_back({{"  RESTARTS  ", "  ROLES  ", "LAST SEEN  "}, base::mib, read_listings});
}

}  // namespace gpuforensics::extract::job
