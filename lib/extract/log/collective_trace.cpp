#include "extract/log/collective_trace.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.hpp"
#include "extract/log/capture.hpp"
#include "scan/byte_counts.hpp"
#include "scan/lanes.hpp"
#include "scan/line.hpp"

namespace gpuforensics::extract {
namespace {

constexpr std::size_t most_traces_in_a_file = 2'000'000;
constexpr std::string_view comm_word = " comm ";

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
/// text.
std::string_view process_ending(std::string_view text, std::string_view& operation) {
  if (!take_back(text, ": ")) return {};
  operation = take_back_while<base::is_alpha>(text);
  if (!take_back(text, "] NCCL INFO ")) return {};
  take_back_while<base::is_digit>(text);
  if (!take_back(text, " [")) return {};
  take_back_while<base::is_digit>(text);
  if (!take_back(text, ":")) return {};
  const char* end = text.data() + text.size();
  take_back_while<base::is_digit>(text);
  if (!take_back(text, ":")) return {};
  return {take_back_while<scan::is_host_character>(text).data(), end};
}

enum class Numbers { decimal, hex };

/// Whether two texts of one size differ in their digits alone. Never, if they are too short to tell quickly.
template <Numbers numbers>
bool are_alike(std::string_view one, std::string_view other) {
  const auto is_digit = [](scan::ByteLanes bytes) {
    return numbers == Numbers::hex ? scan::digits_in(bytes) | (bytes - 'a' < 6) : scan::digits_in(bytes);
  };
  if (one.size() < scan::lane_count) return false;
  scan::LaneMask differ{};
  for (std::size_t at = 0; at < one.size(); at += scan::lane_count) {
    const std::size_t from = std::min(at, one.size() - scan::lane_count);
    const scan::ByteLanes a = scan::lanes_at(one.data() + from);
    const scan::ByteLanes b = scan::lanes_at(other.data() + from);
    differ |= (a != b) & ~(is_digit(a) & is_digit(b));
  }
  return !scan::any_lane(differ);
}

}  // namespace

// This can run for a third of all lines, and a unity build is too large for the compiler to inline unasked.
[[gnu::flatten]] void TraceCounter::count(std::size_t marker_end) {
  if (previous_.opening.empty() || text_.size() - marker_end < previous_.comm_end) return parse(marker_end);
  const char* after = text_.data() + marker_end;
  const std::string_view opening(after - trace_marker.size() - previous_.opening.size(),
                                 previous_.opening.size());
  const std::string_view comm(after + previous_.comm_end - previous_.comm.size(), previous_.comm.size());
  if (opening == previous_.opening && comm == previous_.comm) {
    ++traces_.back().count;
    traces_.back().last = {opening.data() + 1, after};
  } else if (are_alike<Numbers::decimal>(opening, previous_.opening) && comm.starts_with(comm_word) &&
             are_alike<Numbers::hex>(comm, previous_.comm)) {
    const ScannedBlock::Tracer& like = traces_.back().tracer;
    begin_run({opening.data() + 1, like.process.size()}, {comm.data() + comm_word.size(), like.comm.size()},
              after);
    previous_.opening = opening;
    previous_.comm = comm;
  } else {
    parse(marker_end);
  }
}

void TraceCounter::parse(std::size_t marker_end) {
  // host:pid:thread [device] NCCL INFO AllReduce: opCount 1a3 ... comm 0x55d0c0 [nranks=16] stream 0x55e1
  const char* after = text_.data() + marker_end;
  std::string_view operation;
  const std::string_view process = process_ending({text_.data(), after - trace_marker.size()}, operation);
  std::string_view head = rest_of_line(text_.substr(marker_end));
  head = head.substr(0, head.find('['));
  const char* comm_end = head.data() + head.size();
  const bool is_delimited = take_back(head, " ") && process.data() != text_.data();
  const std::string_view comm = take_back_while<base::is_alnum>(head);
  if (process.empty() || !take_back(head, comm_word)) return;

  // Not every member makes as many sends and receives, so they do not count towards their communicator.
  const bool is_transfer = operation == "Send" || operation == "Recv";
  begin_run(process, is_transfer ? operation : comm, after);
  previous_ = {};
  if (!is_delimited || is_transfer) return;
  previous_ = {.opening = {process.data() - 1, after - trace_marker.size()},
               .comm = {head.data() + head.size(), comm_end},
               .comm_end = static_cast<std::size_t>(comm_end - after)};
}

void TraceCounter::begin_run(std::string_view process, std::string_view comm, const char* after_marker) {
  constexpr std::size_t usual_line_bytes = 200;
  if (traces_.size() == 1) traces_.reserve(text_.size() / usual_line_bytes);
  traces_.push_back({.tracer = {process, comm, base::Hash{}(std::pair(process, comm))},
                     .count = 1,
                     .last = {process.data(), after_marker}});
}

TraceTotals::Total* TraceTotals::total_for(const ScannedBlock::Tracer& tracer) {
  if (const auto known = index_.find(tracer); known != index_.end()) return known->second;
  if (totals_.size() >= most_traces_in_a_file) return nullptr;
  Total& total = totals_.emplace_back();
  total.process = tracer.process;
  total.trace.comm = tracer.comm;
  index_.insert({{total.process, total.trace.comm, tracer.hash}, &total});
  return &total;
}

[[gnu::flatten]] void TraceTotals::add(const ScannedBlock& block) {
  ++blocks_;
  // Going backwards meets each tracer's last line first, and numbering those touches only the block's end.
  const char* end = block.block.text().data() + block.block.text().size();
  const char* counted_from = end;
  std::uint64_t line = block.first_line + block.line_feeds;
  for (auto trace = block.traces.rbegin(); trace != block.traces.rend(); ++trace) {
    Total* total = total_for(trace->tracer);
    if (total == nullptr) continue;
    total->trace.count += trace->count;
    if (std::exchange(total->last_block, blocks_) == blocks_) continue;
    line -= scan::count_line_feeds({trace->last.data(), counted_from});
    counted_from = trace->last.data();
    const std::string_view rest = rest_of_line({trace->last.data() + trace->last.size(), end});
    total->trace.last.line = line;
    total->trace.last.text.assign(trace->last.data(), trace->last.size() + rest.size());
  }
}

std::vector<CollectiveTrace> TraceTotals::finish(const std::string& file) {
  index_ = {};
  std::vector<CollectiveTrace> traces;
  traces.reserve(totals_.size());
  for (; !totals_.empty(); totals_.pop_front()) {
    CollectiveTrace& trace = traces.emplace_back(std::move(totals_.front().trace));
    trace.place = place_of(scan::unwrap(trace.last.text));
    trace.last = cite(file, trace.last.line, trace.last.text);
  }
  std::sort(traces.begin(), traces.end(), [](const auto& a, const auto& b) { return a.last < b.last; });
  return traces;
}

}  // namespace gpuforensics::extract
