#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

// Prometheus's text format, in which a line is `name{label="value",…} value time`.
namespace gpuforensics::base {

/// The parts of one line, which they point into.
struct MetricLine {
  std::string_view series;  // the name with the labels
  std::string_view name;
  std::string_view labels;  // what follows the opening brace
  std::string_view value;
  std::string_view time;  // may be empty
};

std::optional<MetricLine> parse_metric_line(std::string_view line);

/// Calls `visit` with each label's name and its value, whose escapes are left as written.
void for_each_label(const MetricLine& line,
                    const std::function<void(std::string_view, std::string_view)>& visit);

/// `text` for the inside of double quotes: a label's value, or a string in PromQL or LogQL.
std::string label_escaped(std::string_view text);

/// The HELP and TYPE lines of one of this program's own metrics. `name` lacks the prefix "gpuforensics_".
std::string metric_header(std::string_view name, std::string_view type, std::string_view help);
/// The same for a gauge that has no labels, followed by its value.
std::string single_gauge(std::string_view name, std::string_view help, std::int64_t value);

}  // namespace gpuforensics::base
