#include "collect/schedulers/batch_job.hpp"

#include <fmt/core.h>
#include <pwd.h>

#include "base/text.hpp"

namespace gpuforensics::collect {

JobOwner owner_with_uid(std::optional<std::int64_t> uid) {
  const passwd* user = uid ? ::getpwuid(static_cast<uid_t>(*uid)) : nullptr;
  return user != nullptr ? JobOwner{uid, user->pw_name, user->pw_dir} : JobOwner{.uid = uid};
}

JobOwner owner_named(const std::string& name) {
  const passwd* user = ::getpwnam(name.c_str());
  return user != nullptr ? JobOwner{user->pw_uid, name, user->pw_dir} : JobOwner{.name = name};
}

Variables set_owner(const JobOwner& owner, Workload& workload) {
  workload.owner = owner.uid;
  Variables variables;
  if (!owner.name.empty()) variables["USER"] = literal_glob(owner.name);
  if (!owner.home.empty()) variables["HOME"] = workload.owner_home = literal_glob(owner.home);
  return variables;
}

std::vector<std::string> script_on_disk_command(const std::string& folder, std::optional<std::int64_t> owner,
                                                const std::vector<std::string>& words) {
  constexpr const char* script = R"sh(cd "$1" && owner=$2 && shift 2 && for file; do
[ -f "$file" ] && { [ "$(id -u)" = "$owner" ] || [ "$(stat -L -c %u "$file")" = "$owner" ]; } &&
[ "$(head -c 1 "$file")" = '#' ] && exec head -c 4194304 "$file"; done)sh";
  std::vector<std::string> argv{"sh", "-c", script, "sh", folder, std::to_string(owner.value_or(-1))};
  for (const std::string& word : words) {
    if (!word.starts_with('-') && base::base_name(word) != "sbatch") argv.push_back(word);
  }
  return argv;
}

std::string capture_script_on_disk(const std::vector<std::string>& words, const Workload& workload,
                                   const Context& context) {
  const std::vector<std::string> argv = script_on_disk_command(workload.work_dir, workload.owner, words);
  const base::ProcessResult result = context.run({.argv = argv});
  bundle::Record record = workload_record("batch-script.sh", "batch_script");
  record.reason = "the scheduler does not give out its copy of the script, so this is the file as it is now";
  record = describe_run(record, argv, result);
  if (result.out.empty()) {
    context.evidence.add_gap(as_gap(record, Status::skipped,
                                    "the job was not submitted as a script that can still be read",
                                    "Add the script as INPUT, and its debug files with --path."));
  } else {
    context.evidence.store(record, result.out);
  }
  return result.out;
}

void report_forgotten_attempts(std::size_t known, std::size_t runs, const std::string& remedy,
                               const Context& context) {
  if (runs <= known) return;
  context.evidence.add_gap(
      as_gap(workload_record("earlier-attempts", "workload"), Status::unreadable,
             fmt::format("the job ran {} times, and the nodes of {} of those runs are not known", runs,
                         runs - known),
             remedy));
}

}  // namespace gpuforensics::collect
