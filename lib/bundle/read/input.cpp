#include "bundle/read/input.hpp"

#include <algorithm>

#include "bundle/read/traversal.hpp"
#include "bundle/read/unpack.hpp"
#include "io/tree.hpp"

namespace gpuforensics::bundle {

bool can_be_read_again(const Input& input) {
  return std::none_of(input.paths.begin(), input.paths.end(), [](const std::string& path) {
    return path == "-" || path == "/dev/stdin" || examine(path).kind == TreeEntry::Kind::pipe;
  });
}

InputReport read_input(const Input& input, base::ThreadPool& pool, const Consumer& consume) {
  ReadState reading(input, pool);
  traverse(reading, plan_input(input), Purpose::analysis,
           [&](const Member& member, ByteSource& source) { unpack(reading, member, source, consume); });
  return reading.finish();
}

}  // namespace gpuforensics::bundle
