#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/stamp.hpp"
#include "telemetry/series/metrics.hpp"
#include "telemetry/series/recording.hpp"

namespace gpuforensics::telemetry {

/// What identifies a series, whatever the format calls it.
class Labels {
 public:
  void set(LabelMeaning meaning, std::string_view value);
  const std::string& get(Label label) const { return values_.at(static_cast<std::size_t>(label)); }

 private:
  static constexpr std::size_t count = static_cast<std::size_t>(Label::sensor) + 1;
  std::array<std::string, count> values_;
  std::array<int, count> ranks_{};
};

/// The node that a series is about, and the scrape that yielded it.
struct ScrapeTarget {
  std::string host;  // from the instance, if no label names one
  std::string job;
  std::string instance;

  auto operator<=>(const ScrapeTarget&) const = default;
};

/// One GPU's readings in one file, in the order in which they were first met.
struct GpuRows {
  struct Key {
    ScrapeTarget target;
    /// nvidia-smi and DCGM sample at their own times, so each is judged alone.
    bool from_dcgm = false;
    GpuId id;

    auto operator<=>(const Key&) const = default;
  };

  std::vector<GpuReading> readings;
  /// Built only once a row comes out of order.
  std::unordered_map<std::int64_t, std::uint32_t> by_time;
};

/// The times, in microseconds, at which a file has a row about a host. The value is true if the row came from
/// the node itself, and false if from Prometheus or a BMC.
using HostPresence = std::unordered_map<std::int64_t, bool>;

/// A place in a file.
struct Row {
  base::Time time;
  std::uint64_t line = 1;
  std::string_view text;
};

/// All that is kept of one file. A format's reader declares each series once and then adds its samples.
class FileSamples {
 public:
  /// Where a series' samples go. Valid while its FileSamples lives.
  struct Series {
    Measure measure = Measure::node_other;
    /// Turns a value into the unit that a GpuReading holds.
    double scale = 1;
    GpuRows* gpu_rows = nullptr;
    std::size_t bit = most_series;
    std::vector<Point>* points = nullptr;
    HostPresence* presence = nullptr;
    SourceLines::Id model = 0;
    std::string model_text;
  };

  explicit FileSamples(bundle::Artifact artifact);

  Series declare(std::string_view metric, const Labels& labels);
  /// An empty `value` is a sample that is missing.
  void add(Series& series, const Row& row, std::optional<double> value);
  /// The driver reported trouble in place of a value.
  void add(Series& series, const Row& row, Bus bus);

  /// A date and time, or seconds, milliseconds, microseconds or nanoseconds since 1970. `utc` says that the
  /// format rules out any other zone.
  std::optional<base::Time> time_of(std::string_view text, bool utc);
  void reject(std::uint64_t line, std::string_view why);
  /// Frees what only reading needs, and words the rejected lines as a problem.
  void close();
  /// If its stamps stated no zone, they were read as UTC. This reads them in `zone`.
  void apply_zone(const base::Zone& zone);

  SourceFile source;
  std::map<GpuRows::Key, GpuRows> gpus;
  std::vector<std::string> series_names;
  std::map<std::pair<ScrapeTarget, Measure>, std::vector<Point>> node_points;
  std::map<std::string, HostPresence> presence;
  base::Time first = base::Time::max();
  base::Time last = base::Time::min();
  bool zoneless = false;
  std::uint64_t rows = 0;
  std::uint64_t rejected = 0;
  std::vector<std::string> problems;

 private:
  GpuReading& reading_at(Series& series, const Row& row, bool prefer_this_line);

  std::string known_stamp_;
  base::Time known_midnight_;
  std::string first_rejection_;
};

/// The host part of a Prometheus instance: "gpu07" of "gpu07.example.org:9400".
std::string host_of_instance(std::string_view instance);
/// The node that a series is about, or "".
std::string host_of(const Labels& labels);
GpuId gpu_id_of(const Labels& labels);

}  // namespace gpuforensics::telemetry
