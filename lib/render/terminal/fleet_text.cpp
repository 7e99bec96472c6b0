#include "render/terminal/fleet_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace gpuforensics::render {
namespace {

std::string fleet_day(const std::optional<base::Time>& time) {
  return time ? base::format_time(*time, "%Y-%m-%d") : "";
}

std::string fleet_hours(double hours) {
  return hours == 0 ? "-" : fmt::format("{:.{}f}", hours, hours < 10 ? 1 : 0);
}

std::string fleet_summary(const fleet::FleetReport& report) {
  std::string text = base::counted(report.interruptions, "interruption");
  if (report.incidents > report.interruptions)
    text += " among " + base::counted(report.incidents, "incident");
  if (report.first) text += fmt::format(" from {} to {}", fleet_day(report.first), fleet_day(report.last));
  if (report.mean_between) {
    text += fmt::format(": one every {} on average (median {})", base::format_duration(*report.mean_between),
                        base::format_duration(report.median_between.value()));
  }
  return text + ".";
}

std::string fleet_cost(const fleet::FleetReport& report) {
  if (report.unmeasured == report.interruptions)
    return "No verdict gives a job's size and length, so the GPU-hours lost are unknown.";
  std::string text =
      report.checkpoint_interval
          ? fmt::format("About {:.0f} GPU-hours were lost, with a checkpoint every {}.",
                        report.gpu_hours_lost, base::format_duration(*report.checkpoint_interval))
          : fmt::format("At most {:.0f} GPU-hours were lost; --checkpoint-interval allows for saved work.",
                        report.gpu_hours_lost);
  if (report.unmeasured > 0) {
    text += fmt::format(" That leaves out {} of unknown size or length.",
                        base::counted(report.unmeasured, "job"));
  }
  return text;
}

std::string offender_causes(const fleet::Offender& offender) {
  std::vector<std::pair<std::string, std::uint64_t>> causes(offender.causes.begin(), offender.causes.end());
  std::stable_sort(causes.begin(), causes.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min<std::size_t>(causes.size(), 2); ++i) {
    parts.push_back(causes.size() == 1 ? causes[i].first
                                       : fmt::format("{} {}", causes[i].second, causes[i].first));
  }
  if (causes.size() > 2) parts.emplace_back("others");
  return base::join(parts, ", ");
}

std::string ranking_table(const std::string& noun, const fleet::Ranking& ranking, const Terminal& terminal) {
  if (ranking.top.empty()) return {};
  const bool with_host = noun == "GPU";
  std::vector<std::vector<Terminal::Cell>> rows{{{noun}, {"failures"}, {"GPU-hours"}, {"last"}, {"causes"}}};
  if (with_host) rows[0].insert(rows[0].begin() + 1, {"host"});
  for (Terminal::Cell& cell : rows[0]) cell.tone = Tone::faint;
  for (const fleet::Offender& offender : ranking.top) {
    rows.push_back({{offender.name},
                    {std::to_string(offender.failures), offender.failures > 1 ? Tone::bad : Tone::plain},
                    {fleet_hours(offender.gpu_hours_lost)},
                    {fleet_day(offender.last)},
                    {offender_causes(offender)}});
    if (with_host) rows.back().insert(rows.back().begin() + 1, {offender.host});
  }
  const std::string heading =
      fmt::format("{} failed, {} more than once", base::counted(ranking.total, noun), ranking.repeating);
  return "\n" + terminal.paint(Tone::strong, heading) + "\n" + terminal.table(rows, "  ");
}

std::string headed_table(const std::string& heading, std::vector<std::vector<Terminal::Cell>> rows,
                         const Terminal& terminal) {
  if (rows.size() < 2) return {};
  for (Terminal::Cell& cell : rows.front()) cell.tone = Tone::faint;
  return "\n" + terminal.paint(Tone::strong, heading) + "\n" + terminal.table(rows, "  ");
}

std::string suspects_table(const fleet::FleetReport& report, const Terminal& terminal) {
  std::vector<std::vector<Terminal::Cell>> rows{{{"host"}, {"named"}, {"in jobs"}, {"by chance"}, {""}}};
  for (const fleet::Suspect& suspect : report.suspects) {
    rows.push_back({{suspect.host},
                    {std::to_string(suspect.named)},
                    {std::to_string(suspect.jobs)},
                    {fmt::format("{:.1f}", suspect.by_chance)},
                    {suspect.keeps_turning_up() ? "keeps turning up" : "", Tone::warning}});
  }
  return headed_table("Suspected, but not blamed", std::move(rows), terminal);
}

std::string host_incidents_table(const fleet::FleetReport& report, const Terminal& terminal) {
  std::vector<std::vector<Terminal::Cell>> rows{
      {{"day"}, {"job"}, {"ended"}, {"cause"}, {"the host was"}, {"evidence"}}};
  for (const fleet::IncidentRecord& record : report.on_host) {
    rows.push_back({{fleet_day(record.time)},
                    {record.job.empty() ? "-" : record.job},
                    {record.state},
                    {record.sub_domain.empty() ? record.domain : record.sub_domain},
                    {std::string(part_of_host(record, report.host))},
                    {record.bundle.empty() ? "-" : record.bundle}});
  }
  return headed_table("What happened on " + report.host, std::move(rows), terminal);
}

}  // namespace

std::string fleet_text(const fleet::FleetReport& report, const Terminal& terminal) {
  if (report.incidents == 0) return "The history has no incidents that match.\n";
  std::string out = terminal.wrap("", fleet_summary(report), Tone::strong);
  if (report.interruptions > 0) out += terminal.wrap("", fleet_cost(report));
  out += host_incidents_table(report, terminal) + suspects_table(report, terminal);
  out += ranking_table("host", report.hosts, terminal) + ranking_table("GPU", report.gpus, terminal) +
         ranking_table("NIC", report.nics, terminal) +
         ranking_table("switch port", report.switch_ports, terminal);
  if (report.causes.empty()) return out;
  std::vector<std::vector<Terminal::Cell>> rows{{{"cause", Tone::faint},
                                                 {"incidents", Tone::faint},
                                                 {"share", Tone::faint},
                                                 {"GPU-hours", Tone::faint}}};
  for (const fleet::CauseTotal& cause : report.causes) {
    rows.push_back({{cause.domain + (cause.sub_domain.empty() ? "" : "/" + cause.sub_domain)},
                    {std::to_string(cause.count)},
                    {fmt::format("{:.1f}%", 100 * static_cast<double>(cause.count) /
                                                static_cast<double>(report.incidents))},
                    {fleet_hours(cause.gpu_hours_lost)}});
  }
  return out + "\n" + terminal.paint(Tone::strong, "Causes") + "\n" + terminal.table(rows, "  ");
}

}  // namespace gpuforensics::render
