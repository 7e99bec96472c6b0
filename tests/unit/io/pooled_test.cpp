#include <fcntl.h>

#include <filesystem>

#include "base/sha256.hpp"
#include "base/system/file.hpp"
#include "bundle/read/verify.hpp"
#include "bundle/write/writer.hpp"
#include "io/pooled_compressor.hpp"
#include "io/relay.hpp"
#include "unit/bundle/helpers.hpp"

namespace gpuforensics::bundle {
namespace {

void copy_to_bundle(const std::string& input, const std::string& bundle, unsigned threads) {
  base::ThreadPool pool(threads);
  Writer writer({.path = bundle, .threads = threads});
  writer.copy({.paths = {input}}, pool, [](const Artifact&, ByteSource&) {});
  writer.seal();
  writer.commit();
}

}  // namespace

TEST_CASE("frames come out in order, however many threads pack them and however the bytes arrive") {
  constexpr std::size_t frame_bytes = 4096;
  const std::string text = log_text(5000) + noise(10 * frame_bytes) + log_text(5000, 2);
  const test::TempDir dir;
  std::minstd_rand random(3);
  for (const Codec codec : {Codec::zstd, Codec::gzip}) {
    for (const unsigned threads : {1U, 2U, 5U}) {
      for (const std::size_t size : {std::size_t{1}, frame_bytes, 9 * frame_bytes, text.size()}) {
        CAPTURE(threads);
        CAPTURE(size);
        const base::Fd file = base::open_file(dir.path("packed"), O_WRONLY | O_CREAT | O_TRUNC);
        base::ThreadPool pool(threads);
        PooledCompressor compressor(codec, file.get(), "packed", pool, frame_bytes);
        for (std::string_view rest(text.data(), size); !rest.empty();) {
          const std::string_view piece = rest.substr(0, random() % (3 * frame_bytes));
          compressor.write(piece);
          rest.remove_prefix(piece.size());
        }
        compressor.end_frame();
        const std::string unpack = codec == Codec::zstd ? "zstd -dc <packed" : "gzip -dc <packed";
        const base::ProcessResult unpacked = test::run_shell(unpack, dir.path());
        CHECK(unpacked.ok());
        CHECK((unpacked.out == text.substr(0, size)));
      }
    }
  }
}

TEST_CASE("a frame that cannot be written is an error, also while others are being packed") {
  const base::Fd full = base::open_file("/dev/full", O_WRONLY);
  base::ThreadPool pool(3);
  PooledCompressor compressor(Codec::zstd, full.get(), "packed", pool, 4096);
  CHECK_CONTAINS(test::error_from([&] { compressor.write(log_text(5000)); }), "Free some space");
}

TEST_CASE("a hash is the same whichever threads take turns at it") {
  const std::string text = repeated(log_text(1000), 64 * base::mib);
  std::minstd_rand random(6);
  for (const unsigned threads : {1U, 2U, 4U}) {
    for (const std::size_t longest_piece : {4 * base::kib, 6 * base::mib}) {
      base::ThreadPool pool(threads);
      base::TaskGroup rivals(pool);
      base::Sha256 hash;
      Relay relay(&pool, [&hash](std::string_view bytes) { hash.update(bytes); });
      for (std::string_view rest = text; !rest.empty();) {
        const std::string_view piece = rest.substr(0, random() % longest_piece);
        relay.write(piece);
        rest.remove_prefix(piece.size());
        if (random() % 4 == 0) rivals.run([piece] { base::sha256_hex(piece); });
      }
      relay.wait();
      CHECK(hash.finish() == base::sha256_hex(text));
    }
  }
}

TEST_CASE("large and small files may take turns, from a folder or from another bundle") {
  const test::TempDir dir;
  const std::string large = repeated(log_text(100), 17 * base::mib);
  {
    Writer writer({.path = dir.path("mixed.tar.zst")});
    for (const std::string name : {"a", "b"}) {
      writer.add({name + "-large.log"}, large + name);
      for (unsigned i = 1; i < 20; ++i) writer.add({name + std::to_string(i)}, log_text(10, i));
    }
    writer.seal();
    writer.commit();
  }
  shell(dir, "tar -xf mixed.tar.zst");
  const Texts original = read_path(dir.path("mixed.tar.zst")).texts;
  CHECK(original.size() == 40);
  for (const std::string input : {"mixed.tar.zst", "mixed/data/files"}) {
    for (const unsigned threads : {2U, 4U}) {
      copy_to_bundle(dir.path(input), dir.path("copy.tar.zst"), threads);
      const Seen seen = read_path(dir.path("copy.tar.zst"));
      CHECK_FALSE(seen.report.damaged);
      CHECK((seen.texts == original));
      std::filesystem::remove(dir.path("copy.tar.zst"));
    }
  }
}

TEST_CASE("without a checksum of its own, a changed frame still fails, in a header as in a file") {
  const test::TempDir dir;
  const std::string text = repeated(log_text(100), 17 * base::mib);
  dir.write("in/a.log", text);
  copy_to_bundle(dir.path("in"), dir.path("bag.tar.zst"), 2);
  shell(dir, "zstd -qd bag.tar.zst");
  const std::string tar = base::read_file(dir.path("bag.tar"));
  const auto verifies_with = [&](std::size_t at, char mask) {
    std::string changed = tar;
    changed[at] = static_cast<char>(changed[at] ^ mask);
    std::string packed;
    const auto compressor = make_large_file_compressor(
        Codec::zstd, [&](std::string_view bytes) { packed += bytes; }, "bad");
    compressor->write(changed);
    compressor->end_frame();
    const std::string path = dir.write("bad", packed);
    base::ThreadPool pool(1);
    return verify({.paths = {path}}, {}, pool).problems.empty();
  };
  constexpr std::size_t last_digit_of_mtime = 146;
  const std::size_t header = tar.find("bag/data/files/a.log");
  CHECK(verifies_with(header, 0));
  CHECK_FALSE(verifies_with(header + last_digit_of_mtime, 1));
  CHECK_FALSE(verifies_with(header + text.size() / 2, 1));
}

}  // namespace gpuforensics::bundle
