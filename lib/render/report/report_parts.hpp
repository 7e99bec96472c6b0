#pragma once

#include <optional>

#include "attribute/analysis.hpp"
#include "base/json_fwd.hpp"
#include "render/report/report.hpp"

// The data behind the page's drawings. Each is read by the script of the same name in assets/.
namespace gpuforensics::render {

base::Json timeline_part(const attribute::Analysis& analysis);
base::Json ranks_part(const ReportInput& dossier);
base::Json topology_part(const attribute::Analysis& analysis);
base::Json plots_part(const attribute::Analysis& analysis);

/// Milliseconds since 1970, or null.
base::Json page_time(const std::optional<base::Time>& time);
base::Json page_citation(const extract::Citation& citation);

}  // namespace gpuforensics::render
