#include "scan/peeler.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "base/encoding.hpp"
#include "base/hostlist.hpp"
#include "scan/byte_counts.hpp"
#include "scan/controls.hpp"
#include "scan/digitless.hpp"

namespace gpuforensics::scan {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr int most_prefixes = 16;
/// Longer lines hardly ever come again.
constexpr std::size_t longest_remembered_text = 1024;
/// A FormMemory starts afresh at this size, which bounds it.
constexpr std::size_t most_remembered_places = 8192;

/// The end of a tqdm bar: "…%|███   | 120/1000 [04:25<32:25,  2.21s/it]".
std::size_t end_of_progress_bar(std::string_view message) {
  const std::size_t bar = message.substr(0, 200).find("%|");
  const std::size_t times = bar == nowhere ? nowhere : message.substr(0, 1000).find(" [", bar);
  const std::size_t close = times == nowhere ? nowhere : message.substr(0, 2000).find(']', times);
  return close == nowhere ? nowhere : close + 1;
}

std::size_t start_of_rank_prefix(std::string_view message) {
  for (std::size_t at = 1; (at = message.find("[rank", at)) != nowhere; ++at) {
    std::string_view rest = message.substr(at + 5);
    if (base::take_number(rest) && rest.starts_with("]:")) return at;
  }
  return nowhere;
}

std::size_t start_of_nccl_prefix(const LogFormats& formats, std::string_view message) {
  for (std::size_t bracket = 2; (bracket = message.find('[', bracket)) != nowhere; ++bracket) {
    const std::size_t at = bracket - 1;
    if (message[at] != ' ' || !base::is_digit(message[at - 1]) ||
        !base::contains(message.substr(at, 160), " NCCL "))
      continue;
    std::size_t start = at;
    while (start > 0 && at - start < 300 &&
           (is_host_character(message[start - 1]) || message[start - 1] == ':'))
      --start;
    Peeling peeling;
    const FoundPrefix found = find_prefix(formats, message.substr(start), peeling);
    if (start > 0 && found && found.prefix->last) return start;
  }
  return nowhere;
}

/// A container's or launcher's prefix covers its whole line.
void inherit_outer_prefixes(const Line& first, Line& line) {
  if (!line.task) line.task = first.task;
  if (!line.local_rank) line.local_rank = first.local_rank;
  if (line.label.empty()) line.label = first.label;
  if (line.source.empty()) line.source = first.source;
  if (line.host.empty() && !first.cuda_device) line.host = first.host;
  const bool carrier_has_stamp =
      first.stamp && first.stamp_text.data() < first.carrier.data() + first.carrier.size();
  if (first.stamp.kind == base::Stamp::Kind::wall || carrier_has_stamp || first.from_kernel) {
    note_stamp(line, first.stamp, first.stamp_text);
    if (!line.other_stamp) line.other_stamp = first.other_stamp;
  }
  line.from_kernel |= first.from_kernel;
}

/// Takes the text up to the next carriage return, and that too.
std::string_view take_redraw(std::string_view& line) {
  const std::string_view piece = line.substr(0, line.find('\r'));
  line.remove_prefix(std::min(piece.size() + 1, line.size()));
  return piece;
}

bool lies_in(std::string_view part, std::string_view whole) {
  return !part.empty() && part.data() >= whole.data() && part.data() < whole.data() + whole.size();
}

const Peeler& built_in_peeler() {
  static const Peeler peeler(built_in_formats());
  return peeler;
}

}  // namespace

bool Peeler::learn(std::string_view text, const RuleFinder& find_rule) {
  std::vector<std::string_view> lines = unlike_lines(text);
  if (!inferred_.empty()) {
    std::erase_if(lines, [this](std::string_view line) {
      Peeling peeling{.line = {.text = line, .message = line}};
      return take_inferred_prefix(*formats_, inferred_, peeling);
    });
  }
  std::vector<InferredPrefix> found = infer_prefixes(*formats_, lines, find_rule);
  const bool is_new = !found.empty();
  base::append(inferred_, std::move(found));
  ignores_carriers_host_ = ignores_carriers_host_ || carrier_names_another_host(lines);
  return is_new;
}

bool Peeler::learn_from_end(std::string_view block, const RuleFinder& find_rule) {
  constexpr std::size_t sampled_bytes = 32 * base::kib;
  if (block.size() > sampled_bytes) block.remove_prefix(block.rfind('\n', block.size() - sampled_bytes) + 1);
  return learn(without_controls(block), find_rule);
}

/// A launcher's output is collected on one host, but its lines come from all of the job's.
bool Peeler::carrier_names_another_host(const std::vector<std::string_view>& lines) const {
  std::string_view only_host;
  bool is_contradicted = false;
  for (const std::string_view text : lines) {
    const Line line = unwrap(text);
    const std::string_view host = line.carrier.empty() ? "" : unwrap(line.carrier).host;
    if (host.empty()) continue;
    if (!only_host.empty() && host != only_host) return false;
    only_host = host;
    is_contradicted |= base::short_host(line.host) != base::short_host(host);
  }
  return is_contradicted;
}

Line Peeler::unwrap(std::string_view text) const { return unwrap(text, Position::line_start); }

Line Peeler::trace(std::string_view text, std::vector<const KnownPrefix*>& used) const {
  return unwrap(text, Position::line_start, &used);
}

