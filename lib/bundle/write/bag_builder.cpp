#include "bundle/write/bag_builder.hpp"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "base/sha256.hpp"
#include "base/text.hpp"
#include "io/layout.hpp"
#include "io/records.hpp"
#include "io/relay.hpp"

namespace gpuforensics::bundle {
namespace {

WriteOptions without_trailing_slash(WriteOptions options) {
  while (options.path.size() > 1 && options.path.ends_with('/')) options.path.pop_back();
  return options;
}

std::string name_in_bundle(const Artifact& artifact) {
  std::string name = safe_name(artifact.name);
  if (artifact.origin == Origin::file) return name;
  const auto placed = artifact_at(std::string(payload_prefix(artifact.origin)) + name);
  if (placed && placed->origin == artifact.origin) return name;
  if (artifact.origin == Origin::workload) return "workload/" + name;
  return "hosts/" + safe_name(base::replace_all(artifact.host, "/", "_")) + "/" + name;
}

/// Gives all of `source` to `keep`. A failure to keep it stands even if `read_along` swallows it.
void tee(ByteSource& source, const ByteSink& keep, const ReadAlong& read_along) {
  std::exception_ptr failure;
  ObservedSource observed(source, [&](std::string_view bytes) {
    try {
      if (!failure) keep(bytes);
    } catch (...) {
      failure = std::current_exception();
    }
    if (failure) std::rethrow_exception(failure);
  });
  if (read_along) read_along(observed);
  drain(observed);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

BagBuilder::BagBuilder(WriteOptions options)
    : options_(without_trailing_slash(std::move(options))),
      codec_(codec_for_name(options_.path)),
      key_(options_.signing_key.empty() ? std::nullopt
                                        : std::optional(SigningKey::load_private(options_.signing_key))),
      staging_(options_.path, codec_ == Codec::none ? Staging::Shape::folder : Staging::Shape::file,
               options_.force),
      container_(make_container(options_, staging_)),
      info_{.sanitized = options_.sanitized,
            .created = std::chrono::floor<std::chrono::seconds>(base::now()),
            .overrides = options_.overrides} {
  if (!options_.parents.empty()) {
    info_.parent = options_.parents.front();
    info_.other_parents.assign(options_.parents.begin() + 1, options_.parents.end());
  }
  put_tag(tag::declaration, format_declaration());
  put_tag(tag::header, format_header(info_));
}

Artifact BagBuilder::claim(Artifact artifact, Record& details) {
  const std::string wanted = name_in_bundle(artifact);
  const std::lock_guard lock(mutex_);
  details.name = names_.claim(wanted, artifact.origin);
  if (details.original_name.empty() && !details.name.ends_with(artifact.name)) {
    details.original_name = base::printable(artifact.name);
  }
  if (details.host.empty()) details.host = artifact.host;
  artifact.name = details.name;
  return artifact;
}

void BagBuilder::put_file(const std::string& path, std::uint64_t size, std::optional<base::Time> mtime,
                          const std::function<void()>& write, base::ThreadPool* pool) {
  if (failure_) std::rethrow_exception(failure_);
  if (sealed_) throw std::logic_error("a sealed bundle was added to");
  try {
    container_->compress_on(pool);
    container_->begin_file(path, size, mtime);
    write();
    container_->end_file();
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
}

void BagBuilder::put_tag(std::string_view name, std::string_view text) {
  put_file(std::string(name), text.size(), info_.created, [&] { container_->write(text); });
  tags_.emplace(name, base::sha256_hex(text));
}

/// `write_and_hash` may add to `details`.
Stored BagBuilder::put_artifact(const Artifact& artifact, std::uint64_t size, Record& details,
                                const std::function<std::string()>& write_and_hash, base::ThreadPool* pool) {
  const std::string path = std::string(payload_prefix(artifact.origin)) + artifact.name;
  Stored stored{.name = artifact.name, .size = size};
  details.size = size;
  const std::lock_guard lock(mutex_);
  put_file(
      path, size, artifact.mtime, [&] { stored.sha256 = write_and_hash(); }, pool);
  payload_[path] = stored.sha256;
  bytes_ += size;
  records_.push_back(details);
  return stored;
}

Stored BagBuilder::store(const Artifact& artifact, std::string_view bytes, Record details) {
  const std::string digest = base::sha256_hex(bytes);
  return put_artifact(artifact, bytes.size(), details, [&] {
    container_->write(bytes);
    return std::string(digest);
  });
}

Stored BagBuilder::store(const Artifact& artifact, std::uint64_t size, ByteSource& source, Record details,
                         const ReadAlong& read_along, base::ThreadPool* pool) {
  const auto write_and_hash = [&] {
    base::Sha256 hash;
    Relay to_hash(pool, [&hash](std::string_view bytes) { hash.update(bytes); });
    const auto keep = [&](std::string_view bytes) {
      container_->write(bytes);
      to_hash.write(bytes);
    };
    BoundedSource bounded(source, size);
    tee(bounded, keep, read_along);
    if (bounded.left() > 0) {
      details.reason = fmt::format("it ended after {} of its {} bytes, and NULs fill the rest",
                                   size - bounded.left(), size);
      const std::string zeros(transfer_bytes, '\0');
      for (std::uint64_t left = bounded.left(); left > 0;
           left -= std::min<std::uint64_t>(left, zeros.size())) {
        keep(std::string_view(zeros).substr(0, left));
      }
    }
    to_hash.wait();
    return hash.finish();
  };
  return put_artifact(artifact, size, details, write_and_hash, pool);
}

Stored BagBuilder::store(const Artifact& artifact, Spool spool, Record details) {
  if (spool.compressor_) spool.compressor_->end_frame();
  return put_artifact(artifact, spool.size(), details, [&] {
    if (spool.compressor_) {
      container_->write_spooled(spool.file_.get());
    } else {
      container_->write(spool.held_);
    }
    return spool.hash_.finish();
  });
}

Stored BagBuilder::store(const Artifact& artifact, ByteSource& source, Record details,
                         const ReadAlong& read_along) {
  Spool spooled = spool();
  tee(
      source, [&](std::string_view bytes) { spooled.write(bytes); }, read_along);
  return store(artifact, std::move(spooled), std::move(details));
}

void BagBuilder::leave_pool() noexcept {
  const std::lock_guard lock(mutex_);
  try {
    container_->compress_on(nullptr);
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
}

void BagBuilder::add_record(Record record) {
  const std::lock_guard lock(mutex_);
  records_.push_back(std::move(record));
}

InputReport BagBuilder::seal(bool partial) {
  const std::lock_guard lock(mutex_);
  info_.partial = partial;
  merge_records(records_);
  put_tag(tag::records, format_records(records_));
  put_tag(tag::info, format_bag_info(info_, payload_.size(), bytes_));
  put_tag(tag::manifest, format_manifest(payload_));
  const std::string tag_manifest = format_manifest(tags_);
  put_tag(tag::tag_manifest, tag_manifest);
  if (key_) put_tag(tag::signature, key_->sign(tag_manifest));
  container_->finish();
  staging_.freeze(options_.sanitized ? 0444 : 0400);
  sealed_ = true;

  info_.id = base::sha256_hex(tag_manifest);
  keep_notable(records_);
  const bool damaged = has_damage(records_);
  return {{info_}, std::move(records_), damaged};
}

void BagBuilder::commit() {
  const std::lock_guard lock(mutex_);
  if (!sealed_) throw std::logic_error("a bundle was committed before it was sealed");
  staging_.publish();
}

std::uint64_t BagBuilder::file_count() const {
  const std::lock_guard lock(mutex_);
  return payload_.size();
}

std::uint64_t BagBuilder::byte_count() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

}  // namespace gpuforensics::bundle
