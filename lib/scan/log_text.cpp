#include "scan/log_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scan/controls.hpp"

namespace gpuforensics::scan {
namespace {

constexpr std::size_t log_head_bytes = 64 * base::kib;

/// A head's last line is probably cut short.
std::string_view whole_lines_of(std::string_view head, bool is_whole_file) {
  const std::size_t end = head.rfind('\n');
  return is_whole_file || end == std::string_view::npos ? head : head.substr(0, end + 1);
}

}  // namespace

LogText::LogText(bundle::ByteSource& file, const LogFormats& formats, const base::Limits& limits,
                 const RuleFinder& find_rule)
    : formats_(formats), limits_(limits), file_({}), blocks_(file_, limits.line_bytes), peeler_(formats) {
  bundle::read_up_to(file, file_head_, log_head_bytes);
  bool is_whole_file = file_head_.size() < log_head_bytes;
  clean_head_ = without_controls(file_head_);
  export_ = recognise_export(formats, clean_head_, find_rule);
  if (!export_ && clean_head_.size() < file_head_.size()) {
    width_ = find_wrapping(formats, whole_lines_of(file_head_, is_whole_file), find_rule);
    if (width_) width_->counts_colour_codes = true;
  }
  if (!export_ && !width_)
    width_ = find_wrapping(formats, whole_lines_of(clean_head_, is_whole_file), find_rule);
  file_ = bundle::PrefixedSource(file_head_, &file);
  if (is_rewritten()) {
    while (ready_.size() < log_head_bytes && rewrite_more()) {
    }
    is_whole_file = ready_.size() < log_head_bytes;
    clean_head_ = without_controls(std::string_view(ready_).substr(0, log_head_bytes));
  }
  peeler_.learn(whole_lines_of(clean_head_, is_whole_file), find_rule);
}

std::size_t LogText::read(char* buffer, std::size_t size) {
  if (!is_rewritten()) return file_.read(buffer, size);
  while (served_ == ready_.size()) {
    ready_.clear();
    served_ = 0;
    if (!rewrite_more()) return 0;
  }
  const std::size_t copied = ready_.copy(buffer, size, served_);
  served_ += copied;
  return copied;
}

bool LogText::rewrite_more() {
  std::string text;
  if (export_ && export_->is_read_whole) {
    text = read_whole_export();
  } else if (const std::optional<Block> block = blocks_.next()) {
    text = block->text();
  }
  if (!width_ || !width_->counts_colour_codes) text.resize(strip_controls(text.data(), text.size()));
  if (width_) {
    const bool is_last = blocks_.at_end();
    text.insert(0, std::exchange(unfinished_, {}));
    join_wrapped_lines(text, is_last);
    return !text.empty() || !is_last;
  }
  if (text.empty()) return !export_.value().is_read_whole && !blocks_.at_end();
  RecordBuilder builder(formats_, export_.value().message_key);
  RecordBatch batch = export_.value().read(text, next_line_, builder);
  next_line_ += count_line_feeds(text);
  if (batch.damaged_line != 0 && problems_.empty())
    problems_.push_back(fmt::format("its records break off at line {}", batch.damaged_line));
  if (export_.value().is_read_whole) put_in_time_order(batch.records);
  write_records(batch.records);
  return true;
}

std::string LogText::read_whole_export() {
  std::string text;
  if (next_line_ > 1 || !lines_.empty()) return text;
  bundle::read_up_to(file_, text, limits_.document_bytes + 1);
  if (text.size() > limits_.document_bytes) {
    problems_.push_back(
        fmt::format("only its first {} were read, the limit for one document (--max-document)",
                    base::format_size(limits_.document_bytes)));
  }
  return text;
}

void LogText::write_records(const std::vector<LogRecord>& records) {
  for (const LogRecord& record : records) {
    const std::string prefix = prefix_of(record);
    std::string_view rest = record.message;
    std::uint64_t line = record.line;
    do {
      write_line(prefix, take_line(rest), line);
      line += record.spans_lines ? 1 : 0;
    } while (!rest.empty());
  }
}

void LogText::join_wrapped_lines(std::string_view text, bool is_last) {
  while (!text.empty()) {
    const std::string_view pieces = text;
    const std::string_view first = take_line(text);
    std::string joined(first);
    std::uint64_t count = 1;
    for (std::string_view last = first; !text.empty(); ++count) {
      std::string_view after = text;
      const std::string_view next = take_line(after);
      if (!continues_line(formats_, width_.value(), first, last, next)) break;
      if (width_.value().drops_last_space && width_.value().of(last) < width_.value().columns) joined += ' ';
      joined += next;
      last = next;
      text = after;
    }
    if (text.empty() && !is_last && pieces.size() < limits_.line_bytes) {
      unfinished_ = pieces;
      return;
    }
    write_line({}, joined, next_line_);
    next_line_ += count;
  }
}

void LogText::write_line(std::string_view prefix, std::string_view text, std::uint64_t original) {
  ready_.append(prefix).append(text) += '\n';
  lines_.add(original);
}

}  // namespace gpuforensics::scan
