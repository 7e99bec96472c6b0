#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

// What one file's name says about which job it belongs to. What the file holds always counts for more.
namespace gpuforensics::incident {

/// A number in a name that may be a job's id.
struct NumberInName {
  enum class Sign : char {
    none,    // "fit-12.out": it is an id only if the content of such files says so
    likely,  // "run_8811.log", "8811.err", "8811/train.log"
    plain,   // "slurm-8811.out", "fit.o8811"
  };

  /// With the task of an array, as in "8811_3".
  std::string value;
  /// The name with its numbers taken out, and which of them this is. "fit-12.out" and "fit-13.out" give one
  /// family.
  std::string family;
  Sign sign = Sign::none;
  bool is_in_folder = false;
  /// It is named as schedulers name output, so it compares with the like numbers of any other family.
  bool is_customary = false;
  bool may_be_date = false;
  /// It may be part of a host's name: it is short, and follows a word that is not usually put before an id,
  /// as in "kiwi-101.out".
  bool may_be_host = false;

  /// Without the task.
  std::string_view job() const { return std::string_view(value).substr(0, value.find('_')); }
};

/// Something in a name that differs from run to run, such as "seed_3" or the time of the launch.
struct RunLabel {
  enum class Kind : char {
    firm,
    short_number,  // it may be part of a host's name, so other ranks outweigh it
    day,           // one job's log may be rotated daily, so stamps outweigh it
  };

  std::string key;
  std::string value;
  Kind kind = Kind::firm;
  std::optional<base::Duration> time;
};

struct FileName {
  /// The same for the files of one writer: its stdout and stderr, its rotated logs and its later attempts.
  std::string stem;
  /// The stem with a wildcard for what counts ranks or nodes, or else for its last number.
  std::string series;
  /// That last number, unless it is padded with zeros.
  std::optional<std::int64_t> counter;
  /// The series counts ranks or nodes for certain: "rank3.log", "gpu07/train.log".
  bool has_slot = false;
  /// The stem without its numbers.
  std::string pattern;
  /// The last component without its numbers.
  std::string shape;
  /// It is named as one piece of a job's output: "rank3.log", "nccl.log", "stderr.txt".
  bool is_piece = false;
  bool names_attempt = false;
  /// "out", "err" or "log" where it is named as a job's output, and otherwise empty.
  std::string log_ending;
  /// From the outermost folder to the file.
  std::vector<NumberInName> numbers;
  std::vector<RunLabel> labels;
};

/// `host` is a host that the path is known to spell out, or empty.
FileName read_file_name(std::string_view path, std::string_view host);

}  // namespace gpuforensics::incident
