#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/system/coprocess.hpp"

namespace gpuforensics::collect {

using Clock = std::chrono::steady_clock;

/// `call`, after the functions of matrices/collect/queries.sh.
std::string with_queries(std::string_view call);

/// A POSIX shell on a node, fed one command at a time. Nothing is installed or written there, and nothing
/// that it sends back is trusted. A command that hangs is left behind, and the shell carries on.
class Shell {
 public:
  struct Command {
    std::string text;
    base::Duration timeout{};
    std::uint64_t max_bytes = base::mib;
    bool as_root = false;
    /// Also a timeout, counted from its latest output.
    std::optional<base::Duration> silence = {};
  };

  struct Reply {
    enum class End { exited, timed_out, too_large, lost };
    End end = End::lost;
    int status = 0;
    base::Duration duration{};

    bool ok() const { return end == End::exited && status == 0; }
  };

  using Output = std::function<void(std::string_view)>;

  /// `argv` must end in `sh -s`. The shell is lost at `deadline`, or when `cancelled`, which may be null.
  Shell(std::vector<std::string> argv, Clock::time_point deadline, std::function<bool()> cancelled);

  /// Waits for the login. `preamble` is shell text that will precede every command.
  bool open(std::string_view preamble, base::Duration timeout);
  /// `output` gets both of the command's streams.
  Reply run(const Command& command, const Output& output);
  /// The output of a short command that succeeded.
  std::optional<std::string> ask(std::string text, base::Duration timeout, bool as_root = false);
  /// The same for shell text that calls a function of matrices/collect/queries.sh.
  std::optional<std::string> query(std::string_view call, base::Duration timeout, bool as_root = false);
  /// The same with the least delay, for a command that cannot hang.
  std::optional<std::string> ask_at_once(std::string_view text, base::Duration timeout);

  bool is_lost() const { return lost_; }
  Clock::time_point deadline() const { return deadline_; }
  /// Leaves time that was spent on this side out of the deadline.
  void extend(Clock::duration by) { deadline_ += by; }
  /// Ends the connection, and returns what the transport said.
  base::ProcessResult close();

 private:
  std::string next_mark();
  Reply await(const std::string& mark, const Command& limits, const Output& output);

  base::Coprocess process_;
  Clock::time_point deadline_;
  std::function<bool()> cancelled_;
  std::string nonce_;
  std::uint64_t sequence_ = 0;
  std::string received_;
  bool lost_ = false;
};

}  // namespace gpuforensics::collect
