#pragma once

#include <string>
#include <vector>

#include "attribute/detectors/waits/wait_graph.hpp"

// Puts parts of the wait graph into words, citations and events.
namespace gpuforensics::attribute::detectors {

/// "the default process group" or "process group 5 (tp)".
std::string name_dumped_group(const extract::DumpedGroup& group);
std::string name_logged_group(const incident::PlacedEvent& status);

/// "ranks 0-2,4", or "3 processes" where ranks are unknown. `unnamed` counts more that a source did not name.
std::string name_processes(const WaitGraph& graph, const std::vector<ProcessId>& ids,
                           std::size_t unnamed = 0);
std::vector<ProcessId> processes_of(const std::vector<Waiter>& waiters);
std::vector<base::Rank> ranks_of(const WaitGraph& graph, const std::vector<ProcessId>& ids);

/// "all_reduce number 6 in process group 5 (tp)", as far as the source says.
std::string name_call(const Call& call, const std::string& group);

extract::Citation cite(const ProofLine& proof);

/// An event at the time when the call was made. It cites the call, has the fields `operation`,
/// `sequence`, `site` and `group`, and has no place.
incident::PlacedEvent event_at(const WaitGraph& graph, std::string kind, const Call& call,
                               const std::string& group);

/// Makes `event` about these processes: sets its place, its ranks and its field `absent`. A whole node is
/// placed at its host, a few processes at the first of them, and many nowhere.
void set_subjects(const WaitGraph& graph, const std::vector<ProcessId>& ids, incident::PlacedEvent& event);

/// The host, if these are all of its ranks and there are several.
std::string whole_host_of(const WaitGraph& graph, const std::vector<ProcessId>& ids);

}  // namespace gpuforensics::attribute::detectors
