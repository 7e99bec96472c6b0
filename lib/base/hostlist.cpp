#include "base/hostlist.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <unordered_set>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "base/error.hpp"

namespace gpuforensics::base {
namespace {

/// Any number of this many digits fits in 64 bits.
constexpr std::size_t most_host_digits = 18;
/// An error quotes at most a line of the list.
constexpr std::size_t longest_quoted_list = 80;
constexpr std::size_t longest_host_name = 255;

/// A stretch of a host's name: fixed text, and then one number out of some ranges, if there are any.
struct NamePart {
  struct Range {
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::size_t width = 0;
  };

  std::string_view text;
  std::vector<Range> ranges;
};

/// "rack[0-1]_n[1-4]" has two parts.
using NamePattern = std::vector<NamePart>;

/// Adds each name that starts with `start` and goes on as `parts` say.
void expand_pattern(std::string start, std::span<const NamePart> parts, std::vector<std::string>& names) {
  if (parts.empty()) return names.push_back(std::move(start));
  start += parts.front().text;
  if (parts.front().ranges.empty()) return expand_pattern(std::move(start), parts.subspan(1), names);
  for (const NamePart::Range& range : parts.front().ranges) {
    for (std::int64_t step = 0; step <= range.last - range.first; ++step)
      expand_pattern(fmt::format("{}{:0{}}", start, range.first + step, range.width), parts.subspan(1),
                     names);
  }
}

/// Reads a list and counts its names without making them, so that a refusal costs nothing.
class HostlistParser {
 public:
  HostlistParser(std::string_view list, std::uint64_t most) : list_(list), rest_(list), most_(most) {
    while (take_while(rest_, separates), !rest_.empty()) patterns_.push_back(take_pattern());
  }

  const std::vector<NamePattern>& patterns() const { return patterns_; }
  /// With repeats.
  std::uint64_t count() const { return count_; }

 private:
  static bool separates(char c) { return c == ',' || is_space(c); }

  NamePattern take_pattern() {
    NamePattern pattern;
    std::uint64_t names = 1;
    std::size_t size = 0;
    while (!rest_.empty() && !separates(rest_.front())) {
      NamePart& part = pattern.emplace_back();
      part.text = take_while(rest_, [](char c) { return !separates(c) && c != '[' && c != ']'; });
      if (rest_.starts_with(']')) malformed("']' has no '['");
      size += part.text.size();
      if (take(rest_, "[")) {
        const std::uint64_t numbers = take_ranges(part.ranges);
        if (numbers > most_ / names) too_many();
        names *= numbers;
        size += std::max(part.ranges.back().width, std::to_string(part.ranges.back().last).size());
      }
      if (size > longest_host_name) malformed("a name is too long");
    }
    if (names > most_ - count_) too_many();
    count_ += names;
    return pattern;
  }

  /// Returns how many numbers they hold.
  std::uint64_t take_ranges(std::vector<NamePart::Range>& ranges) {
    std::uint64_t numbers = 0;
    do {
      take_spaces(rest_);
      const std::size_t before = rest_.size();
      const auto first = take_number(rest_);
      const std::size_t width = before - rest_.size();
      const auto last = take(rest_, "-") ? take_number(rest_) : first;
      if (!first || !last) malformed("brackets must hold numbers and ranges");
      if (*last < *first) malformed("a range runs backwards");
      const std::uint64_t more = static_cast<std::uint64_t>(*last - *first) + 1;
      if (more > most_ - numbers) too_many();
      numbers += more;
      ranges.push_back({*first, *last, width});
    } while (take(rest_, ","));
    if (!take(rest_, "]")) malformed("'[' has no ']'");
    return numbers;
  }

  [[noreturn]] void too_many() const {
    throw Error("", fmt::format("the host list '{}' names more than {} hosts", quoted(), most_),
                "Check the ranges, or raise --max-hosts.");
  }

  [[noreturn]] void malformed(std::string_view why) const {
    throw Error("", fmt::format("'{}' is not a host list: {}", quoted(), why),
                "Write it like gpu[001-004,009],login1.");
  }

