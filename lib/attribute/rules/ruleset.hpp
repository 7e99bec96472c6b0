#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "attribute/rules/condition.hpp"
#include "attribute/verdict/verdict.hpp"
#include "extract/dispatch/extractor.hpp"
#include "extract/vocabulary.hpp"

// The rule files, parsed. gpuforensics-rules(5) describes each key.
namespace gpuforensics::attribute {

enum class Stage { early, filter, refine };

/// Another event, and how it must stand to the one that a rule is looking at.
struct Relation {
  /// Of the other event. Events whose times overlap are both `not_after` and `not_before`.
  enum class Order { any, before, not_after, after, not_before, ended_before };

  Condition where;
  std::vector<std::string> same;        // known in both, and equal
  std::vector<std::string> compatible;  // not known to differ
  std::vector<std::string> different;   // known in both, and not equal
  Order order = Order::any;
  /// Not known to be further apart than this.
  std::optional<base::Duration> within;
  bool stronger = false;
  /// It is a row of the propagation table, so the other event is to become this one's cause.
  bool explains = false;
  /// The lowest level of another event that has one.
  extract::Level at_least = extract::Level::none;
};

struct Effect {
  enum class Outcome { unchanged, dismiss, demote, merge, promote, sideline };
  struct Bits {
    std::string field;
    std::string from;
    int shift = 0;
    std::uint64_t mask = 0;
  };

  // Applied in this order.
  std::vector<Bits> bits;
  std::string lookup;
  std::vector<std::pair<std::string, std::string>> set;
  Outcome outcome = Outcome::unchanged;
  /// The other event learns its host and rank from this one. Merging always does that.
  bool locates = false;
};

struct Rule {
  std::string id;
  std::string why;
  Stage stage = Stage::refine;
  Condition when;
  std::optional<Relation> given;
  std::vector<Relation> unless;
  Effect effect;
  base::Yaml source;
};

struct Table {
  std::vector<std::string> key_fields;
  std::vector<std::string> columns;
  /// By the key fields' values, joined with spaces.
  std::map<std::string, std::vector<std::string>, std::less<>> rows;
};

/// Something to do, with {field} placeholders.
struct ActionTemplate {
  std::string kind;
  std::string summary;
  std::string command;
  /// By scheduler, where the command differs.
  std::map<std::string, std::string, std::less<>> scheduler_commands;
  /// The step is left out unless this field is known.
  std::string needs;
};

/// A sub-domain.
struct Cause {
  std::string domain;
  /// Of a fault that declares none. Where this too is `none`, the domain decides.
  extract::Mechanism mechanism = extract::Mechanism::none;
  std::string title;  // "an NVLink's signal quality"
  std::optional<bool> hardware;
  Retry retry = Retry::unknown;
  /// The host is at fault, and should be kept out of the next run.
  bool excludes_host = false;
  std::string device;  // "gpu", "nic" or "": what its place can name
  std::string remedy;
  ActionTemplate check;  // what would confirm it
  ActionTemplate proof;  // what shows that it was repaired
};

struct Ruleset {
  std::string version;
  std::string sha256;
  extract::Catalogue catalogue;
  std::vector<Rule> rules;  // in the order in which they run
  std::map<std::string, Table, std::less<>> tables;
  std::map<std::string, Cause, std::less<>> causes;
  std::map<std::string, std::vector<ActionTemplate>, std::less<>> remedies;
  /// Named pieces of commands and sentences. Of each, the first wording whose fields are known is used.
  std::map<std::string, std::vector<std::string>, std::less<>> snippets;
  std::unique_ptr<extract::Extractor> extractor;
};

std::string_view name_of(Stage stage);

}  // namespace gpuforensics::attribute
