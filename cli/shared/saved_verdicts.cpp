#include "cli/shared/saved_verdicts.hpp"

#include "cli/shared/analysis.hpp"

namespace gpuforensics::cli {

void visit_verdicts(const std::string& path, const InputFlags& flags, Attempts attempts,
                    const fleet::VerdictVisitor& visit) {
  if (fleet::read_verdicts(path, visit)) return;
  InputFlags one = flags;
  one.paths = {path};
  if (attempts == Attempts::chosen) return visit(analyse(one).verdict);
  analyse_each_job(one, [&](attribute::Analysis& analysis) {
    visit(analysis.verdict);
    if (!flags.typed.attempt.empty()) return;
    for (const attribute::Verdict& other : analysis.other_verdicts) {
      if (other.domain != "none") visit(other);
    }
  });
}

}  // namespace gpuforensics::cli
