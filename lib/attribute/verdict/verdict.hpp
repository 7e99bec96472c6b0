#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "extract/vocabulary.hpp"
#include "incident/incident.hpp"

namespace gpuforensics::attribute {

using extract::TerminalState;

enum class Confidence { low, medium, high };
enum class Retry { unknown, no, yes };

/// What shows that a cause happened on its node, weakest first. gpuforensics-verdict(5) explains each.
enum class Proof { unstated, none, denied, ending, saved, collected };
/// Whether the node may be taken out of service. `unstated` is for a finding that is no cause, and for a
/// verdict saved by release 0.1.0.
constexpr bool proves(Proof proof) { return proof != Proof::none && proof != Proof::denied; }

/// A cause, a candidate, a group of symptoms or a piece of dismissed evidence.
struct Finding {
  std::string summary;
  std::string kind;        // of its first event
  std::string domain;      // empty where it points to none
  std::string sub_domain;  // likewise
  extract::Place place;
  std::string gpu_serial;
  /// The rule or pattern that put it where it is, and why.
  std::string rule;
  std::string reason;
  /// For a candidate: what would tell it from the others.
  std::string decided_by;
  incident::Moment time;
  std::string time_raw;
  std::vector<extract::Citation> evidence;
  std::uint64_t omitted = 0;  // lines of evidence beyond those listed
  std::uint64_t count = 0;
  std::vector<std::string> hosts;
  std::vector<base::Rank> ranks;
  /// Its first event's fields, with what the rules decoded.
  extract::Fields details;
  Proof proof = Proof::unstated;
  /// The type of artifact that its kind is declared to come from, such as "kernel_log".
  std::string artifact;
  /// It tells of the clean-up after a failure, or of a node, and is no error that a rank met itself.
  bool is_aftermath = false;
};

inline bool is_from_kernel_log(const Finding& finding) { return finding.artifact == "kernel_log"; }

/// One step in the chain from a cause to its symptoms.
struct Link {
  /// The position of the link that explains this one. Empty at the start of a chain.
  std::optional<std::size_t> follows;
  extract::Mechanism mechanism = extract::Mechanism::none;
  Finding finding;
};

/// How a process ended. Where several fit, the later one in this list holds.
enum class Ending { cut_off, still_going, completed, stopped, exited, killed, crashed, waiting, raised };

/// Processes that ended in the same way.
struct EndingGroup {
  /// "rank", "launcher", or "process" where the lines do not say whose they are.
  std::string who;
  Ending ending = Ending::cut_off;
  std::vector<base::Rank> ranks;
  std::vector<std::string> hosts;
  /// Of the first of them.
  incident::Moment time;
  extract::Citation line;
};

/// Files that were taken for one type for one reason.
struct TakenFor {
  extract::TextType type = extract::TextType::unknown;
  std::string reason;
  std::uint64_t files = 0;
  /// Sorted. A verdict that was read back may have only the first few.
  std::vector<std::string> names;
};

struct Coverage {
  std::string type;
  std::uint64_t files = 0;
  std::vector<std::string> hosts;
  std::vector<base::Rank> ranks;
  std::vector<TakenFor> taken_for;
};

struct Gap {
  std::string what;
  std::string why;
  std::string command;  // safe to paste into a shell; may be empty
  std::vector<std::string> hosts;
  std::vector<base::Rank> ranks;
  /// What to do about it, in sentences, where a collector said so.
  std::string remedy;
  std::string command_with_input;  // as an Action's
};

struct Action {
  /// drain, reset, power_cycle, reboot, rma, reseat, fix, resubmit, investigate, wait or verify.
  std::string kind;
  std::string summary;
  std::string command;  // safe to paste into a shell; may be empty
  /// A better command that names the input, with marks where its paths go. Analysis does not know them, so
  /// this is never printed: `name_input` makes it the `command`.
  std::string command_with_input;
};

/// Attempts other than the verdict's that ended the same way.
struct AttemptGroup {
  std::vector<int> attempts;
  TerminalState state = TerminalState::unknown;
  std::string domain;
  std::string sub_domain;
  std::string summary;
  std::string host;                       // the one blamed, if any
  std::vector<std::string> common_hosts;  // those that all of these attempts ran on
  /// Those that put a node into the verdict's `exclude_hosts`.
  std::vector<Finding> causes;
};

/// A rule that fired, for --explain.
struct Firing {
  std::string stage;
  std::string rule;
  std::string why;
  std::string change;
  std::uint64_t count = 0;
  extract::Citation first;
};

struct Workload {
  std::string id;
  std::string cluster;
  std::string scheduler;
  std::vector<std::string> hosts;
  std::optional<int> ranks;
  std::optional<base::Time> start;
  std::optional<base::Time> end;
  int attempt = 0;  // 0 if there is only node evidence
  int attempts = 0;
  /// The hosts whose name in the scheduler has a domain, with it.
  std::vector<std::string> node_names;
  /// The hosts that may be containers, whose names no command for a node can take. Sorted.
  std::vector<std::string> pod_hosts;
  /// Of the blamed GPU, or else of the job's. Empty if nothing shows it.
  std::string gpu_vendor;
  /// What commands about the job are made of, such as its script and its window. See job_words.hpp.
  extract::Fields words;
};

struct Verdict {
  Workload workload;
  TerminalState terminal_state = TerminalState::unknown;
  TerminalState final_state = TerminalState::unknown;
  std::string domain;
  std::string sub_domain;  // empty under "ambiguous" and "none"
  std::optional<bool> hardware_implicated;
  Confidence confidence = Confidence::low;
  Retry retry = Retry::unknown;
  std::vector<std::string> exclude_hosts;
  std::string summary;

  /// All of its members are empty where nothing is blamed.
  Finding root_cause;
  std::vector<Finding> other_causes;
  std::vector<Finding> candidates;
  std::vector<Finding> symptoms;
  std::vector<Finding> interesting;
  std::vector<Link> chain;
  /// How the attempt's run ended as a whole, which is empty for node evidence alone, and how each process
  /// did.
  std::optional<Ending> ending;
  std::vector<EndingGroup> endings;
  /// Entries beyond those listed.
  struct {
    std::uint64_t other_causes = 0;
    std::uint64_t symptoms = 0;
    std::uint64_t interesting = 0;
    std::uint64_t gaps = 0;
  } omitted;

  std::vector<AttemptGroup> other_attempts;
  bool latest_failure_differs = false;
  std::vector<Coverage> coverage;
  std::vector<Gap> gaps;
  std::vector<Action> actions;
  std::vector<Firing> explanation;

  /// The input was corrupt, truncated or cut short, so the verdict rests on a part of it.
  bool partial = false;
  /// Under `partial`, the hosts whose own evidence is whole all the same.
  std::vector<std::string> whole_hosts;
  /// Every input was a sanitized bundle, so names are aliases.
  bool sanitized = false;
  /// The input's paths, and the flags that say how to read it, as words for a shell. See `name_input`.
  std::string input;
  std::string bundle_id;  // where the input was one bundle
  std::string ruleset_version;
  std::string ruleset_sha256;
};

std::string_view name_of(TerminalState state);
std::string_view name_of(Confidence confidence);
std::string_view name_of(Proof proof);
std::string_view name_of(Retry retry);
std::string_view name_of(Ending ending);

}  // namespace gpuforensics::attribute
