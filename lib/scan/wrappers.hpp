#pragma once

#include <string_view>

#include "base/text.hpp"
#include "scan/line.hpp"

// Each function tries the prefixes of one family. On success it consumes one from `text` and notes what it
// said in `line`; on failure it changes neither.
namespace gpuforensics::scan {

/// A date in any spelling, bare or bracketed, with the syslog or container fields that follow it.
bool take_stamp_wrapper(std::string_view& text, Line& line);
/// dmesg's and /dev/kmsg's own prefixes.
bool take_kernel_wrapper(std::string_view& text, Line& line);
/// glog's and vLLM's dated prefixes, log levels and source locations.
bool take_logger_wrapper(std::string_view& text, Line& line);
/// Who is speaking: srun, mpirun, torchrun, PyTorch, Ray, vLLM, kubectl, pdsh.
bool take_speaker_wrapper(std::string_view& text, Line& line);
/// "host:pid:thread [device] ".
bool take_nccl_wrapper(std::string_view& text, Line& line);

void note_stamp(Line& line, const base::Stamp& stamp, std::string_view text);

constexpr bool is_host_character(char c) { return base::is_alnum(c) || c == '-' || c == '_' || c == '.'; }

/// The part of `whole` that lies before its own tail `rest`.
constexpr std::string_view consumed(std::string_view whole, std::string_view rest) {
  return whole.substr(0, whole.size() - rest.size());
}

}  // namespace gpuforensics::scan
