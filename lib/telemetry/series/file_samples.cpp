#include "telemetry/series/file_samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/cursor.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "extract/nvidia/dcgm_fields.hpp"

namespace gpuforensics::telemetry {
namespace {

constexpr double xid_fallen_off_bus = 79;

GpuReading& find_or_append(GpuRows& gpu_rows, base::Time time) {
  auto& readings = gpu_rows.readings;
  if (!readings.empty() && readings.back().time == time) return readings.back();
  if (gpu_rows.by_time.empty()) {
    if (readings.empty() || readings.back().time < time)
      return readings.emplace_back(GpuReading{.time = time});
    for (std::uint32_t i = 0; i < readings.size(); ++i) {
      gpu_rows.by_time.emplace(readings[i].time.time_since_epoch().count(), i);
    }
  }
  const auto [place, is_new] = gpu_rows.by_time.try_emplace(time.time_since_epoch().count(),
                                                            static_cast<std::uint32_t>(readings.size()));
  return is_new ? readings.emplace_back(GpuReading{.time = time}) : readings[place->second];
}

void sort_by_time(GpuRows& gpu_rows) {
  std::sort(gpu_rows.readings.begin(), gpu_rows.readings.end(),
            [](const GpuReading& a, const GpuReading& b) { return a.time < b.time; });
}

/// Rows that repeat a key keep the largest value, so that their order does not matter.
void store_value(GpuReading& reading, Measure measure, double value) {
  const auto keep = [&](float& field) { field = std::fmax(field, static_cast<float>(value)); };
  if (measure == Measure::temperature) keep(reading.temperature);
  // A GPU without the sensor reports zero.
  if (measure == Measure::memory_temperature && value > 0) keep(reading.memory_temperature);
  if (measure == Measure::power) keep(reading.power);
  if (measure == Measure::utilisation) keep(reading.utilisation);
  if (measure == Measure::clock) keep(reading.clock);
  if (measure == Measure::energy) reading.energy = std::fmax(reading.energy, value);
}

// Where "2026-03-04 02:10:00" has its time of day.
constexpr std::size_t clock_begin = 11;
constexpr std::size_t clock_end = 19;

std::optional<std::chrono::seconds> clock_in(std::string_view stamp) {
  if (stamp.size() < clock_end || stamp[clock_begin + 2] != ':' || stamp[clock_begin + 5] != ':')
    return std::nullopt;
  int seconds = 0;
  for (std::size_t i = clock_begin; i < clock_end; i += 3) {
    const int part = (stamp[i] - '0') * 10 + (stamp[i + 1] - '0');
    if (!base::is_digit(stamp[i]) || !base::is_digit(stamp[i + 1]) || part >= (i == clock_begin ? 24 : 60))
      return std::nullopt;
    seconds = seconds * 60 + part;
  }
  return std::chrono::seconds(seconds);
}

std::optional<base::Time> epoch_time(double number) {
  constexpr double earliest = 1e8;
  constexpr double latest = 1e10;
  for (int unit = 0; unit < 3 && number >= latest; ++unit) number /= 1000;
  if (number < earliest || number >= latest) return std::nullopt;
  return base::Time(std::chrono::milliseconds(std::llround(number * 1000)));
}

}  // namespace

void Labels::set(LabelMeaning meaning, std::string_view value) {
  const auto place = static_cast<std::size_t>(meaning.label);
  // nvidia-smi writes "[N/A]" or "[GPU is lost]" where it has no answer.
  if (meaning.label == Label::none || value.empty() || value.ends_with(']')) return;
  if (!values_.at(place).empty() && ranks_.at(place) < meaning.rank) return;
  values_.at(place) = value;
  ranks_.at(place) = meaning.rank;
}

std::string host_of_instance(std::string_view instance) {
  if (base::take(instance, "[")) return std::string(instance.substr(0, instance.find(']')));
  return base::short_host(instance.substr(0, instance.find(':')));
}

GpuId gpu_id_of(const Labels& labels) {
  GpuId id{{}, labels.get(Label::uuid), base::PciAddress::parse(labels.get(Label::pci))};
  std::string_view index =
      labels.get(Label::gpu).empty() ? labels.get(Label::device) : labels.get(Label::gpu);
  base::take_while(index, base::is_alpha);
  // A table that went through pandas writes "3.0".
  const auto number = base::parse_double(index);
  if (number && *number >= 0 && *number < 65536) {
    id.index = static_cast<int>(*number);
  } else if (id.uuid.empty()) {
    id.uuid = labels.get(Label::gpu);
  }
  return id;
}

std::string host_of(const Labels& labels) {
  const std::string named = base::short_host(labels.get(Label::host));
  return named.empty() ? host_of_instance(labels.get(Label::instance)) : named;
}

FileSamples::FileSamples(bundle::Artifact artifact) : source{std::move(artifact), {}} {}

FileSamples::Series FileSamples::declare(std::string_view metric, const Labels& labels) {
  ScrapeTarget target{host_of(labels), labels.get(Label::job), labels.get(Label::instance)};

  if (target.host.empty()) target.host = base::short_host(source.artifact.host);

  const extract::node::DcgmField field = extract::node::dcgm_field(metric);
  metric = field.name;
  Series series{.measure = measure_of(metric, labels.get(Label::sensor)), .scale = field.scale};
  series.presence = &presence[target.host];
  if (is_of_gpu(series.measure)) {
    series.gpu_rows = &gpus[{std::move(target), base::lower(metric).starts_with("dcgm_"), gpu_id_of(labels)}];
    series.bit = std::find(series_names.begin(), series_names.end(), metric) - series_names.begin();
    if (series.measure == Measure::xid) series.bit = most_series;
    if (series.bit == series_names.size() && series.bit < most_series) series_names.emplace_back(metric);
  } else if (series.measure != Measure::node_other && series.measure != Measure::monitor_other) {
    series.points = &node_points[{std::move(target), series.measure}];
  }
  return series;
}

GpuReading& FileSamples::reading_at(Series& series, const Row& row, bool prefer_this_line) {
  GpuReading& reading = find_or_append(*series.gpu_rows, row.time);
  const auto line = static_cast<std::uint32_t>(std::min<std::uint64_t>(row.line, UINT32_MAX));
  if (reading.exists() && (!prefer_this_line || reading.line == line)) return reading;
  reading.line = line;
  if (series.model_text.empty()) {
    series.model_text = row.text.substr(0, longest_cited_line);
    reading.line_id = series.model = source.lines.add(row.text);
  } else {
    reading.line_id = source.lines.add_like(row.text, series.model, series.model_text);
  }
  return reading;
}

void FileSamples::add(Series& series, const Row& row, std::optional<double> value) {
  first = std::min(first, row.time);
  last = std::max(last, row.time);
  if (series.gpu_rows == nullptr) {
    bool& answered = (*series.presence)[row.time.time_since_epoch().count()];
    answered = answered || (value && is_from_node(series.measure));
    if (value && series.points != nullptr) series.points->push_back({row.time, *value});
    return;
  }
  if (!value || extract::node::is_dcgm_blank(*value)) return;
  if (series.measure == Measure::xid) {
    GpuReading& reading = reading_at(series, row, *value > 0);
    reading.xid =
        std::max(reading.xid, static_cast<std::uint16_t>(std::clamp<double>(*value, 0, UINT16_MAX)));
    reading.bus = std::max(reading.bus, *value == xid_fallen_off_bus ? Bus::off : Bus::on);
    return;
  }

  GpuReading& reading = reading_at(series, row, false);
  // Of a sample's many lines, the one worth citing is the driver's verdict, or else the power.
  if (series.measure == Measure::power && std::isnan(reading.power) && reading.bus < Bus::error &&
      reading.xid == 0) {
    reading_at(series, row, true);
  }
  if (series.bit < most_series) reading.present.set(series.bit);
  store_value(reading, series.measure, *value * series.scale);
}

void FileSamples::add(Series& series, const Row& row, Bus bus) {
  if (series.gpu_rows == nullptr) return;
  first = std::min(first, row.time);
  last = std::max(last, row.time);
  GpuReading& reading = reading_at(series, row, bus >= Bus::error);
  reading.bus = std::max(reading.bus, bus);
}

std::optional<base::Time> FileSamples::time_of(std::string_view text, bool utc) {
  // Parsing every stamp afresh would take a third of the time, and most share their day with the last.
  const auto clock = clock_in(text);
  const std::string_view known = known_stamp_;
  if (clock && text.size() == known.size() && text.starts_with(known.substr(0, clock_begin)) &&
      text.ends_with(known.substr(clock_end))) {
    return known_midnight_ + *clock;
  }
  std::string_view rest = text;
  const auto stamp = base::take_stamp(rest);
  if (!stamp) {
    const auto number = base::parse_double(text);
    return number ? epoch_time(*number) : std::nullopt;
  }
  if (!rest.empty() || stamp->kind == base::Stamp::Kind::yearless) return std::nullopt;
  zoneless = zoneless || (!utc && stamp->kind == base::Stamp::Kind::zoneless);
  if (clock) {
    known_stamp_ = text;
    known_midnight_ = base::Time(stamp->value - *clock);
  }
  return base::Time(stamp->value);
}

void FileSamples::reject(std::uint64_t line, std::string_view why) {
  if (rejected++ == 0) first_rejection_ = fmt::format("line {} {}", line, why);
}

void FileSamples::close() {
  std::erase_if(gpus, [](const auto& entry) { return entry.second.readings.empty(); });
  for (auto& entry : gpus) {
    GpuRows& gpu_rows = entry.second;
    if (gpu_rows.by_time.empty()) continue;
    gpu_rows.by_time = decltype(gpu_rows.by_time)();
    sort_by_time(gpu_rows);
  }
  if (rejected > 0) {
    problems.push_back(
        fmt::format("{} could not be read: {}", base::counted(rejected, "line"), first_rejection_));
  }
}

void FileSamples::apply_zone(const base::Zone& zone) {
  if (!zoneless || first > last || zone.name() == base::Zone().name()) return;
  const auto to_utc = [&](base::Time& time) { time = zone.to_utc(time.time_since_epoch()); };
  to_utc(first);
  to_utc(last);
  for (auto& entry : gpus) {
    for (GpuReading& reading : entry.second.readings) to_utc(reading.time);
    sort_by_time(entry.second);
  }
  for (auto& entry : node_points) {
    for (Point& point : entry.second) to_utc(point.time);
  }
  for (auto& entry : presence) {
    for (const auto& [local, answered] : std::exchange(entry.second, {})) {
      entry.second[zone.to_utc(base::Duration(local)).time_since_epoch().count()] = answered;
    }
  }
}

}  // namespace gpuforensics::telemetry
