#include "extract/system/live_samples.hpp"

#include <algorithm>
#include <map>

#include "base/regex.hpp"

namespace gpuforensics::extract::node {
namespace {

void add_process_event(const Listing& listing, std::string_view type, const ListingLine& line,
                       std::string kind, Fields fields, std::string_view pid, std::string_view rank) {
  Event& event = listing.add_event(type, line, std::move(kind), std::move(fields));
  event.is_snapshot = true;
  event.place.pid = base::parse_int(pid);
  event.place.rank = base::numbered<base::Rank>(base::parse_int(rank));
}

struct ThreadSample {
  const ListingLine* line = nullptr;
  std::string_view rank;
  char state = 'S';
  std::string_view kernel_function;
  std::int64_t wakeups = 0;
};

/// What a rank's main thread did in all of its samples: "stopped", "blocked", "asleep" or "other".
std::string_view lasting_state(const std::vector<ThreadSample>& samples, double seconds) {
  // PyTorch polls a collective a hundred times a second, and sleeps in between.
  constexpr double most_wakeups_a_second = 20;
  const auto always = [&](const auto& holds) { return std::all_of(samples.begin(), samples.end(), holds); };
  const auto wakeups = static_cast<double>(samples.back().wakeups - samples.front().wakeups);
  if (always([](const ThreadSample& one) { return base::to_lower(one.state) == 't'; })) return "stopped";
  if (wakeups == 0 && always([](const ThreadSample& one) { return one.state == 'D'; })) return "blocked";
  const bool sleeps =
      always([](const ThreadSample& one) { return base::contains(one.kernel_function, "nanosleep"); });
  return sleeps && wakeups <= most_wakeups_a_second * seconds ? "asleep" : "other";
}

struct StackSample {
  std::string_view rank;
  std::vector<const ListingLine*> frames;  // of the main thread, innermost first
};

/// By process id. A sample in which py-spy failed is left out, as happens to --nonblocking now and then.
std::map<std::string_view, std::vector<StackSample>> stack_samples(const Listing& listing) {
  static const base::Regex process(R"(^process: (\d+) *(\d*))");
  static const base::Regex thread(R"(^Thread (\w+))");
  // py-spy leaves out a line number of 0.
  static const base::Regex frame(R"(^\S+ \(.+\)$)");
  std::map<std::string_view, std::vector<StackSample>> samples;
  StackSample* sample = nullptr;
  std::string_view pid;
  bool in_main_thread = false;
  for (const ListingLine& line : listing.lines) {
    if (const auto found = process.find(line.text)) {
      pid = (*found)[1];
      sample = &samples[pid].emplace_back(StackSample{(*found)[2], {}});
      in_main_thread = false;
    } else if (const auto id = thread.find(line.text)) {
      // py-spy has threads' names only if it could read Python's `threading` module.
      in_main_thread = line.text.ends_with("\"MainThread\"") || (*id)[1] == pid;
    } else if (sample != nullptr && in_main_thread && frame.find(line.text)) {
      sample->frames.push_back(&line);
    }
  }
  for (auto& entry : samples)
    std::erase_if(entry.second, [](const StackSample& one) { return one.frames.empty(); });
  return samples;
}

}  // namespace

void read_probed_ranks(const Listing& listing) {
  static const base::Regex process(R"(^process: (\d+) rank (\S+) state (\w) in (\S+) after (\d+) wakeups$)");
  std::map<std::string_view, std::vector<ThreadSample>> samples;
  std::vector<std::int64_t> times;
  std::vector<std::int64_t> outputs;
  const ListingLine* last_time = nullptr;
  for (const ListingLine& line : listing.lines) {
    const auto pair = key_value(line.text);
    const auto number = pair ? base::parse_int(pair->value) : std::nullopt;
    if (const auto found = process.find(line.text)) {
      samples[(*found)[1]].push_back(
          {&line, (*found)[2], (*found)[3].front(), (*found)[4], base::parse_int((*found)[5]).value_or(0)});
    } else if (pair && number && pair->key == "time") {
      times.push_back(*number);
      last_time = &line;
    } else if (pair && number && pair->key == "last_output") {
      outputs.push_back(*number);
    }
  }
  listing.facts("ranks");
  if (last_time == nullptr || times.size() < 2) return;
  const std::int64_t watched = times.back() - times.front();
  for (const auto& [pid, series] : samples) {
    if (series.size() < 2) continue;
    const ThreadSample& last = series.back();
    add_process_event(listing, "ranks", *last.line, "probe.rank_state",
                      {{"condition", lasting_state(series, static_cast<double>(watched))},
                       {"function", last.kernel_function == "-" ? "" : last.kernel_function}},
                      pid, last.rank);
  }
  Fields fields{{"watched_s", std::to_string(watched)}};
  if (!outputs.empty()) {
    const bool printed = outputs.back() != outputs.front();
    fields.set("silent_s", std::to_string(printed ? 0 : std::max(watched, times.back() - outputs.back())));
  }
  Event& event = listing.add_event("ranks", *last_time, "probe.watched", std::move(fields));
  event.is_snapshot = true;
  event.stamp = base::Stamp::at(base::Time(std::chrono::seconds(times.back())));
}

void read_probed_stacks(const Listing& listing) {
  for (const auto& [pid, samples] : stack_samples(listing)) {
    if (samples.size() < 2) continue;
    const std::vector<const ListingLine*>& last = samples.back().frames;
    const bool is_still = std::all_of(samples.begin(), samples.end(), [&](const StackSample& sample) {
      return std::equal(last.begin(), last.end(), sample.frames.begin(), sample.frames.end(),
                        [](const ListingLine* a, const ListingLine* b) { return a->text == b->text; });
    });
    add_process_event(listing, "stacks", *last.front(), is_still ? "probe.stack_still" : "probe.stack_moved",
                      {{"frame", std::string(last.front()->text)}}, pid, samples.front().rank);
  }
}

/// The least and the greatest utilisation of each GPU that was sampled at least twice.
void read_probed_utilisation(const Listing& listing) {
  static const base::Regex row(R"(^(\d+), (\S+), (\d+)(?:,|$))");
  struct Samples {
    const ListingLine* last = nullptr;
    std::optional<base::PciAddress> pci;
    std::vector<int> percents;
  };
  std::map<int, Samples> gpus;
  for (const ListingLine& line : listing.lines) {
    const auto found = row.find(line.text);
    if (!found) continue;
    Samples& samples = gpus[small_number((*found)[1]).value_or(0)];
    samples.last = &line;
    samples.pci = base::PciAddress::parse((*found)[2]);
    samples.percents.push_back(small_number((*found)[3]).value_or(0));
  }
  if (!gpus.empty()) listing.facts("utilisation");
  for (const auto& [index, samples] : gpus) {
    if (samples.percents.size() < 2) continue;
    const auto [least, most] = std::minmax_element(samples.percents.begin(), samples.percents.end());
    Event& event = listing.add_event("utilisation", *samples.last, "probe.gpu_load",
                                     {{"least", std::to_string(*least)}, {"most", std::to_string(*most)}});
    event.is_snapshot = true;
    event.place.gpu = index;
    event.place.pci = samples.pci;
  }
}

Motion motion_in(const std::vector<std::string>& outputs) {
  const base::Limits limits;
  Findings findings;
  for (const std::string& text : outputs) {
    const Listing listing = whole_listing_with_lines({"", text, 1, limits}, findings);
    read_probed_ranks(listing);
    read_probed_stacks(listing);
  }
  Motion motion = Motion::unknown;
  for (const Event& event : findings.events) {
    const bool printed =
        event.fields.number("silent_s") < event.fields.number("watched_s") && event.fields.has("silent_s");
    if (event.kind == "probe.stack_moved" || printed) return Motion::moved;
    const bool is_stuck = event.kind == "probe.rank_state" && event.fields.get("condition") != "other";
    if (event.kind == "probe.stack_still" || is_stuck) motion = Motion::still;
  }
  return motion;
}

}  // namespace gpuforensics::extract::node
