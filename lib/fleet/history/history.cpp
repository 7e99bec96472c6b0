#include "fleet/history/history.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "base/yaml_values.hpp"

namespace gpuforensics::fleet {
namespace {

constexpr std::int64_t history_version = 2;
constexpr std::int64_t history_application = 0x47505546;  // "GPUF"

// The default rollback journal is kept: a write-ahead log needs shared memory, which NFS does not give.
constexpr const char* history_tables = R"(
CREATE TABLE incidents (
  id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE, digest TEXT NOT NULL,
  cluster TEXT NOT NULL, job TEXT NOT NULL, attempt INTEGER NOT NULL,
  time INTEGER, started INTEGER, ended INTEGER, gpus INTEGER,
  state TEXT NOT NULL, domain TEXT NOT NULL, sub_domain TEXT NOT NULL, confidence TEXT NOT NULL);
CREATE INDEX incidents_by_job ON incidents (job, attempt, time);
CREATE TABLE faults (
  incident INTEGER NOT NULL REFERENCES incidents, host TEXT NOT NULL, cause TEXT NOT NULL, time INTEGER,
  fingerprint TEXT NOT NULL, gpu_uuid TEXT NOT NULL, gpu_serial TEXT NOT NULL, pci TEXT NOT NULL,
  nic TEXT NOT NULL, switch_port TEXT NOT NULL);
CREATE INDEX faults_by_incident ON faults (incident);
)";

// Version 2 adds this table. To read a file of version 1 without changing it, an empty temporary one stands
// in.
constexpr const char* places_table =
    "places (incident INTEGER PRIMARY KEY, hosts TEXT NOT NULL, suspect TEXT NOT NULL, bundle TEXT NOT NULL)";

// Schedulers use job ids again, so an id names one incident only within an hour.
constexpr const char* same_incident = R"(
SELECT id, digest FROM incidents WHERE fingerprint = ?1
UNION ALL SELECT id, digest FROM incidents
WHERE ?2 <> '' AND job = ?2 AND attempt = ?3 AND (cluster = ?4 OR cluster = '' OR ?4 = '')
  AND (time IS NULL OR ?5 IS NULL OR abs(time - ?5) < 3600)
LIMIT 1)";

std::optional<std::int64_t> stored_time(const std::optional<base::Time>& time) {
  if (!time) return std::nullopt;
  return std::chrono::floor<std::chrono::seconds>(time->time_since_epoch()).count();
}

std::optional<base::Time> loaded_time(const Statement& row, int column) {
  const auto seconds = row.integer(column);
  if (!seconds) return std::nullopt;
  return base::Time(base::from_seconds(static_cast<double>(*seconds)));
}

std::string digest_of(const IncidentRecord& r) {
  std::string text =
      fmt::format("{} {} {} {} {} {} {}", r.fingerprint, stored_time(r.start).value_or(0),
                  stored_time(r.end).value_or(0), r.gpus.value_or(0), r.state, r.domain, r.confidence);
  for (const Fault& f : r.faults) {
    text += base::join(
        {"", f.host, f.cause, f.fingerprint, f.gpu_uuid, f.gpu_serial, f.pci, f.nic, f.switch_port}, "\n");
  }
  return base::sha256_hex(text).substr(0, 24);
}

bool find_same(Statement& query, const IncidentRecord& r) {
  return query.with(r.fingerprint, r.job, r.attempt, r.cluster, stored_time(r.time)).step();
}

std::string select_records(std::string_view condition) {
  return fmt::format(
      "SELECT i.id, cluster, job, attempt, i.fingerprint, i.time, started, ended, gpus, state, domain, "
      "sub_domain, confidence, f.incident, host, cause, f.time, f.fingerprint, gpu_uuid, gpu_serial, pci, "
      "nic, "
      "switch_port, hosts, suspect, bundle FROM incidents i LEFT JOIN faults f ON f.incident = i.id "
      "LEFT JOIN places p ON p.incident = i.id WHERE {} "
      "ORDER BY i.time, i.fingerprint, f.rowid",
      condition);
}

void load_records(Statement& row, std::vector<IncidentRecord>& records) {
  for (std::optional<std::int64_t> id; row.step();) {
    if (std::exchange(id, row.integer(0)) != row.integer(0)) {
      records.push_back({row.text(1), row.text(2), static_cast<int>(row.integer(3).value_or(0)), row.text(4),
                         loaded_time(row, 5), loaded_time(row, 6), loaded_time(row, 7), row.integer(8),
                         row.text(9), row.text(10), row.text(11), row.text(12)});
      const std::string hosts = row.text(23);
      for (const std::string_view host : base::words(hosts)) records.back().hosts.emplace_back(host);
      records.back().suspect = row.text(24);
      records.back().bundle = row.text(25);
    }
    if (row.integer(13)) {
      records.back().faults.push_back({row.text(14), row.text(15), loaded_time(row, 16), row.text(17),
                                       row.text(18), row.text(19), row.text(20), row.text(21), row.text(22)});
    }
  }
}

const std::string& checked_path(const std::string& path, History::Mode mode) {
  std::error_code failure;
  if (mode == History::Mode::existing && !std::filesystem::exists(path, failure) && !failure) {
    throw base::Error(
        path, "there is no such history",
        "Start one with 'gpuforensics fleet add --history " + base::shell_quote(path) + " BUNDLE'.");
  }
  return path;
}

}  // namespace

