#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {

/// Gathers what amd-smi, rocm-smi or sysfs says of each GPU. Each can come back to a GPU several times in one
/// run.
class AmdGpus {
 public:
  enum class Numbers {
    are_indexes,  // the tools' own numbers of the GPUs
    are_own,      // they only tell the GPUs apart
  };

  explicit AmdGpus(const Listing& listing, Numbers numbers = Numbers::are_indexes)
      : listing_(listing), numbers_(numbers) {}

  /// `name` is a reading, or one of pci, uuid, serial, model, vbios and amdgpu, the driver's version. A
  /// reading that comes again starts a new sample.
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
  Numbers numbers_;
  std::map<int, Sample> open_;
};

}  // namespace gpuforensics::extract::node
