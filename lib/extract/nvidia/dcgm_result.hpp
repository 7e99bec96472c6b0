#pragma once

#include <optional>
#include <string>
#include <vector>

#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {

/// What one DCGM test or health watch said about some GPUs.
struct DcgmResult {
  ListingLine line;
  std::string test;
  std::string status;  // "Pass", "Fail", "Warn", "Failure", "Warning", …
  std::vector<int> gpus;
  std::string message;
};

/// Adds an event for each GPU that failed or warned, or one for the node if the result names none.
/// A test that passed is one event. The rules read the cause from the test's name and its message.
void add_dcgm_result(const Listing& listing, std::string_view type, const DcgmResult& result);

/// The indexes in "0, 2,3".
std::vector<int> parse_gpu_list(std::string_view text);

}  // namespace gpuforensics::extract::node
