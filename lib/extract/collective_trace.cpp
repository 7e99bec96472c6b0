#include "extract/collective_trace.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.hpp"
#include "extract/capture.hpp"
#include "scan/census.hpp"
#include "scan/wrappers.hpp"

namespace gpuforensics::extract {
namespace {

constexpr std::size_t most_traces_in_a_file = 2'000'000;

template <bool (*accepts)(char)>
std::string_view take_back_while(std::string_view& text) {
  // A table, since the processor cannot predict whether a hex digit is a letter.
  static constexpr auto accepted = [] {
    std::array<bool, 256> table{};
    for (std::size_t byte = 0; byte < table.size(); ++byte) table[byte] = accepts(static_cast<char>(byte));
    return table;
  }();
  std::size_t keep = text.size();
  while (keep > 0 && accepted[static_cast<unsigned char>(text[keep - 1])]) --keep;
  const std::string_view taken(text.data() + keep, text.size() - keep);
  text.remove_suffix(taken.size());
  return taken;
}

bool take_back(std::string_view& text, std::string_view literal) {
  if (text.size() < literal.size() ||
      std::memcmp(text.data() + text.size() - literal.size(), literal.data(), literal.size()) != 0) {
    return false;
  }
  text.remove_suffix(literal.size());
  return true;
}

std::string_view rest_of_line(std::string_view text) {
  text = text.substr(0, 400);
  return text.substr(0, text.find('\n'));
}

/// "host:pid", from text that ends in "host:pid:thread [device] NCCL INFO AllReduce: ". Empty for any other
/// text, and for sends and receives, which not every rank makes.
std::string_view process_ending(std::string_view text) {
  if (!take_back(text, ": ")) return {};
  const std::string_view operation = take_back_while<base::is_alpha>(text);
  if (operation == "Send" || operation == "Recv" || !take_back(text, "] NCCL INFO ")) return {};
  take_back_while<base::is_digit>(text);
  if (!take_back(text, " [")) return {};
  take_back_while<base::is_digit>(text);
  if (!take_back(text, ":")) return {};
  const char* end = text.data() + text.size();
  take_back_while<base::is_digit>(text);
  if (!take_back(text, ":")) return {};
  return {take_back_while<scan::is_host_character>(text).data(), end};
}

}  // namespace

void TraceCounter::count(std::size_t marker_end) {
  std::string_view before(text_.data(), marker_end - trace_marker.size());
  std::string_view after(text_.data() + marker_end, std::min(text_.size() - marker_end, previous_.comm_end));
  if (previous_.trace == nullptr || !take_back(before, previous_.opening) ||
      !take_back(after, previous_.comm))
    return parse(marker_end);
  ++previous_.trace->count;
  previous_.trace->last = {before.data() + before.size() + 1, text_.data() + marker_end};
}

// This can run for a third of all lines, and a unity build is too large for the compiler to inline unasked.
[[gnu::flatten]] void TraceCounter::parse(std::size_t marker_end) {
  // host:pid:thread [device] NCCL INFO AllReduce: opCount 1a3 ... comm 0x55d0c0 [nranks=16] stream 0x55e1
  const char* after = text_.data() + marker_end;
  const std::string_view process = process_ending({text_.data(), after - trace_marker.size()});
  std::string_view head = rest_of_line(text_.substr(marker_end));
  head = head.substr(0, head.find('['));
  const char* comm_end = head.data() + head.size();
  const bool is_delimited = take_back(head, " ") && process.data() != text_.data();
  const std::string_view comm = take_back_while<base::is_alnum>(head);
  if (process.empty() || !take_back(head, " comm ")) return;

  ScannedBlock::Trace& trace = trace_for(process, comm);
  ++trace.count;
  trace.last = {process.data(), after};
  previous_ = {};
  if (!is_delimited) return;
  previous_ = {.trace = &trace,
               .opening = {process.data() - 1, after - trace_marker.size()},
               .comm = {head.data() + head.size(), comm_end},
               .comm_end = static_cast<std::size_t>(comm_end - after)};
}

std::vector<ScannedBlock::Trace> TraceCounter::take() {
  for (ScannedBlock::Trace& trace : traces_) {
    const std::string_view rest =
        rest_of_line({trace.last.data() + trace.last.size(), text_.data() + text_.size()});
    trace.last = {trace.last.data(), trace.last.size() + rest.size()};
  }
  return std::move(traces_);
}

ScannedBlock::Trace& TraceCounter::trace_for(std::string_view process, std::string_view comm) {
  const auto [entry, is_new] = index_.try_emplace({process, comm}, traces_.size());
  if (is_new) traces_.push_back({process, comm, 0, {}});
  return traces_[entry->second];
}

void TraceTotals::add(const ScannedBlock& block, std::uint64_t first_line) {
  std::vector<const ScannedBlock::Trace*> in_order;
  in_order.reserve(block.traces.size());
  for (const ScannedBlock::Trace& trace : block.traces) in_order.push_back(&trace);
  std::sort(in_order.begin(), in_order.end(),
            [](auto* a, auto* b) { return a->last.data() < b->last.data(); });

  // Numbering backwards touches only the end of the block, where the last lines are.
  const char* counted_from = block.block.text().data() + block.block.text().size();
  std::uint64_t line = first_line + block.line_feeds;
  for (auto it = in_order.rbegin(); it != in_order.rend(); ++it) {
    const ScannedBlock::Trace& trace = **it;
    line -= scan::count_line_feeds({trace.last.data(), counted_from});
    counted_from = trace.last.data();
    key_.assign(trace.process).append(" ").append(trace.comm);
    if (totals_.size() >= most_traces_in_a_file && !totals_.contains(key_)) continue;
    CollectiveTrace& total = totals_[key_];
    total.count += trace.count;
    total.last.line = line;
    total.last.text = trace.last;
  }
}

std::vector<CollectiveTrace> TraceTotals::finish(const std::string& file) {
  std::vector<CollectiveTrace> traces;
  traces.reserve(totals_.size());
  for (auto& [key, trace] : totals_) {
    trace.place = place_of(scan::unwrap(trace.last.text));
    trace.comm = key.substr(key.find(' ') + 1);
    trace.last = cite(file, trace.last.line, trace.last.text);
    traces.push_back(std::move(trace));
  }
  std::sort(traces.begin(), traces.end(), [](const auto& a, const auto& b) { return a.last < b.last; });
  return traces;
}

}  // namespace gpuforensics::extract
