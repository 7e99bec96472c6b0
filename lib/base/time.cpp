#include "base/time.hpp"

#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/stamp.hpp"
#include "base/text.hpp"

namespace gpuforensics::base {
namespace {

using std::chrono::floor;
using std::chrono::seconds;

cctz::time_zone load_region(const std::string& region) {
  cctz::time_zone zone;
  cctz::load_time_zone(region, &zone);
  return zone;
}

std::optional<double> seconds_in_unit(std::string_view unit) {
  static constexpr std::array<std::pair<std::string_view, double>, 7> units{{
      {" us ", 1e-6},
      {" ms ", 1e-3},
      {" s sec secs second seconds ", 1},
      {" m min mins minute minutes ", 60},
      {" h hr hrs hour hours ", 3600},
      {" d day days ", 86400},
      {" w week weeks ", 7 * 86400},
  }};
  for (const auto& [names, factor] : units) {
    if (contains(names, " " + lower(unit) + " ")) return factor;
  }
  return std::nullopt;
}

}  // namespace

Zone Zone::parse(std::string_view name) {
  name = trim(name);
  const std::string folded = lower(name);
  if (folded == "utc" || folded == "z" || folded == "gmt") return {};
  std::string_view rest = folded.starts_with("utc") || folded.starts_with("gmt") ? name.substr(3) : name;
  if (const auto offset = take_utc_offset(rest); offset && rest.empty()) return fixed(*offset);

  // "localtime" and paths would make a result depend on the machine.
  const bool portable = !name.empty() && is_alpha(name.front()) && name != "localtime" &&
                        name.find_first_of(".:") == std::string_view::npos;
  cctz::time_zone loaded;
  if (!portable || !cctz::load_time_zone(std::string(name), &loaded)) {
    throw Error(
        "", fmt::format("unknown time zone '{}'", printable(name)),
        "Give a name such as Europe/Berlin (it needs the tzdata package) or an offset such as +01:00.");
  }
  Zone zone;
  zone.region_ = name;
  return zone;
}

Zone Zone::fixed(Duration east_of_utc) {
  Zone zone;
  zone.offset_ = east_of_utc;
  return zone;
}

Time Zone::to_utc(Duration local) const {
  if (region_.empty()) return Time(local - offset_);
  const seconds whole = floor<seconds>(local);
  const auto instant = load_region(region_).lookup(cctz::civil_second(1970) + whole.count()).pre;
  return Time(instant.time_since_epoch()) + (local - whole);
}

Duration Zone::offset_at(Time time) const {
  return region_.empty() ? offset_ : seconds(load_region(region_).lookup(floor<seconds>(time)).offset);
}

std::string Zone::name() const {
  if (!region_.empty()) return region_;
  const auto minutes = std::abs(std::chrono::duration_cast<std::chrono::minutes>(offset_).count());
  if (minutes == 0) return "UTC";
  return fmt::format("{}{:02}:{:02}", offset_ < Duration::zero() ? '-' : '+', minutes / 60, minutes % 60);
}

Time now() { return floor<Duration>(std::chrono::system_clock::now()); }

std::string format_time(Time time) {
  const auto micros = (time - floor<seconds>(time)).count();
  const std::string fraction = micros == 0          ? ""
                               : micros % 1000 == 0 ? fmt::format(".{:03}", micros / 1000)
                                                    : fmt::format(".{:06}", micros);
  return format_time(time, "%Y-%m-%dT%H:%M:%S") + fraction + "Z";
}

std::string format_time(Time time, const std::string& format) {
  return cctz::format(format, floor<seconds>(time), cctz::utc_time_zone());
}

std::string format_duration(Duration duration) {
  if (duration < Duration::zero()) return "-" + format_duration(-duration);
  if (duration.count() > 0 && duration < seconds(1))
    return fmt::format("{:.3g} ms", to_seconds(duration) * 1000);
  if (duration < seconds(10)) return fmt::format("{:.2g} s", to_seconds(duration));
  const auto total = std::chrono::round<seconds>(duration).count();
  const auto two = [](auto large, const char* large_unit, auto small, const char* small_unit) {
    return small == 0 ? fmt::format("{} {}", large, large_unit)
                      : fmt::format("{} {} {} {}", large, large_unit, small, small_unit);
  };
  if (total < 60) return fmt::format("{} s", total);
  if (total < 3600) return two(total / 60, "min", total % 60, "s");
  if (total < 86400) return two(total / 3600, "h", total % 3600 / 60, "min");
  return two(total / 86400, "d", total % 86400 / 3600, "h");
}

std::optional<Duration> parse_duration(std::string_view text) {
  text = trim(text);
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (const auto plain = parse_double(text)) return from_seconds(sign * *plain);
  if (text.empty()) return std::nullopt;
  double total = 0;
  while (!text.empty()) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
    text.remove_prefix(digits.size());
    const std::string_view unit = text.substr(0, text.find_first_of("0123456789."));
    text.remove_prefix(unit.size());
    const auto value = parse_double(digits);
    const auto factor = seconds_in_unit(trim(unit));
    if (!value || !factor) return std::nullopt;
    total += *value * *factor;
  }
  return from_seconds(sign * total);
}

std::optional<Time> parse_time(std::string_view text, const Zone& zone) {
  text = trim(text);
  const bool marked = text.starts_with('@');
  if (const auto epoch = parse_double(text.substr(marked ? 1 : 0))) {
    // Smaller numbers are more likely a duration, or a date without its dashes.
    if (*epoch < (marked ? 0 : 1e8) || *epoch >= 1e11) return std::nullopt;
    return Time(from_seconds(*epoch));
  }
  const std::string padded = std::string(text) + (text.size() == 10 ? "T00:00:00" : "");
  std::string_view rest = padded;
  const auto stamp = take_stamp(rest);
  if (!stamp || !rest.empty()) return std::nullopt;
  if (stamp->kind == Stamp::Kind::wall) return Time(stamp->value);
  if (stamp->kind == Stamp::Kind::zoneless) return zone.to_utc(stamp->value);
  return std::nullopt;
}

double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

Duration from_seconds(double seconds) {
  return Duration(std::isnan(seconds) ? 0 : std::llround(std::clamp(seconds, -1e11, 1e11) * 1e6));
}

}  // namespace gpuforensics::base
