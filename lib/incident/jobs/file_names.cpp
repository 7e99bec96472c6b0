#include "incident/jobs/file_names.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <initializer_list>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "incident/path_hints.hpp"

namespace gpuforensics::incident {
namespace {

using NameWords = std::initializer_list<std::string_view>;

/// How many digits make a number an id: in a name that says it is a job's output, and in one that only
/// follows a habit of naming.
constexpr std::size_t digits_of_a_named_id = 3;
constexpr std::size_t digits_beyond_a_setting = 4;

// A number after one of these words is a slot: it counts the processes or nodes of one job, as in "rank3".
const NameWords slot_words = {"rank", "node", "worker",  "workerlog", "host",   "task", "pod",   "proc",
                              "pid",  "nid",  "replica", "local",     "master", "dump", "trace", "process"};
/// A number after one of these counts runs.
const NameWords run_words = {"run",  "exp",     "experiment", "trial", "seed",
                             "fold", "version", "sweep",      "lr",    "bs"};
/// A number after one of these counts something that is no job, such as steps or machines.
const NameWords counter_words = {"step",    "steps", "iter", "epoch", "checkpoint", "ckpt", "port",
                                 "gpu",     "dgx",   "hgx",  "cn",    "compute",    "ip",   "server",
                                 "machine", "nccl",  "core", "spy",   "ranks",      "nodes"};
/// Words that people put before a job's id.
const NameWords id_words = {"job", "jobs",     "run",      "train", "training", "sbatch", "sft",
                            "exp", "finetune", "pretrain", "eval",  "out",      "output", "log"};
/// Words by which one writer's files differ.
const NameWords stream_words = {"out",   "err",    "stdout",   "stderr", "output",
                                "error", "errors", "previous", "current"};
/// Words that name one process of a job.
const NameWords role_words = {"master", "worker", "head", "chief", "leader", "launcher", "driver"};
/// Words that name a further account of a job, which usually has another log too.
const NameWords piece_words = {"nccl",  "debug", "torchrun", "agent", "crash",   "traceback",
                               "stack", "spy",   "wandb",    "nohup", "console", "internal"};

/// Few hosts, sizes or settings have a number this long.
constexpr std::size_t digits_of_a_large_id = 5;

// In a stem (see FileName), these characters stand for the parts of the name that were taken out.
constexpr char slot_mark = '@';
constexpr char time_mark = '%';
constexpr char number_mark = '#';

/// Takes off ".out", ".log.2.gz" and the like, and returns "out", "err", "log" or nothing.
std::string take_file_ending(std::string& path) {
  static const RE2 ending(R"(\.(out|err|stdout|stderr|output|error|ou|er|o|e|log|txt|json)(?:\.\d\d?)?$)");
  for (const std::string_view codec : {".gz", ".xz", ".bz2", ".zst"}) {
    if (path.ends_with(codec)) path.resize(path.size() - codec.size());
  }
  std::string kind;
  for (std::string found; RE2::PartialMatch(path, ending, &found); path.resize(path.rfind('.' + found))) {
    if (!kind.empty() || found == "txt" || found == "json") continue;
    kind = found == "log" ? "log" : found.starts_with('e') || found == "stderr" ? "err" : "out";
  }
  return kind;
}

/// Rewrites the names that PBS and Grid Engine give, "fit.o8811.3" and "8811.server", as "fit.jobid8811_3".
bool respell_pbs_name(std::string& path, std::string_view original) {
  static const RE2 task(R"(\.[oe](\d{2,})[.-](\d+)$)");
  static const RE2 job(R"(\.[oe](\d{2,})$)");
  static const RE2 spooled(R"((^|/)(\d+)\.[^/]+$)");
  return RE2::Replace(&path, task, ".jobid\\1_\\2") || RE2::Replace(&path, job, ".jobid\\1") ||
         (base::ends_with_any(original, {".OU", ".ER"}) && RE2::Replace(&path, spooled, "\\1jobid\\2"));
}

/// Takes off what changes when a job starts again: "attempt_1", and the five letters of a pod's name.
bool take_attempt(std::string& path) {
  static const RE2 worker(R"((attempt[-_]?\d+)/(\d+)/)");
  static const RE2 attempt(R"((^|[^a-z])(attempt|restart|retry|requeue)[-_]?\d{1,3}(\D|$))");
  static const RE2 pod(R"(-([b-df-hj-np-tv-xz24-9]{5})$)");
  static const RE2 setting(R"([a-z]*\d+[a-z]?)");
  RE2::Replace(&path, worker, "\\1/local\\2/");
  if (std::string suffix; RE2::PartialMatch(path, pod, &suffix) && !RE2::FullMatch(suffix, setting)) {
    path.resize(path.size() - suffix.size());
    return true;
  }
  return RE2::GlobalReplace(&path, attempt, "\\1\\2\\3") > 0;
}

/// Calls `visit(begin, end)` for each longest run of characters that `belongs` accepts.
template <typename Belongs, typename Visit>
void for_each_run_of(std::string_view text, Belongs belongs, Visit visit) {
  for (std::size_t begin = 0; begin < text.size(); ++begin) {
    if (!belongs(text[begin])) continue;
    std::size_t end = begin;
    while (end < text.size() && belongs(text[end])) ++end;
    visit(begin, end);
    begin = end;
  }
}

/// Drops words such as "out" and "err" from a name, and notes any word that marks it as one piece of a job's
/// output.
std::string without_streams(std::string_view path, FileName& name) {
  const std::size_t file_start = path.rfind('/') + 1;
  std::string kept;
  std::size_t copied = 0;
  for_each_run_of(path, base::is_lower, [&](std::size_t begin, std::size_t end) {
    const std::string_view word = path.substr(begin, end - begin);
    const bool is_in_file = begin >= file_start;
    name.is_piece |= word == "wandb" || (is_in_file && base::has(piece_words, word));
    if (!base::has(stream_words, word) && !(is_in_file && word == "log")) return;
    kept += path.substr(copied, begin - copied);
    if (!is_in_file) kept += "out";
    // "fit_err" is "fit", and "err_8811" is "8811".
    const bool starts_name = kept.empty() || kept.ends_with('/');
    if (is_in_file && !starts_name && !base::is_alnum(kept.back())) kept.pop_back();
    copied = end + (is_in_file && starts_name && end < path.size() && !base::is_alnum(path[end]) ? 1 : 0);
  });
  return kept.append(path.substr(copied));
}

void label_day(const std::string& text, FileName& name) {
  static const RE2 date(R"((?:^|\D)(20[1-3]\d[-_.]?[01]\d[-_.]?[0-3]\d)(?:\D|$))");
  std::string day;
  if (!RE2::PartialMatch(text, date, &day)) return;
  std::erase_if(day, [](char c) { return !base::is_digit(c); });
  name.labels.push_back({"day", day, RunLabel::Kind::day});
}

/// Replaces the time of a launch, in any of the usual spellings, and makes a label of it.
void take_launch_time(std::string& text, FileName& name) {
  static const RE2 year_first(
      R"((?:^|\D)((20\d\d)[-_.]?([01]\d)[-_.]?([0-3]\d)[-_t/ .]{0,2}([0-2]\d)[-_:.h]?([0-5]\d)(?:[-_:.m]?([0-5]\d))?)(?:\D|$))");
  static const RE2 day_first(
      R"((?:^|\D)(([0-3]\d)[-_.]([01]\d)[-_.](20\d\d)[-_t ]([0-2]\d)[-_:.]([0-5]\d)(?:[-_:.]([0-5]\d))?)(?:\D|$))");
  static const RE2 epoch(R"((?:^|\D)(1[5-9]\d{8})(?:\D|$))");
  std::string whole, year, month, day, hour, minute, second;
  std::optional<base::Time> time;
  if (RE2::PartialMatch(text, year_first, &whole, &year, &month, &day, &hour, &minute, &second) ||
      RE2::PartialMatch(text, day_first, &whole, &day, &month, &year, &hour, &minute, &second)) {
    time = base::parse_time(fmt::format("{}-{}-{}T{}:{}:{:0>2}Z", year, month, day, hour, minute, second));
  } else if (RE2::PartialMatch(text, epoch, &whole)) {
    time = base::parse_time(whole);
  }
  if (!time) return label_day(text, name);
  const std::size_t at = text.find(whole);
  const std::string_view before = base::base_name(std::string_view(text).substr(0, at));
  name.labels.push_back(
      {without_digits(std::string(before) + whole), whole, RunLabel::Kind::firm, time->time_since_epoch()});
  text.replace(at, whole.size(), 1, time_mark);
}

/// The letters before `at`, with at most one separator between.
std::string_view word_before(std::string_view text, std::size_t at) {
  if (at > 0 && base::contains("-_.=", text.substr(at - 1, 1))) --at;
  std::size_t begin = at;
  while (begin > 0 && base::is_lower(text[begin - 1])) --begin;
  return text.substr(begin, at - begin);
}

/// Replaces whatever names a rank or a node.
bool take_slots(std::string& text, std::string_view host) {
  static const auto any_of = [](NameWords words) { return base::join({words.begin(), words.end()}, "|"); };
  static const RE2 slot("(^|[^a-z])(?:(?:" + any_of(slot_words) +
                        R"()[-_.=]?\d+|(?:node|host|worker)-[a-z]\b))");
  static const RE2 role("(^|[^a-z])(?:" + any_of(role_words) + R"()(?:[-_.]?\d+)?($|[^a-z]))");
  // A private address, or the id of a worker or a container with the pid that may follow it.
  static const RE2 machine(R"((^|[^\da-z])(?:(?:10|172|192|100)(?:[-.]\d{1,3}){3}\b|[\da-f]{32,}[^/]*))");
  static const RE2 uuid(R"([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})");
  const std::string mark(1, slot_mark);
  RE2::GlobalReplace(&text, uuid, "uuid");
  RE2::GlobalReplace(&text, machine, "\\1" + mark);
  if (!host.empty()) text = base::replace_all(text, base::lower(host), mark);
  RE2::GlobalReplace(&text, slot, "\\1" + mark);
  RE2::GlobalReplace(&text, role, "\\1" + mark + "\\2");
  return base::contains(text, mark);
}

/// A run of digits in a stem, and what surrounds it.
struct DigitsInStem {
  std::string_view stem;
  std::size_t begin = 0;
  std::size_t end = 0;

