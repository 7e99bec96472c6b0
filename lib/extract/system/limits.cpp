#include <string>
#include <utility>

#include "base/regex.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {
namespace {

void add_limit(const Listing& listing, const ListingLine& line, std::string name, std::string_view value,
               std::uint64_t unit = 1) {
  const auto amount = base::parse_size(value);
  if (!amount && value != "unlimited") return;
  listing.facts("limits").settings.push_back(
      {listing.source(line), std::move(name), amount ? std::to_string(*amount * unit) : "unlimited"});
}

/// `ulimit -a`, /proc/PID/limits (the soft limit, which is the one in force) and `df` of /dev/shm.
void read_limits(const Listing& listing) {
  static const base::Regex memlock(
      R"(^(?:max locked memory +\(k(?:bytes|b), -l\) +(\S+)|Max locked memory +(\S+)))");
  static const base::Regex files(R"(^(?:open files +\(-n\)|Max open files) +(\S+))");
  static const base::Regex shm(R"(^\S+ +(?:tmpfs +)?([\d.]+)([KMGT]?)i? +\S+ +\S+ +(\d+)% +\S*/dev/shm$)");
  std::uint64_t block = base::kib;
  for (const ListingLine& line : listing.lines) {
    if (base::contains(line.text, "Mounted on"))
      block = base::contains(line.text, "1B-blocks") ? 1 : base::kib;
    if (const auto locked = memlock.find(line.text)) {
      const bool is_in_kib = !(*locked)[1].empty();
      add_limit(listing, line, "limit.memlock", (*locked)[is_in_kib ? 1 : 2], is_in_kib ? base::kib : 1);
    } else if (const auto open = files.find(line.text)) {
      add_limit(listing, line, "limit.nofile", (*open)[1]);
    } else if (const auto size = shm.find(line.text)) {
      add_limit(listing, line, "shm.size", std::string((*size)[1]).append((*size)[2]),
                (*size)[2].empty() ? block : 1);
      add_limit(listing, line, "shm.used_percent", (*size)[3]);
    }
  }
}

}  // namespace

void add_limits(Readers& readers) {
  readers.sections.push_back({{"ax locked memory ", "Max open files ", "% /dev/shm", "/root/dev/shm"},
                              2 * base::kib,
                              each_listing<read_limits>});
}

}  // namespace gpuforensics::extract::node
