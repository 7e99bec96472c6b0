#pragma once

#include <bitset>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/artifact.hpp"
#include "telemetry/series/report.hpp"
#include "telemetry/series/source_lines.hpp"

namespace gpuforensics::telemetry {

/// A set of a GPU's series has one bit for each name in a list. Names past this many are ignored.
constexpr std::size_t most_series = 128;
using SeriesSet = std::bitset<most_series>;

constexpr float no_value = std::numeric_limits<float>::quiet_NaN();

/// What the driver says about reaching the GPU.
enum class Bus : char { unknown, on, error, off };

/// All that one GPU reported at one sample.
struct GpuReading {
  base::Time time;
  SeriesSet present;
  double energy = no_value;
  float temperature = no_value;
  float memory_temperature = no_value;
  float power = no_value;
  float utilisation = no_value;
  float clock = no_value;

  std::uint32_t source = 0;
  std::uint32_t line = 0;  // 0 if it reported nothing
  SourceLines::Id line_id = 0;
  std::uint16_t id = 0;  // its place in Gpu::ids
  /// The last Xid that the driver raised, at any time before. 0 for none.
  std::uint16_t xid = 0;
  Bus bus = Bus::unknown;

  bool exists() const { return line != 0; }
};

/// Whether any measurement that both hold differs.
bool differs(const GpuReading& a, const GpuReading& b);
/// Whether it holds any measurement that a working GPU changes.
bool has_measurements(const GpuReading& reading);

/// One place for a GPU in a node. Its index changes when a neighbour is missing at boot, and its UUID when
/// it is replaced.
struct Gpu {
  std::vector<GpuId> ids;
  /// One for each of its recording's times.
  std::vector<GpuReading> readings;
};

struct Point {
  base::Time time;
  double value = 0;

  auto operator<=>(const Point&) const = default;
};

/// The last of `points`, which are in order of time, that is not after `time`.
std::optional<Point> latest_at(const std::vector<Point>& points, base::Time time);

struct SourceFile {
  bundle::Artifact artifact;
  SourceLines lines;
};

/// The series of a node that are not about one GPU, each in order of time.
struct NodeSeries {
  // Of the scrape that yields the GPU series.
  std::vector<Point> up;
  std::vector<Point> scrape_seconds;
  std::vector<Point> scrape_samples;

  std::vector<Point> boot_time;
  std::vector<Point> inlet_temperature;
  /// The coolest sensor on the board, which follows the room where there is no inlet sensor.
  std::vector<Point> board_temperature;
  /// When the node itself reported any series that is not about a GPU.
  std::vector<base::Time> other_sample_times;
};

/// One node's GPUs, as one tool sampled them over one stretch of time.
struct Recording {
  std::string host;
  std::vector<std::string> files;
  bool from_dcgm = false;
  bool zoneless = false;
  /// What the export covers, which can reach past the first and last of `times`.
  base::Time start;
  base::Time end;
  base::Duration interval{};

  /// The samples at which any GPU reported. Never empty.
  std::vector<base::Time> times;
  std::vector<Gpu> gpus;
  std::vector<std::string> series_names;
  SeriesSet vital;
  std::shared_ptr<const NodeSeries> node;
  std::shared_ptr<const std::vector<SourceFile>> sources;

  extract::Citation cite(const GpuReading& reading) const;
  /// Cites the first GPU that reported at that sample.
  extract::Citation cite_sample(std::size_t sample) const;
  std::vector<std::string> names_in(const SeriesSet& set) const;
  /// Whether the node booted, or its driver was loaded again, between two samples.
  bool restarted_between(std::size_t earlier, std::size_t later) const;
  /// How many samples are missing just before this one.
  std::uint64_t missed_before(std::size_t sample) const;
};

struct Dataset {
  std::vector<Recording> recordings;  // by host, then time
  std::shared_ptr<const std::vector<SourceFile>> sources;
  std::vector<Problem> problems;
  std::uint64_t rows = 0;
};

}  // namespace gpuforensics::telemetry
