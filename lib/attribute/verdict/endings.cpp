#include "attribute/verdict/endings.hpp"

#include <algorithm>
#include <map>

#include "attribute/verdict/enum_names.hpp"
#include "base/collections.hpp"
#include "base/hash_map.hpp"

namespace gpuforensics::attribute {
namespace {

using extract::Mechanism;

bool is_of_the_job(const JudgedEvent& item) {
  return item.state != JudgedEvent::State::dismissed && !item.kind->on_node &&
         item.stored("outlived") != "true";
}

/// The scheduler's word wins where it says more than "it ended": exit codes are often lost on the way.
TerminalState terminal_state_of(const incident::Attempt& attempt, const std::vector<JudgedEvent>& items) {
  if (attempt.state >= TerminalState::cancelled) return attempt.state;
  std::optional<TerminalState> told;
  bool failed = attempt.state == TerminalState::failed;
  bool completed = attempt.state == TerminalState::completed;
  bool hung = false;
  bool working = attempt.state == TerminalState::running || attempt.ending.is_going;
  for (const JudgedEvent& item : items) {
    if (!is_of_the_job(item)) continue;
    const TerminalState state =
        enum_named(item.stored("state"), TerminalState::node_fail).value_or(TerminalState::unknown);
    // A scheduler also says "cancelled" when it cleans up after a failure.
    if (state > TerminalState::cancelled ||
        (state == TerminalState::cancelled && item.role == extract::Role::fault)) {
      told = std::max(told.value_or(state), state);
    }
    const bool shows_waiting = state == TerminalState::hung;
    completed |= state == TerminalState::completed && attempt.state != TerminalState::running;
    working |= state == TerminalState::running;
    hung |= shows_waiting && item.role >= extract::Role::symptom;
    failed |= !shows_waiting && item.role >= extract::Role::symptom && item.stored("fatal") != "false";
  }
  if (told) return *told;
  if (failed) return TerminalState::failed;
  if (completed) return TerminalState::completed;
  return hung ? TerminalState::hung : working ? TerminalState::running : TerminalState::unknown;
}

/// What an event shows of how its process ended.
std::optional<Ending> ending_shown_by(const JudgedEvent& item) {
  if (!is_of_the_job(item)) return std::nullopt;
  if (item.stored("state") == "completed") return Ending::completed;
  if (item.role < extract::Role::symptom || item.stored("fatal") == "false") return std::nullopt;
  if (const std::string_view by_signal = item.stored("ending"); !by_signal.empty())
    return enum_named(by_signal, Ending::raised).value_or(Ending::crashed);
  switch (item.mechanism) {
    case Mechanism::scheduler_act:
    case Mechanism::cancel:
    case Mechanism::signal:
    case Mechanism::teardown:
      return Ending::stopped;
    case Mechanism::exit:
    case Mechanism::shutdown:
      return Ending::exited;
    case Mechanism::memory_kill:
    case Mechanism::kill:
      return Ending::killed;
    case Mechanism::crash:
    case Mechanism::abort:
      return Ending::crashed;
    case Mechanism::wait:
      return Ending::waiting;
    case Mechanism::device_error:
    case Mechanism::job_error:
    case Mechanism::exception:
    case Mechanism::last_words:
    case Mechanism::passed_on:
    case Mechanism::transfer_error:
    case Mechanism::lost_peer:
      return Ending::raised;
    default:
      return std::nullopt;
  }
}

/// The ending to assume for a process whose own lines show none: the job's, as far as that is known.
Ending shared_ending(TerminalState state) {
  if (state == TerminalState::completed) return Ending::completed;
  if (state == TerminalState::running) return Ending::still_going;
  return state >= TerminalState::cancelled && state != TerminalState::node_fail ? Ending::stopped
                                                                                : Ending::cut_off;
}

/// The sign that tells most of one process's ending, and the earliest of those.
struct EndingSign {
  std::optional<Ending> ending;
  const JudgedEvent* item = nullptr;

  void note(Ending other, const JudgedEvent& shown_by) {
    if (other < ending || (other == ending && !precedes(shown_by, *item))) return;
    ending = other;
    item = &shown_by;
  }
};

class EndingGroups {
 public:
  EndingGroup& of(const std::string& who, Ending ending, const extract::Citation& line,
                  const incident::Moment& time) {
    EndingGroup& group =
        groups_
            .try_emplace({who, ending}, EndingGroup{.who = who, .ending = ending, .time = time, .line = line})
            .first->second;
    if (group.line.file.empty() || incident::before(time, group.time)) {
      group.line = line;
      group.time = time;
    }
    return group;
  }

