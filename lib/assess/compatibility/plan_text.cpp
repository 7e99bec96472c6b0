#include <fmt/core.h>

#include <algorithm>

#include "assess/compatibility/stack_plan.hpp"

namespace gpuforensics::assess {
namespace {

constexpr std::size_t lock_comment_width = 110;

/// Wrapped lines of comment. No text can break out of them, since line breaks are white space.
std::string lock_comment(const std::string& lead, const std::string& text) {
  std::string out;
  std::string line = "#" + lead;
  const std::string plain = base::printable(text);
  for (const std::string_view word : base::words(plain)) {
    if (line.size() + 1 + word.size() > lock_comment_width && line.size() > lead.size() + 1) {
      out += line + "\n";
      line = "#" + std::string(lead.size(), ' ');
    }
    line.append(" ").append(word);
  }
  return out + line + "\n";
}

/// Numbers the documents in the order in which they are first cited.
class Bibliography {
 public:
  /// "[1] line 98; [2] table 1".
  std::string cite(const References& references) {
    std::vector<std::string> places;
    for (const Reference& reference : references) {
      auto known = std::find_if(documents_.begin(), documents_.end(), [&](const SourceDocument& other) {
        return other.id == reference.document.id;
      });
      if (known == documents_.end()) known = documents_.insert(known, reference.document);
      places.push_back(fmt::format("[{}] {}", known - documents_.begin() + 1, reference.at));
    }
    return base::join(places, "; ");
  }

  std::string text() const {
    std::string out;
    for (std::size_t i = 0; i < documents_.size(); ++i) {
      const SourceDocument& document = documents_[i];
      out += lock_comment(fmt::format(" {:>4}", fmt::format("[{}]", i + 1)),
                          fmt::format("{}, read on {}. {}", document.title, document.read, document.url));
    }
    return out;
  }

 private:
  std::vector<SourceDocument> documents_;
};

std::string install_step_text(std::size_t number, const InstallStep& step, Bibliography& sources) {
  const ComponentEntry& entry = *step.entry;
  const std::string indent(4, ' ');
  const std::string why_open = entry.open.empty() ? "it follows " + entry.same_as : entry.open;
  return lock_comment(
             fmt::format(" {:>2}.", number),
             entry.title + ": " + (step.version.empty() ? "left open, because " + why_open : step.version)) +
         lock_comment(indent, entry.why + " " + entry.note) +
         lock_comment(indent, sources.cite(entry.references));
}

}  // namespace

std::string plan_text(const StackPlan& plan) {
  std::string out = "# " + base::printable("gpuforensics stack " + plan.choice.flags()) + "\n";
  for (const auto& [name, basis] : plan.choice.basis)
    out += lock_comment("  ", fmt::format("--{} is from {}", name, basis));
  out += lock_comment("", "The sources were read on " + plan.days_read + ". Nothing has been installed.");
  out += "#\n# Install in this order:\n";
  Bibliography sources;
  for (std::size_t i = 0; i < plan.steps.size(); ++i) out += install_step_text(i + 1, plan.steps[i], sources);
  const std::string hardware = sources.cite(plan.hardware_references);
  return out + "\n" + lock_text(plan.lock) + "\n" + lock_comment("", "The GPU and the system: " + hardware) +
         "#\n# Sources:\n" + sources.text();
}

}  // namespace gpuforensics::assess
