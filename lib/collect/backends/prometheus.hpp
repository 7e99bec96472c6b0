#pragma once

#include <string>

#include "collect/backends/http.hpp"
#include "collect/window.hpp"

// Prometheus's HTTP API, which Thanos, Mimir and VictoriaMetrics also serve.
namespace gpuforensics::collect {

constexpr const char* prometheus_path = "/api/v1/query";

/// The query for the samples of `selector` in `slice`, as they were scraped.
Parameters raw_samples(const std::string& selector, Window slice);

/// Whether the reply holds series. Sets its problem if it is not a result at all.
bool holds_series(Response& response);

}  // namespace gpuforensics::collect
