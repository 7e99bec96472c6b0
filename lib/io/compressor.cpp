#include "io/compressor.hpp"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <new>
#include <utility>

#include "base/error.hpp"
#include "base/system/file.hpp"

namespace gpuforensics::bundle {
namespace {

/// On logs it is faster than the usual 3, for the same size to within a few percent.
constexpr int zstd_level = 1;
constexpr int gzip_level = 4;

struct ZstdSettings {
  /// In a merged log, a rank's previous line lies a whole round of ranks back. This is level 3's reach.
  int window_log = 21;
  unsigned threads = 1;
  bool has_checksum = true;
};
/// The largest logs have the most ranks. RFC 8878 asks every decoder to reach as far as this, 8 MiB.
constexpr ZstdSettings for_large_files{.window_log = 23, .has_checksum = false};

using ZstdContext = std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)>;

ZstdContext make_zstd_context(const ZstdSettings& settings) {
  ZstdContext context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, zstd_level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, settings.window_log);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_hashLog, 16);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, settings.has_checksum ? 1 : 0);
  // A libzstd without threads refuses this, and works all the same.
  if (settings.threads > 1)
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_nbWorkers, static_cast<int>(settings.threads));
  return context;
}

std::size_t checked_zstd(std::size_t result, const std::string& name) {
  if (ZSTD_isError(result) == 0) return result;
  throw base::Error(name, std::string("cannot compress it: ") + ZSTD_getErrorName(result),
                    "Run it where more memory is free, or with fewer --threads.");
}

class Deflater {
 public:
  Deflater() {
    constexpr int gzip_wrapper = 16;
    if (deflateInit2(&stream_, gzip_level, Z_DEFLATED, MAX_WBITS + gzip_wrapper, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~Deflater() { deflateEnd(&stream_); }
  Deflater(const Deflater&) = delete;
  Deflater& operator=(const Deflater&) = delete;

  /// zlib counts in 32 bits.
  void feed(std::string_view bytes) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = static_cast<uInt>(bytes.size());
  }
  /// If it fills `room`, there may be more.
  std::string_view take(Buffer& room, int directive) {
    stream_.next_out = reinterpret_cast<Bytef*>(room.data());
    stream_.avail_out = static_cast<uInt>(room.capacity());
    deflate(&stream_, directive);
    return {room.data(), room.capacity() - stream_.avail_out};
  }
  void reset() { deflateReset(&stream_); }

 private:
  z_stream stream_{};
};

class PlainCompressor : public Compressor {
 public:
  explicit PlainCompressor(ByteSink sink) : sink_(std::move(sink)) {}

  void write(std::string_view bytes) override { sink_(bytes); }
  void flush() override {}
  void end_frame() override {}

 private:
  ByteSink sink_;
};

class ZstdCompressor : public Compressor {
 public:
  ZstdCompressor(ByteSink sink, std::string name, const ZstdSettings& settings)
      : sink_(std::move(sink)), name_(std::move(name)), context_(make_zstd_context(settings)) {}

  void write(std::string_view bytes) override { pump(bytes, ZSTD_e_continue); }
  void flush() override { pump({}, ZSTD_e_flush); }
  void end_frame() override { pump({}, ZSTD_e_end); }

 private:
  void pump(std::string_view bytes, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (bool done = false; !done;) {
      ZSTD_outBuffer out{output_.data(), output_.capacity(), 0};
      const std::size_t pending =
          checked_zstd(ZSTD_compressStream2(context_.get(), &out, &in, directive), name_);
      sink_({output_.data(), out.pos});
      done = directive == ZSTD_e_continue ? in.pos == in.size : pending == 0;
    }
  }

  ByteSink sink_;
  std::string name_;
  Buffer output_{transfer_bytes};
  ZstdContext context_;
};

class GzipCompressor : public Compressor {
 public:
  explicit GzipCompressor(ByteSink sink) : sink_(std::move(sink)) {}

  void write(std::string_view bytes) override {
    for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), base::mib))) {
      pump(bytes.substr(0, base::mib), Z_NO_FLUSH);
    }
  }
  void flush() override { pump({}, Z_SYNC_FLUSH); }
  void end_frame() override {
    pump({}, Z_FINISH);
    deflater_.reset();
  }

 private:
  void pump(std::string_view bytes, int directive) {
    deflater_.feed(bytes);
    for (bool done = false; !done;) {
      const std::string_view packed = deflater_.take(output_, directive);
      sink_(packed);
      done = packed.size() < output_.capacity();
    }
  }

  ByteSink sink_;
  Buffer output_{transfer_bytes};
  Deflater deflater_;
};

}  // namespace

std::unique_ptr<Compressor> make_compressor(Codec codec, int fd, const std::string& name, unsigned threads) {
  ByteSink to_file = [fd, name](std::string_view bytes) { base::write_all(fd, bytes, name); };
  if (codec == Codec::zstd)
    return std::make_unique<ZstdCompressor>(std::move(to_file), name, ZstdSettings{.threads = threads});
  return make_large_file_compressor(codec, std::move(to_file), name);
}

std::unique_ptr<Compressor> make_large_file_compressor(Codec codec, ByteSink sink, const std::string& name) {
  if (codec == Codec::zstd) return std::make_unique<ZstdCompressor>(std::move(sink), name, for_large_files);
  if (codec == Codec::gzip) return std::make_unique<GzipCompressor>(std::move(sink));
  return std::make_unique<PlainCompressor>(std::move(sink));
}

double compression_ratio(std::string_view sample) {
  Buffer packed(ZSTD_compressBound(sample.size()));
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.capacity(), sample.data(), sample.size(), zstd_level);
  if (sample.empty() || ZSTD_isError(size) != 0) return 1;
  return static_cast<double>(size) / static_cast<double>(sample.size());
}

}  // namespace gpuforensics::bundle
