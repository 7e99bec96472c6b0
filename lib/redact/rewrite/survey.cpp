#include "redact/rewrite/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hash_map.hpp"
#include "base/sha256.hpp"
#include "extract/classify/file_names.hpp"
#include "extract/pytorch/pickle_ops.hpp"
#include "incident/join/gatherer.hpp"
#include "redact/policy/spelling.hpp"
#include "scan/byte_counts.hpp"

namespace gpuforensics::redact {
namespace {

bool is_whole_document(std::string_view name, std::string_view head) {
  static const base::Regex extension(R"((?i)\.(?:json|xml|csv|tsv|prom|ya?ml)(?:\.\w{2,3})?$)");
  head = base::trim(head);
  return extension.occurs_in(name) || head.starts_with("<?xml") || head.starts_with("{\n");
}

class Surveyor {
 public:
  Surveyor(const RedactionRequest& request, const Finder& finder, base::ThreadPool& pool)
      : request_(request),
        finder_(finder),
        pool_(pool),
        analyser_(request.ruleset, request.input.limits, pool) {}

  Survey run() {
    const bundle::Consumer analyse = analyser_.consumer();
    survey_.report = bundle::read_input(request_.input_for("Learning, pass 1 of 3"), pool_,
                                        [&](const bundle::Artifact& artifact, bundle::ByteSource& source) {
                                          read(artifact, source, analyse);
                                        });
    survey_.overrides = request_.overrides;
    for (const bundle::BundleInfo& info : survey_.report.bundles) {
      survey_.overrides = bundle::with_defaults(survey_.overrides, info.overrides);
    }
    try {
      survey_.analysis = analyser_.finish(survey_.report, request_.overrides);
    } catch (const attribute::SeveralJobs&) {
      throw;
    } catch (const base::Error& error) {
      survey_.no_verdict = error.cause();
    }
    choose_files();
    require_few_values(survey_.knowledge.hosts_in_long_lists());
    survey_.knowledge.settle_guesses();
    learn_from_metadata();
    if (survey_.analysis) learn_from_incident(survey_.analysis->incident);
    survey_.knowledge.expand_hostlists();
    require_few_values(survey_.knowledge.size());
    std::set<std::string> real_hosts;
    for (const std::string& host : hosts_) real_hosts.insert(base::lower(host));
    survey_.knowledge.find_torn_hosts(real_hosts);
    return std::move(survey_);
  }

 private:
  SurveyedFile& open(const bundle::Artifact& artifact) {
    const std::lock_guard lock(mutex_);
    return survey_.files[artifact.name] = {.artifact = artifact};
  }

  void read(const bundle::Artifact& artifact, bundle::ByteSource& source, const bundle::Consumer& analyse) {
    SurveyedFile& file = open(artifact);
    base::Sha256 hash;
    TeeSource original(source, [&](std::string_view bytes) {
      hash.update(bytes);
      file.size += bytes.size();
    });
    Content content(original);
    file.kind = content.kind();
    file.type = &finder_.policy().type_of(artifact.name);
    file.traits.text = incident::classify_file(artifact.name, content.head());
    const extract::TextType type = file.traits.text.type;
    if (type == extract::TextType::launch_script || type == extract::TextType::configuration)
      file.traits.mentions_job = mentions_job(finder_.policy(), content.head());
    file.is_document = file.kind == Content::Kind::dump || is_whole_document(artifact.name, content.head());
    if (file.kind == Content::Kind::text) {
      read_text(file, content, analyse);
    } else if (file.kind == Content::Kind::dump) {
      read_dump(file, content, analyse);
    } else if (file.kind == Content::Kind::binary) {
      analyse(artifact, content.source());
      file.left_out = "it is not text, so it cannot be scanned";
    } else {
      file.left_out = "it is an alias map";
    }
    static const base::Regex kubernetes_secret(R"((?m)^\W*kind"?: "?Secret\b)");
    if (kubernetes_secret.occurs_in(content.head())) file.left_out = "it holds a Kubernetes Secret";
    if (file.type->handling == FileType::Handling::leave_out) file.left_out = file.type->why;
    file.sha256 = hash.finish();
  }

