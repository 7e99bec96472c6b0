#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/text.hpp"
#include "base/web/prometheus_text.hpp"
#include "telemetry/formats/formats.hpp"
#include "telemetry/formats/line_reader.hpp"

namespace gpuforensics::telemetry {
namespace {

FileSamples::Series declare_exposed(FileSamples& file, const base::MetricLine& sample) {
  Labels labels;
  base::for_each_label(sample, [&](std::string_view name, std::string_view value) {
    labels.set(meaning_of_label(name), value);
  });
  return file.declare(sample.name, labels);
}

}  // namespace

bool is_exposition(std::string_view head) {
  bool declared = false;
  while (!head.empty()) {
    const std::string_view line = base::trim(head.substr(0, head.find('\n')));
    head.remove_prefix(std::min(head.find('\n'), head.size() - 1) + 1);
    declared = declared || line.starts_with("# TYPE ") || line.starts_with("# HELP ");
    if (line.empty() || line.starts_with('#')) continue;
    const auto sample = base::parse_metric_line(line);
    return sample && (declared || !sample->labels.empty() || sample->name.starts_with("DCGM_"));
  }
  return false;
}

void read_exposition(bundle::ByteSource& source, const base::Limits& limits, FileSamples& file) {
  // Labels such as a pod's name make ever new series of the same GPU.
  constexpr std::size_t most_remembered = 100'000;
  std::unordered_map<std::string, FileSamples::Series> known;
  std::string key;
  LineReader lines(source, limits.line_bytes);
  while (const auto next = lines.next()) {
    const std::string_view line = base::trim(*next);
    if (line.empty() || line.starts_with('#')) continue;
    const auto sample = base::parse_metric_line(line);
    const auto time = sample ? file.time_of(sample->time, true) : std::nullopt;
    if (!time) {
      file.reject(lines.number(), sample ? "has no timestamp" : "is not a name, labels and a value");
      continue;
    }
    key = sample->series;
    auto series = known.find(key);
    if (series == known.end()) {
      if (known.size() == most_remembered) known.clear();
      series = known.emplace(key, declare_exposed(file, *sample)).first;
    }
    ++file.rows;
    file.add(series->second, {*time, lines.number(), line}, base::parse_double(sample->value));
  }
}

}  // namespace gpuforensics::telemetry
