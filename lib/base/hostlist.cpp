#include "base/hostlist.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <unordered_set>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "base/error.hpp"

namespace gpuforensics::base {
namespace {

constexpr std::size_t longest_host_name = 255;

class HostlistParser {
 public:
  HostlistParser(std::string_view list, std::uint64_t most) : list_(list), rest_(list), most_(most) {}

  std::vector<std::string> parse() {
    std::vector<std::string> hosts;
    std::unordered_set<std::string> seen;
    std::uint64_t expanded = 0;
    while (take_while(rest_, separates), !rest_.empty()) {
      std::vector<std::string> names = take_expression();
      check_count(expanded += names.size());
      for (std::string& name : names) {
        if (seen.insert(name).second) hosts.push_back(std::move(name));
      }
    }
    return hosts;
  }

 private:
  static bool separates(char c) { return c == ',' || is_space(c); }

  std::vector<std::string> take_expression() {
    std::vector<std::string> names{""};
    while (!rest_.empty() && !separates(rest_.front())) {
      const std::vector<std::string> endings = take(rest_, "[") ? take_ranges() : take_literal();
      check_count(names.size() * endings.size());
      if (names.back().size() + endings.back().size() > longest_host_name) malformed("a name is too long");
      std::vector<std::string> product;
      for (const std::string& name : names) {
        for (const std::string& ending : endings) product.push_back(name + ending);
      }
      names = std::move(product);
    }
    return names;
  }

  std::vector<std::string> take_literal() {
    const std::string_view text =
        take_while(rest_, [](char c) { return !separates(c) && c != '[' && c != ']'; });
    if (text.empty()) malformed("']' has no '['");
    return {std::string(text)};
  }

  std::vector<std::string> take_ranges() {
    std::vector<std::string> numbers;
    do {
      take_spaces(rest_);
      const std::size_t before = rest_.size();
      const auto first = take_number(rest_);
      const std::size_t width = before - rest_.size();
      const auto last = take(rest_, "-") ? take_number(rest_) : first;
      if (!first || !last) malformed("brackets must hold numbers and ranges");
      if (*last < *first) malformed("a range runs backwards");
      check_count(numbers.size() + static_cast<std::uint64_t>(*last - *first) + 1);
      for (auto value = *first; value <= *last; ++value)
        numbers.push_back(fmt::format("{:0{}}", value, width));
    } while (take(rest_, ","));
    if (!take(rest_, "]")) malformed("'[' has no ']'");
    return numbers;
  }

  void check_count(std::uint64_t count) const {
    if (count <= most_) return;
    throw Error("", fmt::format("the host list '{}' names more than {} hosts", quoted(), most_),
                "Check the ranges, or raise --max-hosts.");
  }

  [[noreturn]] void malformed(std::string_view why) const {
    throw Error("", fmt::format("'{}' is not a host list: {}", quoted(), why),
                "Write it like gpu[001-004,009],login1.");
  }

  std::string quoted() const { return printable(shorten(list_, 80)); }

  std::string_view list_;
  std::string_view rest_;
  std::uint64_t most_;
};

struct NumberedHost {
  std::string_view stem;
  std::string_view digits;
  std::int64_t value = 0;
};

NumberedHost split_number(std::string_view host) {
  const std::size_t stem = host.find_last_not_of("0123456789") + 1;
  const auto value = parse_int(host.substr(stem));
  if (!value || host.size() - stem > 18 || is_ip_address(host)) return {host, {}, 0};
  return {host.substr(0, stem), host.substr(stem), *value};
}

}  // namespace

std::vector<std::string> expand_hostlist(std::string_view list, std::uint64_t most) {
  return HostlistParser(list, most).parse();
}

std::string format_hostlist(std::vector<std::string> hosts) {
  sort_unique(hosts, natural_less);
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
