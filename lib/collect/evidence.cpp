#include "collect/evidence.hpp"

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "bundle/read/unpack.hpp"
#include "bundle/write/writer.hpp"
#include "collect/artifact_names.hpp"
#include "collect/this_machine.hpp"

namespace gpuforensics::collect {
namespace {

std::string scratch_folder_for(const bundle::Writer* writer) {
  if (writer == nullptr) return variable("TMPDIR").empty() ? "/tmp" : variable("TMPDIR");
  std::string path = std::filesystem::absolute(writer->path());
  while (path.ends_with('/')) path.pop_back();
  return std::filesystem::path(path).parent_path();
}

bundle::Artifact artifact_of(const bundle::Record& record, std::optional<base::Time> mtime) {
  bundle::Artifact artifact{.name = record.name, .host = record.host};
  if (!record.host.empty()) artifact.origin = bundle::Origin::probe;
  if (record.name.starts_with("workload/")) artifact.origin = bundle::Origin::workload;
  artifact.mtime = std::chrono::floor<std::chrono::seconds>(mtime.value_or(base::now()));
  return artifact;
}

}  // namespace

Evidence::Evidence(bundle::Writer* writer, bundle::Consumer consume)
    : writer_(writer), scratch_folder_(scratch_folder_for(writer)) {
  if (consume) add_consumer(std::move(consume));
}

void Evidence::store(bundle::Record record, std::string_view bytes) {
  Scratch held = scratch();
  store(std::move(record), held, {held.append(bytes)});
}

void Evidence::store(bundle::Record record, const Scratch& scratch, const std::vector<Extent>& extents,
                     std::optional<base::Time> mtime) {
  bundle::Artifact artifact = artifact_of(record, mtime);
  record.size = 0;
  for (const Extent& extent : extents) *record.size += extent.size;
  const std::lock_guard one_at_a_time(store_mutex_);
  if (writer_ != nullptr) {
    ScratchSource source(scratch, extents);
    record.name = artifact.name = writer_->add(artifact, *record.size, source, record).name;
  }
  for (const bundle::Consumer& consume : consumers_) {
    ScratchSource source(scratch, extents);
    show(artifact, *record.size, source, consume);
  }
  remember(std::move(record));
}

/// A node may send a compressed file or an archive, which the analysis must see as it will in the bundle.
void Evidence::show(const bundle::Artifact& artifact, std::uint64_t size, bundle::ByteSource& source,
                    const bundle::Consumer& consume) {
  const bundle::Input input;
  base::ThreadPool pool(1);
  bundle::ReadState reading(input, pool);
  try {
    bundle::unpack(reading, {artifact, size}, source, consume);
  } catch (const base::Error& error) {
    add_gap(as_gap({.name = artifact.name, .host = artifact.host}, Status::unreadable, error.cause(),
                   error.remedy()));
  }
}

void Evidence::add_gap(bundle::Record record) {
  if (writer_ != nullptr) writer_->add_record(record);
  remember(std::move(record));
}

void Evidence::remember(bundle::Record record) {
  if (writer_ != nullptr && record.status == Status::stored) return;
  const std::lock_guard lock(mutex_);
  records_.push_back(std::move(record));
}

std::vector<bundle::Record> Evidence::records() const {
  const std::lock_guard lock(mutex_);
  std::vector<bundle::Record> sorted = records_;
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const auto& a, const auto& b) { return a.name < b.name; });
  return sorted;
}

bundle::Record host_record(std::string_view host, std::string_view file, std::string type) {
  const std::string name = safe_name(base::short_host(host));
  return {.name = "hosts/" + name + (file.empty() ? "" : "/" + confined_path(file)),
          .type = std::move(type),
          .host = name};
}

bundle::Record workload_record(std::string_view file, std::string type) {
  return {.name = "workload/" + confined_path(file), .type = std::move(type)};
}

bundle::Record as_gap(bundle::Record record, Status status, std::string reason, std::string remedy) {
  record.status = status;
  record.reason = std::move(reason);
  record.remedy = std::move(remedy);
  return record;
}

}  // namespace gpuforensics::collect
