#include "scan/line.hpp"

#include <algorithm>

#include "base/cursor.hpp"
#include "scan/wrappers.hpp"

namespace gpuforensics::scan {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr int most_wrappers = 16;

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

std::size_t start_of_nccl_prefix(std::string_view message) {
  for (std::size_t at = 1; (at = message.find(" [", at)) != nowhere; ++at) {
    if (!base::is_digit(message[at - 1]) || !base::contains(message.substr(at, 160), " NCCL ")) continue;
    std::size_t start = at;
    while (start > 0 && at - start < 300 &&
           (is_host_character(message[start - 1]) || message[start - 1] == ':'))
      --start;
    std::string_view rest = message.substr(start);
    if (Line ignored; start > 0 && take_nccl_wrapper(rest, ignored)) return start;
  }
  return nowhere;
}

/// A kernel line quoted in an alert, or after grep's "file:" prefix.
std::size_t start_of_kernel_prefix(std::string_view message) {
  const std::string_view head = message.substr(0, 300);
  const std::size_t limit = std::min(head.find(" kernel: "), head.find("] NVRM: "));
  for (std::size_t at = 1; limit != nowhere && at < limit; ++at) {
    if (message[at - 1] != ' ' && message[at - 1] != ':') continue;
    if (const Line quoted = unwrap(message.substr(at)); quoted.from_kernel && quoted.stamp) return at;
  }
  return nowhere;
}

std::size_t start_of_next_message(const Line& line) {
  if (line.from_kernel) return nowhere;
  // Looking only this far keeps a huge line with many messages linear.
  const std::string_view message = line.message.substr(0, 8192);
  return std::min({end_of_progress_bar(message), start_of_rank_prefix(message), start_of_nccl_prefix(message),
                   start_of_kernel_prefix(message)});
}

/// A container's or launcher's prefix covers its whole line.
void inherit_outer_wrappers(const Line& first, Line& line) {
  if (!line.task) line.task = first.task;
  if (!line.local_rank) line.local_rank = first.local_rank;
  if (line.label.empty()) line.label = first.label;
  if (line.host.empty() && !first.cuda_device) line.host = first.host;
  if (first.stamp.kind == base::Stamp::Kind::wall || first.from_kernel) {
    note_stamp(line, first.stamp, first.stamp_text);
    if (!line.other_stamp) line.other_stamp = first.other_stamp;
  }
  line.from_kernel |= first.from_kernel;
}

}  // namespace

Line unwrap(std::string_view text) {
  base::take(text, "\xef\xbb\xbf");
  Line line{.text = text, .message = text};
  for (int wrappers = 0; wrappers < most_wrappers; ++wrappers) {
    std::string_view rest = line.message;
    base::take_spaces(rest);
    base::take(rest, "^C");
    const bool is_innermost = take_nccl_wrapper(rest, line);
    if (!is_innermost && !take_speaker_wrapper(rest, line) && !take_stamp_wrapper(rest, line) &&
        !take_kernel_wrapper(rest, line) && !take_logger_wrapper(rest, line)) {
      break;
    }
    base::take(rest, " ");
    line.message = rest;
    if (is_innermost) break;
  }
  // Nothing but a host's name comes before the kernel's own prefix.
  if (line.from_kernel && line.host.empty()) line.host = line.label;
  return line;
}

void split_messages(std::string_view line, std::vector<Line>& messages) {
  messages.clear();
  while (!line.empty()) {
    std::string_view piece = line.substr(0, line.find('\r'));
    line.remove_prefix(std::min(piece.size() + 1, line.size()));
    while (!base::trim(piece).empty()) {
      Line message = unwrap(piece);
      const std::size_t next = std::min(start_of_next_message(message), message.message.size());
      piece = message.message.substr(next);
      message.message = message.message.substr(0, next);
      message.text.remove_suffix(piece.size());
      if (!messages.empty()) inherit_outer_wrappers(messages.front(), message);
      messages.push_back(message);
    }
  }
}

}  // namespace gpuforensics::scan
