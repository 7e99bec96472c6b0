#include "collect/processes/find_outputs.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "collect/window.hpp"

namespace gpuforensics::collect {
namespace {

constexpr const char* redirect_remedy = "Next time, start the job with '>job.log 2>&1'.";

/// What a descriptor is open on.
struct OpenFile {
  OutputFile file;
  std::uint64_t mode = 0;
  std::int64_t owner = -1;
};

/// Lines are "machine BOOT_ID", "now TIME", "type FILE_SYSTEM" and
/// "stream DESCRIPTOR MODE DEVICE INODE SIZE MTIME UID PATH".
std::map<std::string, OpenFile> parse_open_files(std::string_view answer) {
  constexpr std::string_view deleted = " (deleted)";
  std::map<std::string, OpenFile> files;
  OutputFile file;
  base::Time now;
  for (const std::string_view line : base::lines(answer)) {
    const auto words = base::words(line);
    if (words.size() < 2) continue;
    if (words[0] == "machine") file.machine = words[1];
    if (words[0] == "now") now = from_epoch(base::parse_int(words[1]).value_or(0));
    if (words[0] == "type") file.file_system = words[1];
    if (words[0] != "stream" || words.size() < 9) continue;
    std::string_view path = line.substr(static_cast<std::size_t>(words[8].data() - line.data()));
    if (path.ends_with(deleted)) path.remove_suffix(deleted.size());
    file.descriptor = words[1];
    file.path = path;
    file.device = words[3];
    file.inode = words[4];
    file.mtime = from_epoch(base::parse_int(words[6]).value_or(0));
    file.silence = std::max(base::Duration(), now - file.mtime);
    files[file.descriptor] = {file, base::parse_hex(words[2]).value_or(0),
                              base::parse_int(words[7]).value_or(-1)};
  }
  return files;
}

/// A descriptor that the job's output passes through.
struct OutputLead {
  const NodeProcess* process = nullptr;
  std::int64_t number = 1;
  /// If this is a pipe or a terminal, a launcher reads it and prints it again.
  bool is_relayed = false;

  std::string name() const { return fmt::format("{}/fd/{}", process->pid, number); }
};

class StreamFollower {
 public:
  StreamFollower(JobPart& part, const ProcessTable& table, const NodeQuery& query)
      : part_(part), table_(table), query_(query) {}

  void run() {
    std::vector<OutputLead> leads;
    // The launchers come first, so that a stream which the ranks inherited counts as theirs.
    for (auto pid = part_.launchers.rbegin(); pid != part_.launchers.rend(); ++pid) {
      const NodeProcess& launcher = table_.processes.at(*pid);
      if (!launcher.traits.contains("relay")) add_streams(launcher, pid != part_.launchers.rbegin(), leads);
    }
    for (const RankProcess& rank : part_.ranks)
      add_streams(table_.processes.at(rank.pid), !part_.launchers.empty(), leads);
    while (!leads.empty()) leads = follow(leads);
  }

 private:
  void miss(std::string reason, std::string remedy) {
    MissedOutput missed{std::move(reason), std::move(remedy)};
    if (!base::has(part_.missed, missed)) part_.missed.push_back(std::move(missed));
  }

  void add_streams(const NodeProcess& process, bool is_relayed, std::vector<OutputLead>& leads) {
    // A notebook's kernel shares its streams with the server, whose log holds the token that opens it.
    if (process.traits.contains("notebook"))
      return miss("the job runs in a notebook", "Save the cell's output to a file, and give that as INPUT.");
    for (const std::size_t number : {1U, 2U}) {
      if (process.streams.at(number).writes)
        leads.push_back({&process, static_cast<std::int64_t>(number), is_relayed});
    }
  }

  /// Returns where the pipes among them lead.
  std::vector<OutputLead> follow(const std::vector<OutputLead>& leads) {
    std::string call = "describe_streams";
    for (const OutputLead& lead : leads) call += " " + lead.name();
    const std::optional<std::string> answer = query_(call);
    if (!answer) miss("looking at the job's output stalled", "Check its file system, and collect again.");
    const std::map<std::string, OpenFile> files = parse_open_files(answer.value_or(""));
    std::vector<OutputLead> next;
    for (const OutputLead& lead : leads) {
      const OpenFile* open = base::lookup(files, lead.name());
      if (open == nullptr || !seen_.emplace(open->file.device, open->file.inode).second) continue;
      if (S_ISREG(open->mode)) {
        take(*open);
      } else if (!(S_ISFIFO(open->mode) && follow_pipe(lead, next)) && !lead.is_relayed) {
        miss_stream(*open);
      }
    }
    return next;
  }

  /// Root may be the one who reads, and must not read for the job's owner what the owner could not.
  void take(const OpenFile& open) {
    if (open.file.file_system == "proc" || open.file.file_system == "sysfs") return;
    if (open.owner == part_.uid || part_.uid == 0 || (open.mode & S_IROTH) != 0) {
      part_.outputs.push_back(open.file);
    } else {
      miss(fmt::format("the job prints to {}, which is another user's private file", open.file.path),
           "If it is only the job's log, add it with --path.");
    }
  }

  /// Only a program of the job's owner that has the pipe as its stdin is taken to pass the text on. Any other
  /// reader, such as sshd or a container's runtime, prints things of its own.
  bool follow_pipe(const OutputLead& lead, std::vector<OutputLead>& next) {
    if (lead.number > 2) return false;
    const std::string& pipe = lead.process->streams.at(static_cast<std::size_t>(lead.number)).target;
    for (const auto& [pid, reader] : table_.processes) {
      const Descriptor& input = reader.streams[0];
      const bool may_be_owners = reader.uid == part_.uid || part_.uid == 0;
      if (input.target != pipe || !input.reads || !may_be_owners) continue;
      const auto file = reader.name == "tee" ? query_(fmt::format("tee_file {}", pid)) : std::nullopt;
      const std::optional<std::int64_t> number = base::parse_int(base::trim(file.value_or("")));
      if (!number && !reader.streams[1].writes) continue;
      next.push_back({&reader, number.value_or(1)});
      return true;
    }
    return false;
  }

  void miss_stream(const OpenFile& open) {
    const std::string& path = open.file.path;
    if (path == "/dev/null") {
      miss("the job prints to /dev/null", redirect_remedy);
    } else if (S_ISCHR(open.mode)) {
      miss(fmt::format("the job prints to the terminal {}, which keeps nothing that can be read", path),
           "Before you close the terminal, save its text to a file, as 'tmux capture-pane -p -S -' does, and "
           "give "
           "that as INPUT.");
    } else if (const std::string_view job = value_of(part_.variables, "SLURM_JOB_ID"); !job.empty()) {
      miss("the job prints to Slurm", "gpuforensics collect --job " + base::shell_quote(job));
    } else {
      miss(fmt::format("the job prints to a {} that leads to no file",
                       S_ISSOCK(open.mode) ? "socket" : "pipe"),
           "Save the output of what started it, such as 'docker logs' or 'journalctl -u', and give that as "
           "INPUT.");
    }
  }

  JobPart& part_;
  const ProcessTable& table_;
  const NodeQuery& query_;
  /// By device and inode.
  std::set<std::pair<std::string, std::string>> seen_;
};

}  // namespace

void find_outputs(JobPart& part, const ProcessTable& table, const NodeQuery& query) {
  StreamFollower(part, table, query).run();
}

}  // namespace gpuforensics::collect
