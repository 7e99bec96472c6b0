#include "collect/transports/files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "collect/artifact_names.hpp"
#include "collect/command_text.hpp"
#include "collect/window.hpp"

namespace gpuforensics::collect {
namespace {

struct ListedFile {
  std::string path;
  std::string key;  // the same wherever the file is seen from
  bool on_network = false;
  std::uint64_t size = 0;
  base::Time mtime;
  std::int64_t owner = 0;
  /// If set, a call in matrices/collect/queries.sh that opens it as descriptor 3, in place of its path.
  std::string opening;
  bool as_root = false;
};

std::string file_key(const ListedFile& file, std::string_view machine, std::string_view device,
                     std::string_view inode) {
  // Each node numbers a network file system in its own way.
  return file.on_network ? fmt::format("network {} {}", inode, base::base_name(file.path))
                         : fmt::format("{} {} {}", machine, device, inode);
}

std::uint64_t listed_size(std::string_view text) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(0, base::parse_int(text).value_or(0)));
}

std::string listing_call(const std::string& glob) {
  const std::string wild = base::replace_all(glob, "%h", "*");
  const bool is_in_home = wild.starts_with("~/");
  return fmt::format("list_files {}{}", is_in_home ? "\"$HOME\"" : "",
                     base::shell_quote(wild.substr(is_in_home ? 1 : 0)));
}

bool is_network_file_system(std::string_view type) {
  // `stat` knows no name for some parallel file systems.
  return base::starts_with_any(type, {"nfs", "lustre", "gpfs", "ceph", "fuse", "fhgfs", "beegfs", "weka",
                                      "panfs", "smb", "cifs", "afs", "gfs", "ocfs", "UNKNOWN"});
}

/// Lines are "machine BOOT_ID", "type FILE_SYSTEM" and "file DEVICE INODE SIZE MTIME UID PATH".
std::vector<ListedFile> parse_listing(std::string_view listing, const std::string& host) {
  std::vector<ListedFile> files;
  std::string machine = host;
  bool on_network = false;
  for (const std::string_view line : base::lines(listing)) {
    const auto words = base::words(line);
    if (words.size() == 2 && words[0] == "machine") machine = words[1];
    if (words.size() >= 2 && words[0] == "type") on_network = is_network_file_system(words[1]);
    if (words.size() < 7 || words[0] != "file" || !words[6].starts_with('/')) continue;
    ListedFile file;
    file.path = line.substr(static_cast<std::size_t>(words[6].data() - line.data()));
    file.on_network = on_network;
    file.key = file_key(file, machine, words[1], words[2]);
    file.size = listed_size(words[3]);
    file.mtime = from_epoch(base::parse_int(words[4]).value_or(0));
    file.owner = base::parse_int(words[5]).value_or(-1);
    files.push_back(std::move(file));
  }
  std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.path < b.path; });
  return files;
}

bool names_one_of(std::string_view path, const std::vector<std::string>& hosts) {
  return std::any_of(hosts.begin(), hosts.end(), [&](const std::string& host) {
    const std::string name = base::short_host(host);
    for (std::size_t at = path.find(name); at != std::string_view::npos; at = path.find(name, at + 1)) {
      if (at + name.size() == path.size() || !base::is_alnum(path[at + name.size()])) return true;
    }
    return false;
  });
}

bool is_bulk_data(std::string_view path) {
  return base::contains(path, ".tfevents.") ||
         base::ends_with_any(path, {".pt", ".pth", ".ckpt", ".safetensors", ".distcp", ".npy", ".bin",
                                    ".parquet", ".arrow", ".nsys-rep"});
}

