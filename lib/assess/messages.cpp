#include "assess/messages.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "assess/node_evidence.hpp"
#include "assess/secrets.hpp"
#include "io/text_source.hpp"
#include "scan/controls.hpp"

namespace gpuforensics::assess {
namespace {

constexpr std::size_t longest_message = 400;
/// A file with more kinds of line than this is data, or prints text of its own making.
constexpr std::size_t most_kinds_in_a_file = 20'000;
constexpr std::size_t most_new_messages = 20;

/// The line's words that have letters and no digits. Empty if too little is left to be a message.
std::string message_kind(std::string_view line) {
  std::string kind;
  std::size_t word_count = 0;
  while (!line.empty()) {
    const auto is_part = [](char c) { return base::is_alnum(c) || c == '_' || c == '-' || c == '.'; };
    const auto start = std::find_if(line.begin(), line.end(), is_part);
    const std::string_view word(start, std::find_if_not(start, line.end(), is_part));
    line.remove_prefix(start - line.begin() + word.size());
    const bool is_date = word.size() == 3 &&
                         base::contains("MonTueWedThuFriSatSunJanFebMarAprMayJunJulAugSepOctNovDec", word) &&
                         base::is_upper(word.front());
    if (is_date || std::any_of(word.begin(), word.end(), base::is_digit) ||
        std::none_of(word.begin(), word.end(), base::is_alpha))
      continue;
    kind.append(word).append(" ");
    ++word_count;
  }
  return word_count >= 2 ? kind : "";
}

/// Passes bytes on, and sorts their lines into kinds.
class LineSorter : public bundle::ByteSource {
 public:
  LineSorter(const std::string& file, bundle::ByteSource& source) : file_(file), source_(source) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t got = source_.read(buffer, size);
    for (std::string_view rest(buffer, got); !rest.empty();) {
      const std::size_t end = std::min(rest.find('\n'), rest.size());
      line_ += rest.substr(0, std::min(end, longest_message - line_.size()));
      if (end < rest.size()) end_line();
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    return got;
  }

  std::unordered_map<std::string, NewMessage> finish() {
    end_line();
    return std::move(kinds_);
  }

 private:
  void end_line() {
    ++number_;
    line_ = scan::without_controls(line_);
    std::string kind = message_kind(line_);
    if (NewMessage* known = base::lookup(kinds_, kind)) {
      ++known->count;
    } else if (!kind.empty() && kinds_.size() < most_kinds_in_a_file) {
      kinds_[std::move(kind)] = {{file_, number_, std::string(base::trim(line_))}, 1};
    }
    line_.clear();
  }

  const std::string& file_;
  bundle::TextSource source_;
  std::string line_;
  std::uint64_t number_ = 0;
  std::unordered_map<std::string, NewMessage> kinds_;
};

}  // namespace

bundle::Consumer Messages::noting(bundle::Consumer consume) {
  return [this, consume = std::move(consume)](const bundle::Artifact& artifact, bundle::ByteSource& source) {
    LineSorter sorter(artifact.name, source);
    consume(artifact, sorter);
    const auto found = sorter.finish();
    const std::lock_guard lock(mutex_);
    for (const auto& [kind, message] : found) {
      NewMessage& known = kinds_[kind];
      if (known.count == 0 || message.first < known.first) known.first = message.first;
      known.count += message.count;
    }
  };
}

void Messages::compare(const attribute::Analysis& own, const Messages& good,
                       const attribute::Analysis& good_analysis, Drift& drift) const {
  const NodeEvidence evidence = node_evidence(own);
  const NodeEvidence good_evidence = node_evidence(good_analysis);
  std::set<std::string> logs;
  for (const char* type : {"job_log", "kernel_log", "fabric_manager"}) {
    if (good_evidence.files_of({type}).empty()) continue;
    for (const incident::File* file : evidence.files_of({type})) logs.insert(file->name);
  }
  std::set<std::pair<std::string, std::uint64_t>> abnormal;
  for (const incident::PlacedEvent& event : own.incident.events) {
    if (event.meaning != nullptr && event.meaning->role != extract::Role::fact)
      abnormal.emplace(event.citation.file, event.citation.line);
  }
  std::vector<NewMessage>& found = drift.new_messages;
  for (const auto& [kind, message] : kinds_) {
    if (logs.contains(message.first.file) && !good.kinds_.contains(kind)) found.push_back(message);
  }
  const auto order = [&](const NewMessage& message) {
    return std::tuple(!abnormal.contains({message.first.file, message.first.line}), message.first.file,
                      message.first.line);
  };
  std::sort(found.begin(), found.end(),
            [&](const NewMessage& a, const NewMessage& b) { return order(a) < order(b); });
  drift.messages_compared = !logs.empty();
  drift.omitted_messages = found.size() - std::min(found.size(), most_new_messages);
  found.resize(found.size() - drift.omitted_messages);
  for (NewMessage& message : found) message.first.text = without_secrets(message.first.text);
}

}  // namespace gpuforensics::assess
