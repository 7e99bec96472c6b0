#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "incident/evidence.hpp"
#include "incident/jobs/file_names.hpp"

namespace gpuforensics::incident {

/// With fewer digits, a number in a name equals some job's id by chance too often.
constexpr std::size_t digits_beyond_chance = 4;

/// A file that is a job's output or is named like one.
struct LogFile {
  std::size_t evidence = 0;  // an index
  FileName name;
  /// The scheduler's id, where the text or the name leaves no doubt.
  std::string id;
  /// The folder within which the id is unique, where the input has it in several.
  std::string id_scope;
  /// Otherwise, the number in its name that is probably one, and that number's family.
  std::string likely_id;
  std::string likely_family;
  /// The ids that its text gives as its own. There are several if several jobs appended to it.
  std::set<std::string> stated_ids;
};

/// A scheduler's account of any number of jobs, such as sacct's or its lines in a node's syslog, rather than
/// the output of one.
bool is_listing(const Evidence& evidence);

/// Whether the event is a scheduler's word on the job that it names, which need not be the one that wrote
/// the file.
bool is_listed_event(const PlacedEvent& event);

/// The id of the job that a record is about: "8812" for the component "8812+1" too.
std::string listed_id(std::string_view id);

/// "8812_3" is a task of the array 8812.
bool is_task_of(std::string_view id, std::string_view array);

/// Every log with its id, in the order of `evidences`. A name that holds `hint` is taken to be that job's.
/// `hosts` are all that the input names, whose numbers are no ids.
std::vector<LogFile> identify_logs(const Evidences& evidences,
                                   const std::set<std::string, std::less<>>& hosts, const std::string& hint);

}  // namespace gpuforensics::incident
