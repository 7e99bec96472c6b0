#include "base/web/prometheus_text.hpp"

#include <fmt/core.h>

#include "base/cursor.hpp"
#include "base/text.hpp"

namespace gpuforensics::base {
namespace {

constexpr bool is_metric_name_character(char c) { return is_alnum(c) || c == '_' || c == ':'; }

/// The inside of a string in double quotes, with its escapes as written.
std::optional<std::string_view> take_label_value(std::string_view& text) {
  if (!text.starts_with('"')) return std::nullopt;
  for (std::size_t i = text.find('"', 1); i != std::string_view::npos; i = text.find('"', i + 1)) {
    const std::size_t backslashes = i - 1 - text.find_last_not_of('\\', i - 1);
    if (backslashes % 2 == 1) continue;
    const std::string_view inside = text.substr(1, i - 1);
    text.remove_prefix(i + 1);
    return inside;
  }
  return std::nullopt;
}

/// Calls `visit` for each of `a="1",b="2"}` and consumes them.
template <typename Visit>
bool take_labels(std::string_view& text, const Visit& visit) {
  for (take_spaces(text); !take(text, "}"); take_spaces(text)) {
    const std::string_view name = take_while(text, is_metric_name_character);
    const auto value = take(text, "=") ? take_label_value(text) : std::nullopt;
    if (!value) return false;
    visit(name, *value);
    take(text, ",");
  }
  return true;
}

}  // namespace

std::optional<MetricLine> parse_metric_line(std::string_view line) {
  std::string_view rest = line;
  MetricLine sample{.name = take_while(rest, is_metric_name_character)};
  if (sample.name.empty() || is_digit(sample.name.front())) return std::nullopt;
  if (take(rest, "{")) {
    sample.labels = rest;
    if (!take_labels(rest, [](std::string_view, std::string_view) {})) return std::nullopt;
  }
  sample.series = line.substr(0, line.size() - rest.size());
  const auto take_word = [&rest] {
    take_spaces(rest);
    return rest.starts_with('#') ? std::string_view() : take_while(rest, [](char c) { return !is_space(c); });
  };
  sample.value = take_word();
  sample.time = take_word();
  if (sample.value.empty() || !take_word().empty()) return std::nullopt;
  return sample;
}

void for_each_label(const MetricLine& line,
                    const std::function<void(std::string_view, std::string_view)>& visit) {
  std::string_view labels = line.labels;
  take_labels(labels, visit);
}

std::string label_escaped(std::string_view text) {
  return replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"");
}

std::string metric_header(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP gpuforensics_{0} {2}\n# TYPE gpuforensics_{0} {1}\n", name, type, help);
}

std::string single_gauge(std::string_view name, std::string_view help, std::int64_t value) {
  return metric_header(name, "gauge", help) + fmt::format("gpuforensics_{} {}\n", name, value);
}

}  // namespace gpuforensics::base