/// The owner matters also because a job chooses these paths, and root may be the one who reads them.
bool belongs_to_job(const ListedFile& file, const FilePattern& pattern, const FileSite& site,
                    const Workload& workload) {
  if (pattern.source == FilePattern::Source::user) return true;
  if (workload.owner && file.owner != *workload.owner) return false;
  if (pattern.source == FilePattern::Source::output) return true;
  const bool is_shared = file.on_network || site.host.empty();
  if (is_shared && base::contains(pattern.glob, "%h") && !names_one_of(file.path, workload.hosts) &&
      !names_one_of(file.path, workload.pods)) {
    return false;
  }
  const base::Time written = file.mtime + (is_shared ? base::Duration() : site.clock_offset);
  const bool after_end =
      workload.running_on.empty() && written > workload.lifetime.until + std::chrono::minutes(1);
  return written >= workload.lifetime.since - std::chrono::seconds(1) && !after_end &&
         !is_bulk_data(file.path);
}

bundle::Record file_record(const ListedFile& file, const FileSite& site, const Workload& workload,
                           bool is_output = false) {
  bundle::Record record;
  if (site.host.empty()) {
    const bool is_below = workload.work_dir.size() > 1 && file.path.starts_with(workload.work_dir + "/");
    record.name = confined_path(file.path.substr(is_below ? workload.work_dir.size() : 0));
    if (record.name.starts_with("workload/") || record.name.starts_with("hosts/"))
      record.name.insert(0, "job/");
  } else if (file.on_network || is_output) {
    // The node's own folder, but not under its name: the file may hold other nodes' lines.
    record =
        workload_record(fmt::format("shared/{}/{}", base::sha256_hex(site.host).substr(0, 6), file.path), "");
  } else {
    record = host_record(site.host, "files/" + file.path, "");
  }
  record.type = "job_file";
  record.original_name = file.path;
  return record;
}

/// Returns whether any of it arrived.
bool fetch_file(const ListedFile& file, bundle::Record record, const FileSite& site, const Context& context) {
  const std::uint64_t cap =
      site.host.empty() ? site.budget : std::min(context.config.max_file_bytes, site.budget);
  const std::string path = file.opening.empty() ? base::shell_quote(file.path) : "<&3";
  record.command = fmt::format("head -c {} {}", file.size, path);
  if (file.size > cap) {
    record.command =
        fmt::format("head -c {} {} && echo && tail -c {} {}", cap / 4, path, cap - cap / 4 - 1, path);
    record = as_gap(record, Status::damaged,
                    fmt::format("only the start and end of its {} were kept", base::format_size(file.size)),
                    "Raise --max-file-bytes or --max-host-bytes.");
  }
  if (!file.opening.empty()) record.command = file.opening + " && " + record.command;
  Scratch scratch = context.evidence.scratch();
  const Shell::Reply reply = site.shell.run(
      {.text = "exec 2>/dev/null; " + (file.opening.empty() ? record.command : with_queries(record.command)),
       .timeout = std::chrono::duration_cast<base::Duration>(site.shell.deadline() - Clock::now()),
       .max_bytes = cap,
       .as_root = file.as_root,
       .silence = context.config.probe_timeout},
      [&](std::string_view bytes) { scratch.append(bytes); });
  site.budget -= scratch.size();
  record.duration = reply.duration;
  if (reply.end == Shell::Reply::End::exited) {
    record.exit_status = reply.status;
    if (!reply.ok())
      record = as_gap(record, Status::unreadable, "it could not be read", "Collect as the job's owner.");
  } else if (reply.end == Shell::Reply::End::too_large) {
    record =
        as_gap(record, Status::damaged, "more was sent than the size cap allows", "Raise --max-file-bytes.");
  } else {
    record = as_gap(record, Status::timed_out, context.stopped() ? stopped_reason : "reading it stalled",
                    "Check its file system, and collect again.");
  }
  if (!reply.ok() && scratch.size() == 0) {
    context.evidence.add_gap(std::move(record));
    return false;
  }
  const Clock::time_point before = Clock::now();
  context.evidence.store(std::move(record), scratch, {{0, scratch.size()}}, file.mtime);
  site.shell.extend(Clock::now() - before);
  return true;
}

