#pragma once

#include <cstdint>
#include <vector>

namespace gpuforensics::extract {

/// Keeps a vector an evenly spread sample of all that was added, with the first and the latest always in it.
class EvenSampler {
 public:
  template <typename T>
  void add(std::vector<T>& sample, T value, std::size_t most) {
    if (latest_is_extra_) sample.pop_back();
    if (sample.size() >= most) {
      for (std::size_t i = 1; 2 * i < sample.size(); ++i) sample[i] = std::move(sample[2 * i]);
      sample.resize((sample.size() + 1) / 2);
      stride_ *= 2;
    }
    sample.push_back(std::move(value));
    latest_is_extra_ = added_++ % stride_ != 0;
  }

 private:
  std::uint64_t added_ = 0;
  std::uint64_t stride_ = 1;
  bool latest_is_extra_ = false;
};

}  // namespace gpuforensics::extract
