#pragma once

#include <map>
#include <string>
#include <vector>

#include "collect/backends/http.hpp"
#include "collect/context.hpp"
#include "collect/workload.hpp"

namespace gpuforensics::collect {

void capture_loki(const Workload& workload, const Context& context);
void capture_prometheus(const Workload& workload, const Context& context);

/// The first request of each query, for a dry run.
std::vector<std::string> loki_requests(const Workload& workload, const Context& context);
std::vector<std::string> prometheus_requests(const Workload& workload, const Context& context);

/// By name, the backend's queries with the workload filled in. One becomes several where there are many
/// hosts, and none where the workload lacks what it asks for.
std::map<std::string, std::vector<std::string>> expand_queries(const Backend& backend,
                                                               const Workload& workload);

/// All of the backend's queries for these hosts, or for any host if there are none.
std::vector<std::string> queries_of_hosts(const Backend& backend, const std::vector<std::string>& hosts);

/// `window` in pieces, in order of worth in case a size cap ends the reading: the end, the start, and then
/// backwards.
std::vector<Window> slices_by_worth(Window window);

/// How the server says that a successful reply lacks data, as a clause; or "".
std::string warning_in(const Response& response);
bundle::Record partial_gap(bundle::Record record, const std::string& warning);

/// A gap for a request that failed. If the server did not answer or refused the login, it is `unreachable`.
bundle::Record request_gap(bundle::Record record, const Response& response);
/// The gap for a window that was not read to its end, and for a query that found nothing.
bundle::Record capped_gap(bundle::Record record, const Backend& backend);
bundle::Record empty_gap(bundle::Record record);

}  // namespace gpuforensics::collect