  std::string quoted() const { return printable(shorten(list_, longest_quoted_list)); }

  std::string_view list_;
  std::string_view rest_;
  std::uint64_t most_;
  std::vector<NamePattern> patterns_;
  std::uint64_t count_ = 0;
};

struct NumberedHost {
  std::string_view stem;
  std::string_view digits;
  std::int64_t value = 0;
};

NumberedHost split_number(std::string_view host) {
  const std::size_t stem = host.find_last_not_of("0123456789") + 1;
  const auto value = parse_int(host.substr(stem));
  if (!value || host.size() - stem > most_host_digits || is_ip_address(host)) return {host, {}, 0};
  return {host.substr(0, stem), host.substr(stem), *value};
}

}  // namespace

std::vector<std::string> expand_hostlist(std::string_view list, std::uint64_t most) {
  const HostlistParser parsed(list, most);
  std::vector<std::string> names;
  names.reserve(parsed.count());
  for (const NamePattern& pattern : parsed.patterns()) expand_pattern({}, pattern, names);
  // Schedulers write their lists in order, and then nothing repeats.
  const auto is_out_of_order = [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() > b.size() : a >= b;
  };
  if (std::adjacent_find(names.begin(), names.end(), is_out_of_order) == names.end()) return names;
  std::unordered_set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

std::uint64_t count_hostlist(std::string_view list, std::uint64_t most) {
  return HostlistParser(list, most).count();
}

std::vector<std::string> expand_one_of_many(std::string_view list, std::uint64_t most, std::uint64_t& used) {
  constexpr std::uint64_t longest_lists_allowed = 4;
  if (const std::uint64_t count = count_hostlist(list, most); count > long_hostlist) {
    if ((used + count - 1) / longest_lists_allowed >= most) {
      throw Error("",
                  fmt::format("its long host lists name more than {} hosts together, so '{}' was not read; "
                              "--max-hosts raises that",
                              longest_lists_allowed * most, printable(shorten(list, 80))),
                  "Check the ranges, or raise --max-hosts.");
    }
    used += count;
  }
  return expand_hostlist(list, most);
}

std::string format_hostlist(std::vector<std::string> hosts) {
  // Hosts mostly come in the order of their bytes, which is a few runs of the natural order. A merge sort
  // finds that easy, and a quick sort hard.
  std::ranges::stable_sort(hosts, natural_less);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  std::vector<NumberedHost> split_hosts;
  split_hosts.reserve(hosts.size());
  for (const std::string& host : hosts) split_hosts.push_back(split_number(host));

  std::vector<std::string> groups;
  for (auto first = split_hosts.begin(); first != split_hosts.end();) {
    const auto end = std::find_if(first + 1, split_hosts.end(), [&](const NumberedHost& host) {
      return first->digits.empty() || host.digits.empty() || host.stem != first->stem;
    });
    std::vector<std::string> ranges;
    for (auto low = first; low != end;) {
      auto high = low;
      while (high + 1 != end &&
             (high + 1)->digits == fmt::format("{:0{}}", high->value + 1, low->digits.size())) {
        ++high;
      }
      ranges.push_back(high == low ? std::string(low->digits)
                                   : fmt::format("{}-{}", low->digits, high->digits));
      low = high + 1;
    }
    groups.push_back(std::string(first->stem) +
                     (end - first == 1 ? ranges[0] : "[" + join(ranges, ",") + "]"));
    first = end;
  }
  return join(groups, ",");
}

bool is_ip_address(std::string_view text) {
  const std::string terminated(text);
  in6_addr parsed{};
  return ::inet_pton(AF_INET, terminated.c_str(), &parsed) == 1 ||
         ::inet_pton(AF_INET6, terminated.c_str(), &parsed) == 1;
}

std::string short_host(std::string_view name) {
  const std::size_t dot = name.find('.');
  return std::string(dot == std::string_view::npos || is_ip_address(name) ? name : name.substr(0, dot));
}

}  // namespace gpuforensics::base
