#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/pci.hpp"
#include "base/time.hpp"
#include "extract/event.hpp"

// What the time series say, as plain values.
namespace gpuforensics::telemetry {

enum class Plane { gpu, joint };
enum class Detector { zscore, forest, svm };

struct Options {
  Plane plane = Plane::joint;
  Detector detector = Detector::zscore;
  /// The share of windows that may alert.
  double alert_budget = 0.01;
  std::uint64_t seed = 1;
  /// Zero means six samples, and at least six minutes.
  base::Duration window{};
  /// How many GPUs each node should have. Zero leaves that to be inferred.
  std::uint64_t gpus_per_node = 0;
};

struct GpuId {
  std::optional<int> index;
  std::string uuid;
  std::optional<base::PciAddress> pci;

  auto operator<=>(const GpuId&) const = default;
};

/// Some of a GPU's series vanished or froze while its node still reported.
struct Detachment {
  /// `high`: the driver said so, or series vanished and the rest froze. `medium`: one GPU fell silent or
  /// froze beside live peers. `low`: a fault of the exporter would look the same.
  enum class Confidence { low, medium, high };
  /// What shows that a GPU with no sample at all should be there.
  enum class ExpectedFrom { earlier_data, numbering, other_nodes, stated_count };

  Confidence confidence = Confidence::low;
  std::vector<std::string> vanished;  // series names, sorted
  std::vector<std::string> frozen;
  /// Xid 79, or nvidia-smi's own words.
  bool driver_reported = false;
  /// The node restarted between the onset and the recovery.
  bool restarted = false;
  /// The last detached sample of each GPU that came back before the others.
  std::map<GpuId, base::Time> ended_early;
  /// Set only for a GPU that has no sample in the recording.
  std::optional<ExpectedFrom> expected_from;
};

/// All of a node's GPU series are missing.
struct MonitoringGap {
  /// The nodes that lost them together, this one included. Empty if it was alone.
  std::vector<std::string> shared_by;
  std::uint64_t missed_samples = 0;
  /// The node's other series went on.
  bool node_reported = false;
  bool restarted = false;
};

/// A GPU unlike its peers at the same load. The values are medians over the samples at which it differed.
struct Straggler {
  struct Contrast {
    double own = 0;
    double peers = 0;
  };
  std::optional<Contrast> clock_mhz;
  std::optional<Contrast> temperature_c;
  std::uint64_t samples = 0;
};

/// A run of windows that scored above the threshold. All but `windows` describes the first of them.
struct EarlyWarning {
  struct Feature {
    std::string name;   // "memory_temperature_drift.mean"
    std::string words;  // "memory temperature drift"
    double value = 0;
    /// Robust standard deviations from the node's own past.
    double deviation = 0;
  };
  double score = 0;
  double threshold = 0;
  std::uint64_t windows = 0;
  std::vector<Feature> features;  // the strongest first
};

struct MetricEvent {
  std::variant<Detachment, MonitoringGap, Straggler, EarlyWarning> detail;
  std::string host;  // empty if the data names none
  std::vector<GpuId> gpus;
  /// The first sample that shows it, or that is missing.
  base::Time time;
  /// It began after this sample. Empty if it was already so when the data starts.
  std::optional<base::Time> last_healthy;
  /// The last sample that shows it.
  base::Time last_seen;
  /// The first sample that is normal again.
  std::optional<base::Time> recovery;
  /// The node's latest data does not show it to be over.
  bool ongoing = false;
  /// Whole sentences.
  std::string summary;
  /// Never empty. That of a detachment ends with its recovery, if it has one.
  std::vector<extract::Citation> evidence;
  /// Its place in Report::nodes.
  std::size_t node = 0;

  /// Its detail, or null if it is of another kind.
  template <typename Detail>
  const Detail* as() const {
    return std::get_if<Detail>(&detail);
  }
};

/// In rising order of concern. A bucket shows the highest of its samples.
enum class State : char { idle, busy, missing, warning, straggling, detached };

/// One value for each of its node's buckets: a mean, or NaN where there was no sample.
struct GpuPlot {
  GpuId id;
  std::vector<State> states;
  std::vector<float> temperature_c;
  std::vector<float> memory_temperature_c;
  std::vector<float> power_w;
  std::vector<float> utilisation_percent;
  std::vector<float> clock_mhz;
  /// How many of its series reported, at least.
  std::vector<float> series;
};

/// One node over one stretch of time. Exports that lie far apart are separate entries.
struct NodePlot {
  static constexpr std::size_t most_buckets = 480;

  std::string host;
  std::vector<std::string> files;
  /// Its stamps state no zone.
  bool zoneless = false;
  base::Time start;
  base::Time end;  // the last sample
  base::Duration interval{};
  std::uint64_t samples = 0;

  /// Bucket `i` begins at `start + i * bucket`.
  base::Duration bucket{};
  std::vector<GpuPlot> gpus;
  /// The highest early-warning score in each bucket, and the threshold at that moment. NaN where unscored.
  std::vector<float> score;
  std::vector<float> threshold;
  std::uint64_t scored_windows = 0;
  std::uint64_t alert_windows = 0;
};

/// Something in a file that could not be used.
struct Problem {
  std::string file;
  std::string cause;  // a clause

  auto operator<=>(const Problem&) const = default;
};

/// A node that should report and does not, so that nothing is known of its GPUs.
struct SilentNode {
  std::string host;
  std::optional<base::Time> last_sample;
};

struct Report {
  Options options;
  std::vector<NodePlot> nodes;      // by host, then time
  std::vector<MetricEvent> events;  // by time, then host
  std::vector<Problem> problems;
  std::uint64_t rows = 0;
  std::vector<SilentNode> silent;
  /// The address of the server that the metrics were read from. Empty for files.
  std::string server;
};

/// "detachment", "monitoring_gap", "straggler" or "early_warning".
std::string_view kind_of(const MetricEvent& event);
std::string_view name_of(Plane plane);
std::string_view name_of(Detector detector);
std::string_view name_of(Detachment::Confidence confidence);
/// "GPU 3", "GPUs 0-3".
std::string name_of(const std::vector<GpuId>& gpus);
/// Its host, or words that point to its file.
std::string name_of(const NodePlot& node);

}  // namespace gpuforensics::telemetry
