#include "bundle/compressor.hpp"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <new>
#include <utility>

#include "base/error.hpp"
#include "base/file.hpp"

namespace gpuforensics::bundle {
namespace {

/// On logs it is faster than the usual 3, for the same size to within a few percent.
constexpr int zstd_level = 1;
constexpr int gzip_level = 4;

class PlainCompressor : public Compressor {
 public:
  PlainCompressor(int fd, std::string name) : fd_(fd), name_(std::move(name)) {}

  void write(std::string_view bytes) override { base::write_all(fd_, bytes, name_); }
  void flush() override {}
  void end_frame() override {}

 private:
  int fd_;
  std::string name_;
};

class ZstdCompressor : public Compressor {
 public:
  ZstdCompressor(int fd, std::string name, unsigned threads) : fd_(fd), name_(std::move(name)) {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, zstd_level);
    // Level 3's reach: in a merged log, a rank's previous line lies a whole round of ranks back.
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_windowLog, 21);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_hashLog, 16);
    // The manifests cover the files, and this covers their headers too.
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
    // A libzstd without threads refuses this, and works all the same.
    if (threads > 1) ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_nbWorkers, static_cast<int>(threads));
  }

  void write(std::string_view bytes) override { pump(bytes, ZSTD_e_continue); }
  void flush() override { pump({}, ZSTD_e_flush); }
  void end_frame() override { pump({}, ZSTD_e_end); }

 private:
  void pump(std::string_view bytes, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (bool done = false; !done;) {
      ZSTD_outBuffer out{output_.data(), output_.capacity(), 0};
      const std::size_t pending = ZSTD_compressStream2(context_.get(), &out, &in, directive);
      if (ZSTD_isError(pending) != 0) {
        throw base::Error(name_, std::string("cannot compress it: ") + ZSTD_getErrorName(pending),
                          "Run it where more memory is free, or with fewer --threads.");
      }
      base::write_all(fd_, {output_.data(), out.pos}, name_);
      done = directive == ZSTD_e_continue ? in.pos == in.size : pending == 0;
    }
  }

  int fd_;
  std::string name_;
  Buffer output_{transfer_bytes};
  std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

class GzipCompressor : public Compressor {
 public:
  GzipCompressor(int fd, std::string name) : fd_(fd), name_(std::move(name)) {
    constexpr int gzip_wrapper = 16;
    if (deflateInit2(&stream_, gzip_level, Z_DEFLATED, MAX_WBITS + gzip_wrapper, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~GzipCompressor() override { deflateEnd(&stream_); }

  void write(std::string_view bytes) override {
    // zlib counts in 32 bits.
    for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), base::mib))) {
      pump(bytes.substr(0, base::mib), Z_NO_FLUSH);
    }
  }
  void flush() override { pump({}, Z_SYNC_FLUSH); }
  void end_frame() override {
    pump({}, Z_FINISH);
    deflateReset(&stream_);
  }

 private:
  void pump(std::string_view bytes, int directive) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
      stream_.avail_out = static_cast<uInt>(output_.capacity());
      deflate(&stream_, directive);
      base::write_all(fd_, {output_.data(), output_.capacity() - stream_.avail_out}, name_);
    } while (stream_.avail_out == 0);
  }

  int fd_;
  std::string name_;
  Buffer output_{transfer_bytes};
  z_stream stream_{};
};

}  // namespace

std::unique_ptr<Compressor> make_compressor(Codec codec, int fd, const std::string& name, unsigned threads) {
  if (codec == Codec::zstd) return std::make_unique<ZstdCompressor>(fd, name, threads);
  if (codec == Codec::gzip) return std::make_unique<GzipCompressor>(fd, name);
  return std::make_unique<PlainCompressor>(fd, name);
}

double compression_ratio(std::string_view sample) {
  Buffer packed(ZSTD_compressBound(sample.size()));
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.capacity(), sample.data(), sample.size(), zstd_level);
  if (sample.empty() || ZSTD_isError(size) != 0) return 1;
  return static_cast<double>(size) / static_cast<double>(sample.size());
}

}  // namespace gpuforensics::bundle
