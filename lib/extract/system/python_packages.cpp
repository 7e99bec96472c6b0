#include <string>

#include "base/regex.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {
namespace {

void add_package(const Listing& listing, const ListingLine& line, std::string_view name,
                 std::string_view version) {
  const std::string package = base::replace_all(base::lower(name), "_", "-");
  listing.add_version("packages", line, package == "torch" ? package : "pip:" + package, version);
}

/// `pip freeze` and `pip list`. The table's rows look like any two words, so they count only below its
/// header.
void read_python_packages(const Listing& listing) {
  static const base::Regex pinned(R"(^(?:\[pip3?\] )?([A-Za-z][\w.-]*)==(\d[\w.+!-]*)$)");
  static const base::Regex header(R"(^Package +Version\b)");
  static const base::Regex row(R"(^([A-Za-z][\w.-]*) +(\d[\w.+!-]*)(?: +\S+)?$)");
  bool in_table = base::contains(listing.command, "pip list") || base::contains(listing.command, "pip3 list");
  for (const ListingLine& line : listing.lines) {
    if (const auto frozen = pinned.find(line.text)) {
      add_package(listing, line, (*frozen)[1], (*frozen)[2]);
    } else if (const auto listed = in_table ? row.find(line.text) : std::nullopt) {
      add_package(listing, line, (*listed)[1], (*listed)[2]);
    } else if (!line.text.starts_with("---")) {
      in_table = header.find(line.text).has_value();
    }
  }
}

/// A whole file of `pip freeze`, most of which lies far above the packages that serve as anchors.
bool is_pip_freeze(std::string_view /*name*/, std::string_view head) {
  static const base::Regex start(R"(^(?:[A-Za-z][\w.-]*(?:==\d[\w.+!-]*| @ \S+)\r?\n){3})");
  return start.find(head.substr(0, base::kib)).has_value();
}

}  // namespace

void add_python_packages(Readers& readers) {
  readers.documents.push_back({is_pip_freeze, each_listing<read_python_packages>});
  readers.sections.push_back({{"Package   ", "Package Version", "pip list", "pip3 list", "pip freeze",
                               "torch==", "nvidia-nccl-cu", "numpy==", "jax=="},
                              32 * base::kib,
                              each_listing<read_python_packages>});
}

}  // namespace gpuforensics::extract::node