History::History(const std::string& path, Mode mode)
    : database_(checked_path(path, mode), mode == Mode::create) {
  const Transaction snapshot(database_, Transaction::Mode::read);
  has_tables();
}

bool History::has_tables() {
  if (database_.number("SELECT count(*) FROM sqlite_master") == 0) return false;
  if (database_.number("PRAGMA application_id") != history_application) {
    throw base::Error(database_.path(), "this is another program's database", "Name another file.");
  }
  if (const std::int64_t version = database_.number("PRAGMA user_version"); version > history_version) {
    throw base::newer_format(database_.path(), fmt::format("version {}", version),
                             fmt::format("version {}", history_version));
  }
  return true;
}

bool History::prepare_to_read() {
  if (!has_tables()) return false;
  if (database_.number("PRAGMA user_version") < 2)
    database_.execute(fmt::format("CREATE TEMP TABLE {}", places_table));
  return true;
}

History::Added History::add(const std::vector<IncidentRecord>& records, bool replace_richer) {
  Transaction transaction(database_, Transaction::Mode::write);
  if (!has_tables())
    database_.execute(fmt::format("{} PRAGMA application_id = {};", history_tables, history_application));
  if (database_.number("PRAGMA user_version") < 2)
    database_.execute(
        fmt::format("CREATE TABLE {}; PRAGMA user_version = {};", places_table, history_version));
  Added counts;
  {
    Statement same(database_, same_incident);
    Statement recorded(database_, select_records("i.id = ?1"));
    Statement drop_faults(database_, "DELETE FROM faults WHERE incident = ?");
    Statement put(database_, "REPLACE INTO incidents VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?)");
    Statement put_fault(database_, "INSERT INTO faults VALUES (?,?,?,?,?,?,?,?,?,?)");
    Statement put_place(database_, "REPLACE INTO places VALUES (?,?,?,?)");
    Statement fill_place(database_, "INSERT OR IGNORE INTO places VALUES (?,?,?,?)");
    std::int64_t last_id = database_.number("SELECT max(id) FROM incidents");
    for (const IncidentRecord& r : records) {
      const std::string digest = digest_of(r);
      const bool known = find_same(same, r);
      const std::string hosts = base::join(r.hosts, " ");
      if (known && same.text(1) == digest) {
        fill_place.with(same.integer(0), hosts, r.suspect, r.bundle).step();
        ++counts.unchanged;
        continue;
      }
      std::vector<IncidentRecord> earlier;
      if (known && !replace_richer) load_records(recorded.with(same.integer(0)), earlier);
      if (!earlier.empty() && says_less(r, earlier.front())) {
        ++counts.unchanged;
        ++counts.poorer;
        continue;
      }
      ++(known ? counts.updated : counts.added);
      const std::int64_t id = known ? same.integer(0).value() : ++last_id;
      if (known) drop_faults.with(id).step();
      put_place.with(id, hosts, r.suspect, r.bundle).step();
      put.with(id, r.fingerprint, digest, r.cluster, r.job, r.attempt, stored_time(r.time),
               stored_time(r.start), stored_time(r.end), r.gpus, r.state, r.domain, r.sub_domain,
               r.confidence)
          .step();
      for (const Fault& f : r.faults) {
        put_fault
            .with(id, f.host, f.cause, stored_time(f.time), f.fingerprint, f.gpu_uuid, f.gpu_serial, f.pci,
                  f.nic, f.switch_port)
            .step();
      }
    }
  }
  transaction.commit();
  return counts;
}

std::vector<IncidentRecord> History::read(const HistoryFilter& filter) {
  const Transaction snapshot(database_, Transaction::Mode::read);
  std::vector<IncidentRecord> records;
  if (!prepare_to_read()) return records;
  Statement query(database_,
                  select_records("(?1 IS NULL OR i.time >= ?1) AND (?2 IS NULL OR i.time <= ?2) AND "
                                 "(?3 = '' OR cluster = ?3)"));
  load_records(query.with(stored_time(filter.since), stored_time(filter.until), filter.cluster), records);
  return records;
}

std::vector<IncidentRecord> History::related_to(const IncidentRecord& record) {
  const Transaction snapshot(database_, Transaction::Mode::read);
  std::vector<IncidentRecord> records;
  if (!prepare_to_read()) return records;
  Statement same(database_, same_incident);
  const std::optional<std::int64_t> own_id = find_same(same, record) ? same.integer(0) : std::nullopt;
  Statement query(
      database_,
      select_records(
          "i.id IS NOT ?1 AND i.id IN (SELECT incident FROM faults WHERE (?2 <> '' AND host = ?2) OR "
          "(?3 <> '' AND gpu_uuid = ?3) OR (?4 <> '' AND gpu_serial = ?4) OR "
          "(?5 <> '' AND switch_port = ?5))"));
  if (!record.suspect.empty()) {
    Statement with_suspect(
        database_,
        select_records("i.id IS NOT ?1 AND (suspect = ?2 OR instr(' ' || hosts || ' ', ' ' || ?2 || ' '))"));
    load_records(with_suspect.with(own_id, record.suspect), records);
  }
  for (const Fault& f : record.faults) {
    load_records(query.with(own_id, f.host, f.gpu_uuid, f.gpu_serial, f.switch_port), records);
  }
  return records;
}

}  // namespace gpuforensics::fleet
