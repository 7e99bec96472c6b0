#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/decompressor.hpp"

namespace gpuforensics::bundle {

/// Compresses a stream as a series of frames (zstd) or members (gzip), which read as one stream.
class Compressor {
 public:
  Compressor() = default;
  Compressor(const Compressor&) = delete;
  Compressor& operator=(const Compressor&) = delete;
  virtual ~Compressor() = default;

  virtual void write(std::string_view bytes) = 0;
  /// Makes all that was written readable without what follows.
  virtual void flush() = 0;
  /// After this, frames from elsewhere may be appended to the file, and `write` starts a new one.
  virtual void end_frame() = 0;
};

/// `codec` is zstd, gzip or none. `name` is for error messages.
std::unique_ptr<Compressor> make_compressor(Codec codec, int fd, const std::string& name,
                                            unsigned threads = 1);

/// The same for the frames of a large file, which go to `sink`. A zstd frame has no checksum: that takes a
/// tenth of the time, and the manifest and tar's own checksums cover what it would.
std::unique_ptr<Compressor> make_large_file_compressor(Codec codec, ByteSink sink, const std::string& name);

/// What `sample` shrinks to, as a fraction.
double compression_ratio(std::string_view sample);

}  // namespace gpuforensics::bundle
