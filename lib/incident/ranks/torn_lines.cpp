#include "incident/ranks/torn_lines.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "base/collections.hpp"
#include "base/hash_map.hpp"
#include "incident/ranks/hosts.hpp"

namespace gpuforensics::incident {
namespace {

/// A name is torn only if the real one is at least this many times as frequent.
constexpr std::size_t real_to_torn = 3;

/// How one name is used in NCCL's "host:pid:thread [device]" prefixes of one file.
struct NameUse {
  std::size_t mentions = 0;
  bool has_one_line_a_process = true;
  std::vector<std::int64_t> pids;
};

bool has_nccl_prefix(const extract::Place& place) {
  return !place.host.empty() && place.pid && place.cuda_device;
}

/// Whether `name` is `real` with something in front of it, without its start, or without some of its middle.
bool is_piece_of_name(std::string_view name, std::string_view real) {
  if (name.size() >= real.size()) return name.ends_with(real);
  const auto same_start = std::mismatch(name.begin(), name.end(), real.begin()).first - name.begin();
  return real.ends_with(name.substr(static_cast<std::size_t>(same_start)));
}

class NameUses {
 public:
  explicit NameUses(const Evidence& evidence) {
    for (const extract::WriterSummary& writer : evidence.findings.log.writers) {
      if (!has_nccl_prefix(writer.place)) continue;
      NameUse& use = uses_[writer.place.host];
      ++use.mentions;
      use.has_one_line_a_process &= writer.first_line == writer.last.line;
      use.pids.push_back(writer.place.pid.value());
    }
    if (uses_.size() < 2) return;
    for (const PlacedEvent& event : evidence.events) {
      if (NameUse* use = base::lookup(uses_, event.place.host)) ++use->mentions;
    }
    for (const Entry& entry : uses_) {
      for (const std::int64_t pid : entry.second.pids) {
        const Entry*& usual = usual_of_pid_[pid];
        if (usual == nullptr || entry.second.mentions > usual->second.mentions) usual = &entry;
      }
    }
  }

  /// Torn name -> real name.
  std::map<std::string, std::string> repairs() const {
    std::map<std::string, std::string> found;
    for (const Entry& entry : uses_) {
      if (const Entry* real = uses_.size() < 2 ? nullptr : real_name_of(entry))
        found[entry.first] = real->first;
    }
    return found;
  }

 private:
  using Entry = std::pair<const std::string, NameUse>;

  const Entry* real_name_of(const Entry& entry) const {
    const auto& [name, use] = entry;
    const auto outweighs = [&entry](const Entry& real) {
      return real.second.mentions >= real_to_torn * entry.second.mentions;
    };
    for (std::size_t glued = 1; glued < name.size(); ++glued) {
      const auto real = uses_.find(std::string_view(name).substr(glued));
      if (real == uses_.end()) continue;
      // Any two of the three signs will do.
      const std::array signs{outweighs(*real), use.has_one_line_a_process,
                             base::has(real->second.pids, use.pids.front())};
      if (real->second.mentions > use.mentions && std::ranges::count(signs, true) >= 2) return &*real;
    }
    // Processes in containers have the same pid on every host, so the pid alone proves nothing.
    const Entry& usual = *usual_of_pid_.at(use.pids.front());
    const bool is_unlike = use.has_one_line_a_process && !usual.second.has_one_line_a_process &&
                           leading_letters(name) != leading_letters(usual.first);
    return outweighs(usual) && (is_unlike || is_piece_of_name(name, usual.first)) ? &usual : nullptr;
  }

  std::map<std::string, NameUse, std::less<>> uses_;
  base::HashMap<std::int64_t, const Entry*> usual_of_pid_;
};

}  // namespace

void mend_torn_hosts(Evidence& evidence) {
  const std::map<std::string, std::string> repairs = NameUses(evidence).repairs();
  if (repairs.empty()) return;
  const auto mend = [&repairs](std::string& host) {
    if (const std::string* real = base::lookup(repairs, host)) host = *real;
  };
  for_each_place(evidence, [&](extract::Place& place) { mend(place.host); });
  for (extract::Anchor& anchor : evidence.findings.log.anchors) mend(anchor.host);
}

void forget_torn_ranks(const std::vector<Mention>& mentions, std::optional<int> world_size) {
  std::int64_t size = world_size.value_or(0);
  for (const Mention& mention : mentions) {
    if (mention.event != nullptr)
      size = std::max(size, mention.event->fields.number("comm_size").value_or(0));
  }
  const auto number_of = [](const extract::Place& place) {
    return std::max(place.rank ? base::number(*place.rank) : -1, place.task ? base::number(*place.task) : -1);
  };
  if (size < 2 || std::none_of(mentions.begin(), mentions.end(),
                               [&](const Mention& mention) { return number_of(*mention.place) >= size; })) {
    return;
  }
  base::HashSet<std::int64_t> within;
  base::HashSet<std::int64_t> beyond;
  for (const Mention& mention : mentions) {
    const int number = number_of(*mention.place);
    if (number >= 0) (number < size ? within : beyond).insert(number);
    if (mention.event == nullptr) continue;
    if (mention.event->fields.number("comm_size") == size)
      within.insert(mention.event->fields.number("group_rank").value_or(0));
    // A rank beyond the size is not dropped if it reports a failure and the job states no size: the log may
    // be an excerpt of a larger job.
    if (number >= size && !world_size && role_of(*mention.event) >= extract::Role::symptom) return;
  }
  // The size is to be trusted only if most of its ranks are seen, and far fewer beyond it.
  if (2 * std::ssize(within) <= size || real_to_torn * beyond.size() > within.size()) return;
  for (const Mention& mention : mentions) {
    extract::Place& place = *mention.place;
    if (place.rank && base::number(*place.rank) >= size) place.rank.reset();
    if (place.task && base::number(*place.task) >= size) place.task.reset();
  }
}

}  // namespace gpuforensics::incident
