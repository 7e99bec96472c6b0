#pragma once

#include <cstdint>

#include "bundle/read/read_state.hpp"

namespace gpuforensics::bundle {

/// Peels compression and archives off `member`, to any depth within the limit, and gives `consume` what is
/// inside. `depth` counts the archives around it.
void unpack(ReadState& reading, const Member& member, ByteSource& source, const Consumer& consume,
            std::uint64_t depth = 0);

/// Whether a file that starts with `head` is an archive, compressed or not.
bool holds_archive(std::string_view head);

/// Gives `sink` the wanted members of such a file as they are, one at a time.
void split_archive(ReadState& reading, const Member& member, ByteSource& source, const MemberSink& sink);

}  // namespace gpuforensics::bundle