  std::string_view digits() const { return stem.substr(begin, end - begin); }
  std::string_view word() const { return word_before(stem, begin); }
  std::size_t component_end() const { return std::min(stem.find('/', end), stem.size()); }
  bool starts_component() const { return begin == 0 || stem[begin - 1] == '/'; }

  /// "_3" where that ends the component, as an array's task does.
  std::string_view task() const {
    const std::string_view rest = stem.substr(end, component_end() - end);
    const std::string_view task = rest.substr(0, rest.find_first_of("-.", 1));
    const bool is_task =
        task.size() > 1 && task.starts_with('_') && std::all_of(task.begin() + 1, task.end(), base::is_digit);
    // "fit_4_8811" has a count of nodes, and then the id.
    constexpr std::size_t digits_of_an_id = 4;
    return is_task && task.size() <= std::max(digits().size(), digits_of_an_id) ? task : std::string_view();
  }
};

/// Whether the word before the digits is the first of its component.
bool starts_with_word(const DigitsInStem& at) {
  const auto begin = static_cast<std::size_t>(at.word().data() - at.stem.data());
  return begin == 0 || at.stem[begin - 1] == '/';
}

bool is_plainly_id(const DigitsInStem& at) {
  // A release, "slurm-23.11.4", or a day, "slurm-2026-03-04".
  static const RE2 other(R"((?:\d\d\.\d\d\.\d|20\d\d-?[01]\d-?[0-3]\d).*)");
  const std::string_view word = at.word();
  if (word == "jobid" || (word == "id" && word_before(at.stem, word.data() - at.stem.data()) == "job"))
    return true;
  return word == "slurm" && starts_with_word(at) && !RE2::FullMatch(at.stem.substr(at.begin), other);
}

std::optional<NumberInName> possible_id(const DigitsInStem& at, const FileName& name) {
  static const RE2 date(R"(20[1-3]\d(?:[01]\d[0-3]\d)?)");
  const std::string_view word = at.word();
  const std::string_view digits = at.digits();
  const bool is_plain = is_plainly_id(at);
  const bool is_glued = (at.end < at.stem.size() && base::is_lower(at.stem[at.end])) ||
                        (at.begin > 0 && base::is_lower(at.stem[at.begin - 1]) && !base::has(id_words, word));
  const bool is_padded = digits.size() > 1 && digits.starts_with('0');
  if (!is_plain && (is_glued || is_padded || base::has(counter_words, word) || word == "seed")) return {};

  NumberInName number{.value = std::string(digits).append(at.task()),
                      .family = without_digits(at.stem.substr(0, at.begin)) + "\n" +
                                without_digits(at.stem.substr(at.end, at.component_end() - at.end)),
                      .is_in_folder = at.component_end() < at.stem.size(),
                      .may_be_date = RE2::FullMatch(digits, date)};
  const bool is_stream = !number.is_in_folder && (name.log_ending == "out" || name.log_ending == "err");
  const bool follows_habit = at.starts_component() || base::has(id_words, word);
  // "train.41233.log" holds a process id far more often than a job's.
  const bool is_like_pid = !is_stream && at.begin > 0 && at.stem[at.begin - 1] == '.' && word != "job";
  // The more a name looks like a scheduler's, the fewer digits show that its number is an id.
  const std::size_t fewest_digits = is_stream || word == "job" ? digits_of_a_named_id
                                    : follows_habit            ? digits_beyond_a_setting
                                                               : digits_of_a_large_id;
  if (is_plain) {
    number.sign = NumberInName::Sign::plain;
  } else if (digits.size() >= fewest_digits && !is_like_pid) {
    number.sign = NumberInName::Sign::likely;
  }
  number.may_be_host = !follows_habit && digits.size() < digits_of_a_large_id;
  number.is_customary = word == "job" || (!number.is_in_folder && (is_stream || follows_habit));
  return number;
}

/// "3" from "seed_3", and "0.01" or "1e-4" from a learning rate.
std::string value_of_setting(const DigitsInStem& at) {
  static const RE2 rate(R"(^(\d+(?:\.\d+)?(?:e-?\d+)?))");
  std::string value(at.digits());
  if (at.word() == "lr") RE2::PartialMatch(at.stem.substr(at.begin), rate, &value);
  return value;
}

/// Fills in the numbers and labels of `text`, and returns it with a wildcard for its last other number.
std::string read_numbers(const std::string& text, FileName& name) {
  std::optional<DigitsInStem> counter;
  std::size_t used_up = 0;
  for_each_run_of(text, base::is_digit, [&](std::size_t begin, std::size_t end) {
    if (begin < used_up) return;
    const DigitsInStem at{text, begin, end};
    std::optional<NumberInName> number = possible_id(at, name);
    const bool is_id = number && number->sign != NumberInName::Sign::none;
    if (is_id) used_up = end + at.task().size();
    if (number) name.numbers.push_back(std::move(*number));
    if (!is_id && base::has(run_words, at.word())) {
      name.labels.push_back({std::string(at.word()), value_of_setting(at)});
      used_up = begin + name.labels.back().value.size();
    } else if (!is_id) {
      if (at.word() == "job" && at.digits() != "0" && starts_with_word(at))
        name.labels.push_back({"job", std::string(at.digits()), RunLabel::Kind::short_number});
      counter = at;
    }
  });
  if (!counter) return text;
  if (!counter->digits().starts_with('0')) name.counter = base::parse_int(counter->digits());
  return std::string(text).replace(counter->begin, counter->end - counter->begin, 1, number_mark);
}

}  // namespace

FileName read_file_name(std::string_view path, std::string_view host) {
  FileName name;
  std::string text = base::lower(path);
  name.shape = without_digits(base::base_name(text));
  name.log_ending = take_file_ending(text);
  if (respell_pbs_name(text, path)) name.log_ending = "out";
  name.names_attempt = take_attempt(text) || base::contains(text, "previous");
  name.stem = text = without_streams(text, name);

  name.pattern = without_digits(text);
  take_launch_time(text, name);
  name.has_slot = take_slots(text, host);
  name.is_piece |= name.has_slot || base::base_name(text).empty();
  const std::string launch =
      !name.labels.empty() && name.labels.front().time ? name.labels.front().value : "";
  const std::string counted = read_numbers(text, name);
  name.series = (name.has_slot ? text : counted) + "\n" + launch;
  return name;
}

}  // namespace gpuforensics::incident
