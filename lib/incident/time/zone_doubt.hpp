#pragma once

#include <optional>
#include <string>

#include "incident/incident.hpp"

namespace gpuforensics::incident {

struct ZoneDoubt {
  /// The file whose stamps state no zone.
  std::string file;
  /// How far that zone would have to be from the one assumed.
  base::Duration difference{};
};

/// Set if `fault` seems far from the onset of `trouble`, but would come just before it in another zone, and
/// nothing settles the zone of one of them.
std::optional<ZoneDoubt> zone_doubt(const Incident& incident, const PlacedEvent& fault,
                                    const PlacedEvent& trouble);

}  // namespace gpuforensics::incident
