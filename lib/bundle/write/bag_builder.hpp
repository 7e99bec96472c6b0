#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "bundle/format/metadata.hpp"
#include "bundle/format/signature.hpp"
#include "bundle/write/container.hpp"
#include "bundle/write/writer.hpp"
#include "io/names.hpp"

namespace gpuforensics::bundle {

/// Reads along while bytes are stored. It may stop early.
using ReadAlong = std::function<void(ByteSource&)>;

/// The machinery behind Writer: names, manifests and the order of members. Safe from several threads.
class BagBuilder {
 public:
  explicit BagBuilder(WriteOptions options);

  /// `artifact` under the name that it will be stored as, which is then taken.
  Artifact claim(Artifact artifact, Record& details);

  // Each takes what `claim` returned.
  Stored store(const Artifact& artifact, std::string_view bytes, Record details);
  /// Other threads wait until it returns. It hashes and compresses on `pool`, if given, and may leave tasks
  /// there until `leave_pool`.
  Stored store(const Artifact& artifact, std::uint64_t size, ByteSource& source, Record details,
               const ReadAlong& read_along, base::ThreadPool* pool = nullptr);
  Stored store(const Artifact& artifact, Spool spool, Record details);
  /// Spools all of `source` first.
  Stored store(const Artifact& artifact, ByteSource& source, Record details, const ReadAlong& read_along);

  /// A failure is thrown by whatever is stored or sealed next.
  void leave_pool() noexcept;

  Spool spool() const { return {options_.path, codec_}; }
  void add_record(Record record);

  InputReport seal(bool partial);
  void commit();

  const WriteOptions& options() const { return options_; }
  Codec codec() const { return codec_; }
  std::string staged_path() const { return staging_.path(); }
  std::uint64_t file_count() const;
  std::uint64_t byte_count() const;

 private:
  Stored put_artifact(const Artifact& artifact, std::uint64_t size, Record& details,
                      const std::function<std::string()>& write_and_hash, base::ThreadPool* pool = nullptr);
  void put_file(const std::string& path, std::uint64_t size, std::optional<base::Time> mtime,
                const std::function<void()>& write, base::ThreadPool* pool = nullptr);
  void put_tag(std::string_view name, std::string_view text);

  const WriteOptions options_;
  const Codec codec_;
  const std::optional<SigningKey> key_;
  Staging staging_;

  mutable std::mutex mutex_;
  std::unique_ptr<Container> container_;
  /// What left a member half written. Nothing can be added after it.
  std::exception_ptr failure_;
  bool sealed_ = false;
  BundleInfo info_;
  ArtifactNames names_;
  Manifest payload_;
  Manifest tags_;
  std::vector<Record> records_;
  std::uint64_t bytes_ = 0;
};

}  // namespace gpuforensics::bundle