  /// The worst endings come first, and ranks before launchers.
  std::vector<EndingGroup> take() {
    std::vector<EndingGroup> groups;
    for (auto entry = groups_.rbegin(); entry != groups_.rend(); ++entry) {
      EndingGroup& group = groups.emplace_back(std::move(entry->second));
      std::erase(group.hosts, "");
      base::sort_unique(group.hosts);
    }
    return groups;
  }

 private:
  std::map<std::pair<std::string, Ending>, EndingGroup> groups_;
};

}  // namespace

void describe_endings(const incident::Attempt& attempt, const std::vector<JudgedEvent>& items,
                      Verdict& verdict) {
  verdict.terminal_state = verdict.final_state = terminal_state_of(attempt, items);
  base::HashMap<base::Rank, EndingSign> ranks;
  std::map<std::string, EndingSign> launchers;
  EndingSign unnamed;
  EndingSign run;
  for (const JudgedEvent& item : items) {
    const std::optional<Ending> ending = ending_shown_by(item);
    if (!ending) continue;
    run.note(*ending, item);
    if (item.place.rank) ranks[*item.place.rank].note(*ending, item);
    for (const base::Rank rank : item.event->ranks) ranks[rank].note(*ending, item);
    if (item.kind->defaults.has("launcher")) {
      // A launcher that reports how a worker ended then exits itself.
      const bool is_its_own = item.mechanism == Mechanism::signal || item.mechanism == Mechanism::cancel ||
                              *ending == Ending::completed;
      if (is_its_own || item.mechanism != Mechanism::teardown)
        launchers[item.place.host].note(is_its_own ? *ending : Ending::exited, item);
    } else if (!item.place.rank && item.event->ranks.empty() && !item.kind->defaults.has("scheduler")) {
      unnamed.note(*ending, item);
    }
  }

  const Ending shared = shared_ending(verdict.terminal_state);
  verdict.ending = shared != Ending::cut_off || run.ending <= Ending::completed ? shared : run.ending;
  if (verdict.terminal_state == TerminalState::hung) verdict.ending = Ending::waiting;
  EndingGroups groups;
  for (const auto& [rank, info] : attempt.ranks) {
    const EndingSign* sign = base::lookup(ranks, rank);
    if (sign == nullptr && !info.has_log) continue;
    EndingGroup& group = sign != nullptr ? groups.of("rank", *sign->ending, sign->item->event->citation,
                                                     sign->item->event->time)
                                         : groups.of("rank", shared, info.last_line, info.last_seen);
    group.ranks.push_back(rank);
    group.hosts.push_back(info.place.host);
  }
  const auto add = [&](const std::string& who, const EndingSign& sign) {
    const incident::PlacedEvent& event = *sign.item->event;
    groups.of(who, *sign.ending, event.citation, event.time).hosts.push_back(sign.item->place.host);
  };
  if (unnamed.ending && ranks.empty()) add("process", unnamed);
  for (const auto& [host, sign] : launchers) add("launcher", sign);
  verdict.endings = groups.take();
}

void quote_last_lines(const incident::Attempt& attempt, Finding& stall) {
  const incident::RankInfo* rank =
      stall.place.rank ? base::lookup(attempt.ranks, *stall.place.rank) : nullptr;
  std::vector<extract::Citation> lines =
      rank != nullptr && !rank->odd_lines.empty() ? rank->odd_lines : attempt.ending.odd_lines;
  if (rank != nullptr && !rank->last_line.file.empty()) {
    lines.push_back(rank->last_line);
    stall.details.set("last_line", std::to_string(rank->last_line.line));
  }
  for (auto line = lines.rbegin(); line != lines.rend() && !stall.evidence.empty(); ++line) {
    const auto is_same = [&](const extract::Citation& other) {
      return other.line == line->line && other.file == line->file;
    };
    if (is_same(stall.evidence.front())) continue;
    std::erase_if(stall.evidence, is_same);
    stall.evidence.insert(stall.evidence.begin() + 1, *line);
  }
}

}  // namespace gpuforensics::attribute
