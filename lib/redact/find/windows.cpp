#include "redact/find/windows.hpp"

#include <algorithm>

namespace gpuforensics::redact {

void WindowRunner::push(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() >= std::max(waiting_, done_ + pool_.threads() * sizes_.own + 2 * sizes_.overlap))
    run(false);
}

void WindowRunner::finish() { run(true); }

std::size_t WindowRunner::find_cut(std::size_t begin, bool is_finished) {
  constexpr std::size_t npos = std::string_view::npos;
  const std::size_t least = begin + sizes_.own;
  const std::string_view text = std::string_view(buffer_).substr(0, least + sizes_.longest_line);
  std::size_t cut = text.find_first_of("\n\r", std::max(offset_ + least, unbroken_until_) - offset_);
  unbroken_until_ = offset_ + std::min(cut, text.size());
  if (cut == npos && text.size() == least + sizes_.longest_line) {
    cut = std::min(text.find_first_of(" \t,", least), text.size() - 1);
  }
  if (cut == npos) return is_finished ? buffer_.size() : npos;
  return is_finished || cut + 1 + sizes_.overlap < buffer_.size() ? cut + 1 : npos;
}

void WindowRunner::work_on(std::span<const TextWindow> windows) {
  std::vector<std::function<void()>> rest(windows.size());
  base::parallel_for(pool_, windows.size(), [&](std::size_t i) { rest[i] = work_(windows[i]); });
  for (const std::function<void()>& step : rest) {
    if (step) step();
  }
}

void WindowRunner::run(bool is_finished) {
  const std::string_view text = buffer_;
  std::vector<TextWindow> windows;
  while (done_ < text.size()) {
    const std::size_t cut = find_cut(done_, is_finished);
    if (cut == std::string_view::npos) break;
    // The overlap starts at a line where one starts in its first quarter.
    std::size_t first = done_ - std::min(done_, sizes_.overlap);
    if (offset_ + first > 0)
      first += text.substr(first, std::min(done_ - first, sizes_.overlap / 4)).find('\n') + 1;
    const std::size_t last = std::min(text.size(), cut + sizes_.overlap);
    windows.push_back({text.substr(first, last - first), done_ - first, cut - first, offset_ + first,
                       count_++, is_finished && last == text.size()});
    done_ = cut;
  }
  for (auto first = windows.begin(); first != windows.end();) {
    const auto last = std::find_if(first, std::prev(windows.end()), std::mem_fn(&TextWindow::ends_round));
    work_on({first, std::next(last)});
    first = std::next(last);
  }

  const std::size_t spent = done_ - std::min(done_, sizes_.overlap);
  buffer_.erase(0, spent);
  offset_ += spent;
  done_ -= spent;
  waiting_ = buffer_.size() + sizes_.own;
}

}  // namespace gpuforensics::redact