  /// Which windows find room depends on timing, but a second search would find the same.
  std::optional<KeptMatches> keep_if_room(const std::vector<Match>& matches) {
    constexpr std::size_t most_kept_bytes = 64 * base::mib;  // about five million matches
    KeptMatches kept(matches);
    const std::size_t bytes = kept.bytes();
    if (bytes > 0 && kept_bytes_.fetch_add(bytes) + bytes > most_kept_bytes) return std::nullopt;
    return kept;
  }

  /// A file that is left out is learned from too, since its secrets may stand bare in another.
  void read_text(SurveyedFile& file, Content& content, const bundle::Consumer& analyse) {
    std::uint64_t unreadable = 0;
    std::uint64_t line = 1;
    file.first_line =
        base::decode_saved_text(content.head().substr(0, line_end(content.head().substr(0, 4096), 0)));
    file.traits.export_separator = export_separator(file.first_line);
    WindowRunner runner(pool_, {}, [&](const TextWindow& window) -> std::function<void()> {
      SurveyedFile::Part part{hash_of(window.text)};
      LearnedValues learned;
      std::uint64_t binary = 0;
      bool is_cut_off = false;
      const std::vector<Match> matches = file.find(finder_, window);
      part.matches = keep_if_room(matches);
      for (const Match& match : matches) {
        if (!window.owns(match.begin)) continue;
        learned.learn(match, window.text, {file.artifact.name, window.offset});
        if (match.what == Class::binary) binary += match.end - match.begin;
        is_cut_off = is_cut_off || (match.end == window.text.size() && !window.reaches_end);
      }
      merge(file, std::move(learned));
      const std::uint64_t lines =
          scan::count_line_feeds(window.text.substr(window.begin, window.end - window.begin));
      return [&file, &unreadable, &line, part = std::move(part), lines, binary, is_cut_off]() mutable {
        file.windows.emplace_back(std::move(part)).first_line = std::exchange(line, line + lines);
        unreadable += binary;
        if (is_cut_off) file.left_out = "it holds a value that is too long to be scanned whole";
      };
    });
    TeeSource text(content.source(), [&](std::string_view bytes) { runner.push(bytes); });
    analyse(file.artifact, text);
    text.drain();
    runner.finish();
    if (unreadable > file.size / 2) file.left_out = "most of it is not text, so it cannot be scanned";
  }

  void read_dump(SurveyedFile& file, Content& content, const bundle::Consumer& analyse) {
    const std::optional<std::string> bytes = content.read_all(request_.input.limits.document_bytes);
    if (!bytes) {
      file.left_out = "it is a dump that is larger than --max-document";
      return;
    }
    bundle::PrefixedSource source(*bytes);
    analyse(file.artifact, source);
    file.windows.push_back({hash_of(*bytes)});
    LearnedValues learned;
    try {
      extract::job::rewrite_pickle_strings(*bytes, file.artifact.name, [&](std::string_view text) {
        for (const Match& match : finder_.find(text)) learned.learn(match, text, {file.artifact.name});
        return std::string();
      });
    } catch (const base::Error&) {
      file.left_out = "it is a pickle that is damaged or would run code, so it cannot be scanned";
    }
    merge(file, std::move(learned));
  }

  /// Job output, a node's log and a tool's output go in whatever else they turn out to hold.
  static bool surely_goes_in(const SurveyedFile& file) {
    const extract::TextType type = file.traits.text.type;
    return file.type->handling != FileType::Handling::leave_out && extract::may_show_events(type) &&
           (type != extract::TextType::unknown || extract::is_named_as_log(file.artifact.name));
  }

  /// The analysis has read all of each file, and knows its type better than its start showed.
  void choose_files() {
    if (survey_.analysis) {
      for (const incident::File& read : survey_.analysis->incident.files) {
        SurveyedFile* file = base::lookup(survey_.files, read.name);
        if (file == nullptr) continue;
        file->traits.text = read.text;
        file->traits.formats = read.types;
      }
    }
    for (auto& [name, file] : survey_.files) {
      if (file.left_out.empty()) {
        file.left_out = reason_to_withhold(finder_.policy(), file.artifact, file.traits);
        file.can_be_included = !file.left_out.empty();
      }
      LearnedValues* learned = base::lookup(pending_, name);
      if (learned == nullptr) continue;
      if (!file.left_out.empty()) learned->keep_only_secrets();
      survey_.knowledge.merge(std::move(*learned));
      require_few_values(survey_.knowledge.size());
    }
    pending_.clear();
  }

