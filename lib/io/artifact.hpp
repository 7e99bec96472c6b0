#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace gpuforensics::bundle {

/// Bytes that can be read once, in order.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Returns 0 only at the end. Damage ends the stream early and is recorded by its owner; only a limit
  /// or a failure of the whole command throws.
  virtual std::size_t read(char* buffer, std::size_t size) = 0;

  /// Reads until `buffer` is full or the stream ends.
  std::size_t fill(char* buffer, std::size_t size) {
    std::size_t filled = 0;
    while (filled < size) {
      const std::size_t got = read(buffer + filled, size - filled);
      if (got == 0) break;
      filled += got;
    }
    return filled;
  }
};

/// Takes a stream's bytes, piece by piece and in order.
using ByteSink = std::function<void(std::string_view)>;

/// Appends to `bytes` until it has `size` of them or the stream ends.
void read_up_to(ByteSource& source, std::string& bytes, std::size_t size);

/// Serves `head` and then, if given, what is left of `rest`. It puts back bytes that were read to
/// recognise a format.
class PrefixedSource : public ByteSource {
 public:
  explicit PrefixedSource(std::string_view head, ByteSource* rest = nullptr) : head_(head), rest_(rest) {}

  std::size_t read(char* buffer, std::size_t size) override {
    if (head_.empty()) return rest_ != nullptr ? rest_->read(buffer, size) : 0;
    const std::size_t copied = head_.copy(buffer, size);
    head_.remove_prefix(copied);
    return copied;
  }

 private:
  std::string_view head_;
  ByteSource* rest_;
};

/// Which part of a bundle an artifact belongs in: data/files/, data/hosts/HOST/ or data/workload/.
enum class Origin { file, probe, workload };

/// One file of evidence, after decompression and outside any archive.
struct Artifact {
  /// What a verdict cites. It is unique among the inputs and the same for a folder and its bundle:
  /// "logs/rank3.log", "old.tar/a.log.gz", "hosts/gpu07/dmesg.txt", "workload/sacct.txt", "stdin".
  std::string name;
  Origin origin = Origin::file;
  /// The node that a probe ran on.
  std::string host;
  /// In whole seconds, as a tar header keeps it.
  std::optional<base::Time> mtime;
  /// Set if it comes from a bundle that was made for one job: the job's id, or empty if the bundle is
  /// sanitized.
  std::optional<std::string> job;
};

/// Called once an artifact, in no fixed order and from several threads at once. It may stop reading early.
using Consumer = std::function<void(const Artifact&, ByteSource&)>;

}  // namespace gpuforensics::bundle
