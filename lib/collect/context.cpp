#include "collect/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "collect/command_text.hpp"

namespace gpuforensics::collect {

void Context::progress(const std::string& text) const {
  if (on_progress) on_progress(text);
}

void Context::pause(base::Duration length) const {
  for (const base::Duration step = std::chrono::milliseconds(50); length.count() > 0 && !stopped();
       length -= step) {
    std::this_thread::sleep_for(std::min(length, step));
  }
}

base::ProcessResult Context::run(base::Process process) const {
  if (on_command) on_command(command_line(process.argv));
  if (stopped()) return {.status = 1, .timed_out = true};
  process.timeout = config.probe_timeout;
  process.cancelled = cancelled;
  return base::run(process);
}

base::ProcessResult Context::capture(const base::Process& process, bundle::Record record,
                                     const std::string& remedy) const {
  base::ProcessResult result = run(process);
  record = describe_run(std::move(record), process.argv, result);
  if (result.ok()) {
    evidence.store(std::move(record), result.out);
  } else {
    if (stopped()) record.reason = stopped_reason;
    record.remedy = remedy;
    evidence.add_gap(std::move(record));
  }
  return result;
}

bundle::Record describe_run(bundle::Record record, const std::vector<std::string>& argv,
                            const base::ProcessResult& result) {
  record.command = command_line(argv);
  record.duration = result.duration;
  if (result.timed_out) {
    record.status = Status::timed_out;
    record.reason = fmt::format("{} did not answer in time", argv.at(0));
    return record;
  }
  record.exit_status = result.status;
  if (result.status != 0) {
    record.status = Status::failed;
    record.reason = complaint(result.err, fmt::format("{} exited with status {}", argv.at(0), result.status));
  }
  return record;
}

}  // namespace gpuforensics::collect