  void merge(const SurveyedFile& file, LearnedValues learned) {
    // A table of customers would otherwise fill the memory with names that never go out.
    if (file.traits.text.type == extract::TextType::data && !extract::is_named_as_log(file.artifact.name) &&
        !reason_to_withhold(finder_.policy(), file.artifact, file.traits).empty()) {
      learned.keep_only_secrets();
    }
    const std::lock_guard lock(mutex_);
    LearnedValues& knowledge = surely_goes_in(file) ? survey_.knowledge : pending_[file.artifact.name];
    knowledge.merge(std::move(learned));
    require_few_values(knowledge.size());
  }

  void require_few_values(std::uint64_t values) const {
    if (values <= request_.max_values) return;
    throw base::Error(
        "", fmt::format("the input holds more than {} distinct values to replace", request_.max_values),
        "Redact fewer files, or raise --max-values.");
  }

  void learn_text(std::string_view text) {
    for (const Match& match : finder_.find(text)) survey_.knowledge.learn(match, text);
  }

  void learn_hosts(const std::string& list) {
    if (incident::is_named_host(list) && hosts_.insert(list).second) learn_text("hostname=" + list);
  }

  void learn_from_metadata() {
    for (const std::string& word : finder_.policy().also)
      survey_.knowledge.add(Class::word, word, {{}, word});
    for (const auto& [name, file] : survey_.files) {
      if (!file.left_out.empty()) continue;
      learn_text("/" + name);
      learn_hosts(file.artifact.host);
    }
    for (const bundle::Record& record : survey_.report.records) {
      if (!goes_out(survey_, record)) continue;
      for (const std::string* text : {&record.name, &record.command, &record.reason, &record.remedy})
        learn_text(*text);
      learn_hosts(record.host);
    }
    learn_hosts(survey_.overrides.nodes);
    for (const auto& [host, offset] : survey_.overrides.clock_offsets) learn_hosts(host);
  }

  /// The analysis knows hosts from tables, launchers' prefixes and folder names that no pattern here covers.
  void learn_from_incident(const incident::Incident& incident) {
    for (const auto& [host, facts] : incident.nodes) {
      learn_hosts(host);
      for (const extract::Gpu& gpu : facts.gpus) learn_text(gpu.uuid + " serial=" + gpu.serial);
    }
    for (const incident::Attempt& attempt : incident.attempts) {
      for (const std::string& host : attempt.hosts) learn_hosts(host);
    }
    for (const incident::File& file : incident.files) {
      for (const std::string& host : file.hosts) learn_hosts(host);
    }
    for (const auto& [alias, host] : incident.addresses) {
      learn_hosts(alias);
      learn_hosts(host);
    }
    for (const incident::PlacedEvent& event : incident.events) {
      learn_hosts(event.place.host);
      learn_hosts(event.place.peer);
    }
    for (const extract::SchedulerRecord& record : incident.job_facts.records) {
      for (const std::string& host : record.hosts) learn_hosts(host);
    }
    for (const extract::HostAlias& alias : incident.job_facts.aliases) {
      learn_hosts(alias.alias);
      learn_hosts(alias.host);
    }
  }

  const RedactionRequest& request_;
  const Finder& finder_;
  base::ThreadPool& pool_;
  attribute::Analyser analyser_;
  std::atomic<std::size_t> kept_bytes_ = 0;
  std::mutex mutex_;
  Survey survey_;
  /// By file, what it taught before it was known whether it goes in.
  std::map<std::string_view, LearnedValues> pending_;
  std::set<std::string> hosts_;  // those that learn_hosts has seen
};

}  // namespace

Survey survey_input(const RedactionRequest& request, const Finder& finder, base::ThreadPool& pool) {
  return Surveyor(request, finder, pool).run();
}

bool goes_out(const Survey& survey, const bundle::Record& record) {
  const SurveyedFile* file = base::lookup(survey.files, record.name);
  if (file != nullptr) return file->left_out.empty();
  return record.status != bundle::Record::Status::skipped || !record.command.empty();
}

std::size_t hash_of(std::string_view bytes) { return base::Hash{}(bytes); }

}  // namespace gpuforensics::redact