bundle::Record files_record(const FileSite& site, const FilePattern& pattern) {
  const std::string name = "files/" + pattern.glob;
  return site.host.empty() ? workload_record(name, "job_file") : host_record(site.host, name, "job_file");
}

}  // namespace

bool FileClaims::claim(const std::string& key) {
  const std::lock_guard lock(mutex_);
  return keys_.insert(key).second;
}

void FileClaims::release(const std::string& key) {
  const std::lock_guard lock(mutex_);
  keys_.erase(key);
}

bool FileClaims::is_claimed(const std::string& key) const {
  const std::lock_guard lock(mutex_);
  return keys_.contains(key);
}

void fetch_outputs(const std::vector<OutputFile>& outputs, const FileSite& site, bool as_root,
                   FileClaims& claims, const Context& context) {
  for (const OutputFile& output : outputs) {
    if (site.shell.is_lost() || is_bulk_data(output.path)) continue;
    ListedFile file{
        .path = output.path, .on_network = is_network_file_system(output.file_system), .as_root = as_root};
    file.key = file_key(file, output.machine, output.device, output.inode);
    file.opening = command_line({"open_stream", output.descriptor, output.device, output.inode});
    // It may have grown while the job was sampled.
    const std::string facts =
        site.shell
            .query(file.opening + " && stat -L -c '%s %Y' /dev/fd/3", context.config.probe_timeout, as_root)
            .value_or("");
    const auto words = base::words(facts);
    if (words.size() != 2) {
      context.evidence.add_gap(as_gap(file_record(file, site, {}), Status::unreadable,
                                      "the job closed it before it was read, or this user may not read it",
                                      "Add it with --path."));
      continue;
    }
    file.size = listed_size(words[0]);
    file.mtime = from_epoch(base::parse_int(words[1]).value_or(0));
    if (file.size > 0 && claims.claim(file.key) &&
        !fetch_file(file, file_record(file, site, {}), site, context))
      claims.release(file.key);
  }
}

void fetch_files(const std::vector<FilePattern>& patterns, const FileSite& site, const Workload& workload,
                 FileClaims& claims, const Context& context) {
  for (const FilePattern& pattern : patterns) {
    const std::string pattern_key = "pattern " + pattern.glob;
    if (site.shell.is_lost() || claims.is_claimed(pattern_key)) continue;
    const auto listing = site.shell.query(listing_call(pattern.glob), context.config.probe_timeout);
    if (!listing) {
      context.evidence.add_gap(as_gap(files_record(site, pattern), Status::timed_out,
                                      context.stopped() ? stopped_reason : "listing the files stalled",
                                      "Check their file system, and collect again."));
      continue;
    }
    std::vector<ListedFile> files = parse_listing(*listing, site.host);
    std::erase_if(files,
                  [&](const ListedFile& file) { return !belongs_to_job(file, pattern, site, workload); });
    if (files.empty()) continue;
    claims.claim(found_key(pattern));

    std::size_t done = 0;
    bool complete = true;
    for (; done < files.size() && !site.shell.is_lost() && site.budget > 0; ++done) {
      const ListedFile& file = files[done];
      if (!claims.claim(file.key)) continue;
      if (site.host.empty()) context.progress("Reading " + file.path);
      if (fetch_file(file, file_record(file, site, workload, pattern.source == FilePattern::Source::output),
                     site, context))
        continue;
      claims.release(file.key);
      complete = false;
    }
    if (done < files.size()) {
      const char* why = site.budget == 0 ? "the size cap was reached" : "time ran out";
      context.evidence.add_gap(
          as_gap(files_record(site, pattern), Status::unreadable,
                 fmt::format("{} with {} still to read", why, base::counted(files.size() - done, "file")),
                 "Raise --max-host-bytes or --host-timeout."));
    } else if (complete && site.host.empty() && files.front().on_network) {
      claims.claim(pattern_key);  // the nodes would list the same files
    }
  }
}

}  // namespace gpuforensics::collect
