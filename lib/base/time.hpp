#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace gpuforensics::base {

using Duration = std::chrono::microseconds;
/// An instant in UTC.
using Time = std::chrono::sys_time<Duration>;

/// A time zone. The machine's own is never used implicitly, so results do not depend on it.
class Zone {
 public:
  /// UTC.
  Zone() = default;
  /// "Europe/Berlin", "UTC", "+09:00" or "-0700". Throws for anything else.
  static Zone parse(std::string_view name);
  static Zone fixed(Duration east_of_utc);

  /// `local` is a clock reading, counted from 1970 as if it were UTC.
  Time to_utc(Duration local) const;
  Duration offset_at(Time time) const;
  std::string name() const;

 private:
  std::string region_;
  Duration offset_{};
};

Time now();

/// "2026-03-04T02:14:34Z", with a fraction only if there is one.
std::string format_time(Time time);
/// strftime, in UTC.
std::string format_time(Time time, const std::string& format);
/// "250 ms", "42 s", "10 min 3 s", "2 h 5 min", "3 d 4 h".
std::string format_duration(Duration duration);

/// "90" (seconds), "1.5s", "250ms", "5m", "2h30m", "1d", "1w"; a sign may lead.
std::optional<Duration> parse_duration(std::string_view text);
/// A date, a date and time, or seconds since 1970. Text that states no zone is read in `zone`.
std::optional<Time> parse_time(std::string_view text, const Zone& zone = {});

double to_seconds(Duration duration);
/// Saturates at about 3,000 years, so that sums of a few durations cannot overflow.
Duration from_seconds(double seconds);

}  // namespace gpuforensics::base
