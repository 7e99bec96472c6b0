#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {

/// Gathers what amd-smi or rocm-smi says of each GPU. Both can come back to a GPU several times in one run.
class AmdGpus {
 public:
  explicit AmdGpus(const Listing& listing) : listing_(listing) {}

  /// `name` is a reading, or one of pci, uuid, serial and model. A reading that comes again starts a new
  /// sample.
  void set(int index, std::string_view name, std::string_view value, const ListingLine& line);
  /// The uncorrectable errors of one of the GPU's blocks, such as UMC, its memory controller.
  void add_block_errors(int index, std::string_view block, std::string_view count, const ListingLine& line);
  /// A bad page's status: reserved, pending or unreservable.
  void add_bad_page(int index, std::string_view status, const ListingLine& line);
  /// Adds the samples to the node's facts.
  void finish();

 private:
  struct Sample {
    Gpu gpu;
    std::optional<Reading> block_errors;
  };

  Sample& sample_of(int index, const ListingLine& line);
  void keep(Sample sample);

  const Listing& listing_;
  std::map<int, Sample> open_;
};

}  // namespace gpuforensics::extract::node
