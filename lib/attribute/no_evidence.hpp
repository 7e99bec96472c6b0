#pragma once

#include "base/error.hpp"

namespace gpuforensics::attribute {

/// Nothing in the input was recognised. It is the one failure of an analysis after which a bundle is not
/// worth keeping.
class NoEvidence : public base::Error {
 public:
  using base::Error::Error;
};

}  // namespace gpuforensics::attribute
