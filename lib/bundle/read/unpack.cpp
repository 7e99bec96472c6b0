#include "bundle/read/unpack.hpp"

#include <utility>

#include "io/archive_reader.hpp"
#include "io/decompressor.hpp"
#include "io/names.hpp"
#include "io/records.hpp"
#include "io/screen.hpp"

namespace gpuforensics::bundle {
namespace {

/// Enough of a plain tar to show that it is a bundle.
constexpr std::size_t glanced_bytes = 16 * base::kib;

void deliver(ReadState& reading, const Member& member, ByteSource& source, const Consumer& consume) {
  const std::string& name = member.artifact.name;
  if (member.size) reading.budget().charge(name, *member.size);
  ObservedSource counted(source, [&](std::string_view bytes) {
    if (!member.size) reading.budget().charge(name, bytes.size());
    reading.budget().report_progress(bytes.size());
  });
  consume(member.artifact, counted);
}

/// Returns the archive's damage. With a `pool`, members are spread over it.
std::string read_members(ReadState& reading, const Member& outer, ByteSource& source, base::ThreadPool* pool,
                         const MemberSink& sink) {
  const bool is_long =
      pool != nullptr && pool->threads() > 1 && !(outer.size && outer.size < small_file_bytes);
  ArchiveReader archive(source, is_long);
  MemberDispatcher spreader(pool);
  NameSet names;
  while (const auto entry = archive.next()) {
    Member member{outer.artifact, entry->size};
    const std::string own_name = names.claim(safe_name(entry->path));
    const std::string& name = member.artifact.name += "/" + own_name;
    if (entry->mtime) member.artifact.mtime = entry->mtime;
    reading.budget().count_file(name);
    if (own_name != tidy_path(entry->path)) {
      reading.add_record({.name = name, .original_name = outer.artifact.name + "/" + entry->path});
    }
    if (entry->kind != ArchiveEntry::Kind::file) {
      const bool is_link = entry->kind == ArchiveEntry::Kind::link;
      reading.add_record(skipped_record(name, is_link ? "it is a link" : "it is a FIFO or device"));
    } else if (reading.is_wanted(name)) {
      spreader.run(member.size, archive,
                   [&reading, &sink, member](ByteSource& content) { reading.offer(member, content, sink); });
    }
    // A zip member's checksum comes last. Passing over one means inflating it anyway.
    if (!entry->size) {
      ObservedSource rest(archive,
                          [&](std::string_view bytes) { reading.budget().charge(name, bytes.size()); });
      drain(rest);
    }
    if (!archive.entry_damage().empty()) reading.add_record(damaged_record(name, archive.entry_damage()));
  }
  spreader.wait();
  return archive.damage();
}

/// A bundle inside an archive, such as a ticket's attachments. Its names go below its own.
void read_nested_bundle(ReadState& reading, const Member& outer, ByteSource& source, const MemberSink& sink) {
  const auto below = [&](const std::string& name) { return outer.artifact.name + "/" + name; };
  NameSet names;
  const auto admit = [&](Artifact& artifact) {
    artifact.name = below(names.claim(artifact.name));
    return reading.is_wanted(artifact.name);
  };
  const BagVisit visit{
      outer.artifact.name, reading.input().limits, reading.budget(), reading.pool(), admit, sink};
  reading.add_bundle(outer.artifact.name, read_bag_archive(source, visit), true, below);
}

/// Returns the archive's damage.
std::string unpack_archive(ReadState& reading, const Member& member, ByteSource& source,
                           const Consumer& consume, std::uint64_t depth) {
  reading.budget().enter_archive(member.artifact.name, depth);
  const MemberSink deeper = [&](const Member& inner, ByteSource& content) {
    unpack(reading, inner, content, consume, depth);
  };
  PeekedSource peeked(source, glanced_bytes);
  PrefixedSource head(peeked.head());
  if (!glance_at_archive(head, member.artifact.name)) {
    return read_members(reading, member, peeked, depth == 1 ? &reading.pool() : nullptr, deeper);
  }
  read_nested_bundle(reading, member, peeked, deeper);
  return {};
}

ObservedSource as_packaging(ReadState& reading, const Member& member, ByteSource& source) {
  return {source, [&reading, &member](std::string_view bytes) {
            reading.budget().charge_packaging(member.artifact.name, bytes.size());
          }};
}

/// Damage to the compressed stream is the cause of any in the archive.
void note_damage(ReadState& reading, const Member& member, const Decompressor& decompressor,
                 const std::string& archive_damage) {
  const std::string& reason = decompressor.damage().empty() ? archive_damage : decompressor.damage();
  if (!reason.empty()) reading.add_record(damaged_record(member.artifact.name, reason));
}

}  // namespace

void unpack(ReadState& reading, const Member& member, ByteSource& source, const Consumer& consume,
            std::uint64_t depth) {
  PeekedSource packed(source, magic_bytes);
  const Codec codec = codec_of(packed.head());
  Decompressor decompressor(codec, packed);
  PeekedSource content(decompressor, magic_bytes);
  ObservedSource packaging = as_packaging(reading, member, content);
  const Member unsized{member.artifact};
  std::string damage;
  if (is_archive(content.head())) {
    damage = unpack_archive(reading, member, packaging, consume, depth + 1);
  } else if (codec_of(content.head()) != Codec::none) {
    reading.budget().enter_archive(member.artifact.name, depth + 1);
    unpack(reading, unsized, packaging, consume, depth + 1);
  } else {
    deliver(reading, codec == Codec::none ? member : unsized, content, consume);
  }
  note_damage(reading, member, decompressor, damage);
}

bool holds_archive(std::string_view head) {
  PrefixedSource packed(head);
  Decompressor decompressor(codec_of(head), packed);
  return is_archive(Buffer(magic_bytes).fill_from(decompressor));
}

void split_archive(ReadState& reading, const Member& member, ByteSource& source, const MemberSink& sink) {
  PeekedSource packed(source, magic_bytes);
  Decompressor decompressor(codec_of(packed.head()), packed);
  ObservedSource packaging = as_packaging(reading, member, decompressor);
  note_damage(reading, member, decompressor, read_members(reading, member, packaging, nullptr, sink));
}

}  // namespace gpuforensics::bundle
