#include "collect/transports/shell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "base/system/resources.hpp"
#include "base/text.hpp"

namespace gpuforensics::collect {
namespace {

std::string random_nonce() {
  std::random_device random;
  return fmt::format("gpuforensics-{:08x}{:08x}{:08x}", random(), random(), random());
}

void discard(std::string_view /*bytes*/) {}

}  // namespace

std::string with_queries(std::string_view call) {
  return fmt::format("{}\n{}", base::resource_text("matrices/collect/queries.sh"), call);
}

Shell::Shell(std::vector<std::string> argv, Clock::time_point deadline, std::function<bool()> cancelled)
    : process_({.argv = std::move(argv),
                .environment = {{"SSH_ASKPASS_REQUIRE", "never"}},
                .max_output = 16 * base::kib}),
      deadline_(deadline),
      cancelled_(std::move(cancelled)),
      nonce_(random_nonce()) {}

std::string Shell::next_mark() { return fmt::format("{}-{}", nonce_, ++sequence_); }

bool Shell::open(std::string_view preamble, base::Duration timeout) {
  const std::string mark = next_mark();
  process_.send(fmt::format("{}preamble={}\nmark {} 0\n", base::resource_text("matrices/collect/session.sh"),
                            base::shell_quote(preamble), mark));
  // What comes first is a banner, or a login script's chatter.
  lost_ = !await(mark, {.timeout = timeout}, discard).ok();
  return !lost_;
}

Shell::Reply Shell::run(const Command& command, const Output& output) {
  if (lost_) return {};
  const std::string mark = next_mark();
  process_.send(fmt::format("start {} {} '{}' {}\n", mark,
                            std::chrono::ceil<std::chrono::seconds>(command.timeout).count() + 1,
                            command.as_root ? "sudo -n" : "", base::shell_quote(command.text)));
  const Reply reply = await(mark, command, output);
  if (reply.end == Reply::End::timed_out || reply.end == Reply::End::too_large) {
    const std::string done = next_mark();
    process_.send(fmt::format("abandon {}\n", done));
    // Some output is still on its way.
    lost_ = !await(done, {.timeout = std::chrono::seconds(10), .max_bytes = 64 * base::mib}, discard).ok();
  }
  return reply;
}

std::optional<std::string> Shell::ask(std::string text, base::Duration timeout, bool as_root) {
  std::string answer;
  const Reply reply = run({std::move(text), timeout, 16 * base::mib, as_root},
                          [&](std::string_view bytes) { answer += bytes; });
  return reply.ok() ? std::optional(std::move(answer)) : std::nullopt;
}

std::optional<std::string> Shell::query(std::string_view call, base::Duration timeout, bool as_root) {
  return ask(with_queries(call), timeout, as_root);
}

std::optional<std::string> Shell::ask_at_once(std::string_view text, base::Duration timeout) {
  if (lost_) return {};
  const std::string mark = next_mark();
  process_.send(fmt::format("{} </dev/null; mark {} $?\n", text, mark));
  std::string answer;
  const Reply reply = await(mark, {.timeout = timeout}, [&](std::string_view bytes) { answer += bytes; });
  lost_ = reply.end != Reply::End::exited;
  return reply.ok() ? std::optional(std::move(answer)) : std::nullopt;
}

Shell::Reply Shell::await(const std::string& mark, const Command& limits, const Output& output) {
  const std::string wanted = "\n" + mark + " ";
  constexpr std::size_t longest_status = 4;
  const Clock::time_point started = Clock::now();
  Clock::time_point heard = started;
  std::uint64_t room = limits.max_bytes;
  const auto pass_on = [&](std::size_t count) {
    const bool fits = count <= room;
    const std::size_t taken = fits ? count : room;
    if (taken > 0) output(std::string_view(received_).substr(0, taken));
    if (taken > 0) heard = Clock::now();
    room -= taken;
    received_.erase(0, count);
    return fits;
  };
  const auto ended = [&](Reply::End end, int status = 0) {
    if (end != Reply::End::exited) pass_on(std::min(received_.find(wanted), received_.size()));
    lost_ |= end == Reply::End::lost;
    return Reply{end, status, std::chrono::duration_cast<base::Duration>(Clock::now() - started)};
  };

  while (true) {
    // The start of a mark may lie at the end of what has arrived, so that much is held back.
    const std::size_t found = received_.find(wanted);
    const std::size_t safe = received_.size() - std::min(received_.size(), wanted.size());
    if (!pass_on(found != std::string::npos ? found : safe)) return ended(Reply::End::too_large);
    if (found != std::string::npos) {
      const std::size_t end = received_.find('\n', wanted.size());
      if (std::min(end, received_.size()) > wanted.size() + longest_status) return ended(Reply::End::lost);
      if (end != std::string::npos) {
        const auto status = base::parse_int(received_.substr(wanted.size(), end - wanted.size()));
        received_.erase(0, end + 1);
        return ended(Reply::End::exited, static_cast<int>(status.value_or(1)));
      }
    }
    if (Clock::now() >= deadline_ || (cancelled_ && cancelled_())) return ended(Reply::End::lost);
    if (Clock::now() - started >= limits.timeout ||
        (limits.silence && Clock::now() - heard >= *limits.silence))
      return ended(Reply::End::timed_out);
    if (!process_.receive(received_, std::chrono::milliseconds(50))) return ended(Reply::End::lost);
  }
}

base::ProcessResult Shell::close() {
  const base::Duration grace = std::chrono::milliseconds(lost_ ? 50 : 2000);
  lost_ = true;
  return process_.finish(grace);
}

}  // namespace gpuforensics::collect