Line Peeler::unwrap(std::string_view text, Position position, std::vector<const KnownPrefix*>* used,
                    FormMemory* memory) const {
  // Files that were joined keep their marks.
  text = base::without_bom(text);
  Peeling peeling{.line = {.text = text, .message = text}, .used = used};
  Line& line = peeling.line;
  if (position == Position::line_start && !inferred_.empty())
    take_inferred_prefix(*formats_, inferred_, peeling);
  if (memory != nullptr && text.size() <= longest_remembered_text) {
    if (memory->size() > most_remembered_places) memory->clear();
    peeling.memory = memory;
    peeling.wording = base::Hash{}(std::pair(hash_without_digits(text), line.carrier.size()));
  }
  for (int count = 0; count < most_prefixes; ++count) {
    const FoundPrefix found = find_prefix(*formats_, line.message, peeling);
    if (!found) break;
    apply_prefix(*formats_, found, peeling);
    line.message = found.rest_of(line.message);
    base::take(line.message, " ");
    if (peeling.layer == KnownPrefix::Layer::carrier) line.carrier = {text.data(), line.message.data()};
    if (found.prefix->last) break;
  }
  if (ignores_carriers_host_ && !line.from_kernel && lies_in(line.host, line.carrier)) line.host = {};
  // Nothing but a host's name comes before the kernel's own prefix.
  if (line.from_kernel && line.host.empty()) line.host = line.label;
  return line;
}

std::size_t Peeler::start_of_next_message(const Line& line) const {
  if (line.from_kernel) return nowhere;
  // Looking only this far keeps a huge line with many messages linear.
  const std::string_view message = line.message.substr(0, 8192);
  const std::size_t next = std::min({end_of_progress_bar(message), start_of_rank_prefix(message),
                                     start_of_nccl_prefix(*formats_, message)});

  // A kernel line quoted in an alert.
  const std::string_view head = message.substr(0, 300);
  const std::size_t limit = base::contains(head, "kernel: ") || base::contains(head, "NVRM: ")
                                ? std::min(head.find(" kernel: "), head.find("] NVRM: "))
                                : nowhere;
  for (std::size_t at = 1; limit != nowhere && at < std::min(limit, next); ++at) {
    if (message[at - 1] != ' ' && message[at - 1] != ':') continue;
    const Line quoted = unwrap(message.substr(at), Position::later);
    if (quoted.from_kernel && quoted.stamp) return at;
  }
  return next;
}

void Peeler::add_messages(std::string_view piece, std::vector<Line>& messages, FormMemory* memory) const {
  while (!base::trim(piece).empty()) {
    // Some carriers repeat their prefix after a carriage return.
    const bool starts_line = messages.empty() || (!messages.front().carrier.empty() &&
                                                  piece.starts_with(messages.front().carrier));
    Line message = unwrap(piece, starts_line ? Position::line_start : Position::later, nullptr, memory);
    const std::size_t next = std::min(start_of_next_message(message), message.message.size());
    piece = message.message.substr(next);
    message.message = message.message.substr(0, next);
    message.text.remove_suffix(piece.size());
    if (!messages.empty()) inherit_outer_prefixes(messages.front(), message);
    messages.push_back(message);
  }
}

void Peeler::split_messages(std::string_view line, std::vector<Line>& messages) const {
  messages.clear();
  while (!line.empty()) add_messages(take_redraw(line), messages, nullptr);
}

void Peeler::split_messages_near(std::string_view line, std::span<const char* const> points,
                                 std::vector<Line>& messages, FormMemory* memory) const {
  constexpr std::size_t first_messages = 4;
  constexpr int last_redraws = 12;
  /// A few redraws, which show whether the work went on.
  constexpr std::ptrdiff_t near_bytes = 512;
  messages.clear();
  while (!line.empty() && messages.size() < first_messages) add_messages(take_redraw(line), messages, memory);

  std::string_view middle = line;
  for (int count = 0; count < last_redraws && !middle.empty();) {
    const std::size_t start = start_after_last(middle, '\r');
    count += base::trim(middle.substr(start)).empty() ? 0 : 1;
    middle = middle.substr(0, std::max<std::size_t>(start, 1) - 1);
  }
  line.remove_prefix(middle.size());
  while (!middle.empty() && !points.empty()) {
    const std::string_view piece = take_redraw(middle);
    while (!points.empty() && piece.data() - points.front() > near_bytes) points = points.subspan(1);
    if (!points.empty() && points.front() - (piece.data() + piece.size()) <= near_bytes)
      add_messages(piece, messages, memory);
  }
  while (!line.empty()) add_messages(take_redraw(line), messages, memory);
}

std::string Peeler::without_carriers(std::string_view text) const {
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    const std::string_view whole = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(whole.size());
    const Line line = unwrap(whole.substr(0, whole.find_first_of("\r\n")));
    if (line.carrier.empty()) {
      plain += whole;
      continue;
    }
    const Line carrier = unwrap(line.carrier);
    if (const std::string_view host = carrier.host.empty() ? carrier.label : carrier.host; !host.empty()) {
      plain.append(host).append(": ");
    } else if (carrier.task) {
      plain.append(std::to_string(base::number(*carrier.task))).append(": ");
    }
    plain.append(line.carrier.data() + line.carrier.size(), whole.data() + whole.size());
  }
  return plain;
}

Line unwrap(std::string_view text) { return built_in_peeler().unwrap(text); }

void split_messages(std::string_view line, std::vector<Line>& messages) {
  built_in_peeler().split_messages(line, messages);
}

}  // namespace gpuforensics::scan
