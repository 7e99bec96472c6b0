#include <algorithm>
#include <cmath>
#include <random>

#include "base/json.hpp"
#include "extract/nvidia/dcgm_fields.hpp"
#include "telemetry/detect/report_json.hpp"
#include "telemetry/formats/csv.hpp"
#include "unit/telemetry/harness.hpp"

namespace gpuforensics::telemetry {
namespace {

constexpr const char* one_detachment = "detachment GPU 1 8-14";

Metrics small_incident(base::Duration interval = std::chrono::minutes(10)) {
  Metrics metrics({.samples = 20, .gpus = 2, .interval = interval});
  metrics.detach(1, 8, 14).reboot(14);
  return metrics;
}

std::string as_utf16(const std::string& text) {
  std::string wide = "\xff\xfe";
  for (const char c : text) (wide += c) += '\0';
  return wide;
}

std::string with_quoted_cells(const std::string& csv) {
  const std::string text = '"' + base::replace_all(base::replace_all(csv, ",", "\",\""), "\n", "\"\n\"");
  return text.substr(0, text.size() - 1);
}

TEST_CASE("every format, as people save it, gives the same events") {
  const Metrics metrics = small_incident();
  const std::string csv = metrics.csv();
  const std::string json = metrics.api_json();
  const Files variants{
      {"CSV", csv},
      {"BOM and CRLF", "\xef\xbb\xbf" + base::replace_all(csv, "\n", "\r\n")},
      {"bare CR", base::replace_all(csv, "\n", "\r")},
      {"UTF-16", as_utf16(csv)},
      {"tabs", base::replace_all(csv, ",", "\t")},
      {"bars", base::replace_all(csv, ",", "|")},
      {"decimal commas", "sep=;\n" + base::replace_all(base::replace_all(csv, ",", ";"), ".", ",")},
      {"quoted", with_quoted_cells(csv)},
      {"a title", "GPU metrics of gpu07\n\n" + csv},
      {"joined with itself", csv + csv},
      {"Prometheus text", metrics.exposition()},
      {"OpenMetrics", base::replace_all(metrics.exposition(), "000\n", ".0 # {a=\"b\"} 1\n") + "# EOF\n"},
      {"API", json},
      {"API, indented", base::dump_json(base::parse_json(json, ""))},
      {"API, twice", json + json},
  };
  for (const auto& entry : variants) {
    INFO(entry.first);
    CHECK(recognises("metrics", entry.second));
    const Report report = report_of(Files{entry});
    REQUIRE(outline(report) == one_detachment);
    CHECK(report.problems.empty());
    CHECK(report.events[0].host == "gpu07");
    CHECK(report.events[0].time == metrics.time(8));
    CHECK(report.events[0].as<Detachment>()->restarted);
  }
}

TEST_CASE("rows may come in any order and files may overlap") {
  Metrics metrics = small_incident();
  const auto without_citations = [](const Files& files) {
    base::Json json = report_json(report_of(files), true);
    json["events"][0].erase("evidence");
    return json["events"].dump() + json["nodes"][0]["series"].dump();
  };
  const std::string ordered = without_citations({{"a.csv", metrics.csv()}});
  std::shuffle(metrics.rows.begin(), metrics.rows.end(), std::mt19937(3));
  CHECK(without_citations({{"a.csv", Metrics(metrics).drop(-1, 0, 6, "").csv()},
                           {"b.csv", Metrics(metrics).drop(-1, 11, 20, "").csv()}}) == ordered);
}

TEST_CASE("the sampling interval is inferred") {
  for (const int seconds : {1, 15, 3600}) {
    const Report report = report_of(Files{{"a", small_incident(std::chrono::seconds(seconds)).exposition()}});
    CHECK(report.nodes.at(0).interval == std::chrono::seconds(seconds));
    CHECK(outline(report) == one_detachment);
  }
  Files scrapes;
  for (int sample = 0; sample < 20; ++sample) {
    scrapes[fmt::format("{}.prom", sample)] =
        small_incident().drop(-1, 0, sample, "").drop(-1, sample + 1, 20, "").exposition();
  }
  CHECK(outline(report_of(scrapes)) == one_detachment);
}

TEST_CASE("nvidia-smi's loop is read, with its ways of losing a GPU") {
  Metrics metrics({.samples = 12, .gpus = 3, .interval = std::chrono::seconds(5)});
  const std::string healthy = metrics.smi_loop();
  CHECK(outline(report_of(Files{{"smi.csv", healthy}})) == "");
  for (const std::string row :
       {"{}, 1, 00000000:2B:00.0, [GPU is lost], [GPU is lost], [GPU is lost], [N/A], [N/A], [N/A]",
        "{}, 1, [Unknown Error], [Unknown Error], [N/A], [N/A], [N/A], [N/A], [N/A]",
        "Unable to determine the device handle for GPU 0000:2B:00.0: Unknown Error",
        "Unable to determine the device handle for GPU1: 0000:2B:00.0: Unknown Error", ""}) {
    INFO(row);
    std::string text;
    for (const std::string_view line : base::lines(healthy)) {
      const bool lost = base::contains(line, ":2B:") && line >= "2026/03/04 00:00:30";
      text += (lost ? base::replace_all(row, "{}", line.substr(0, 23)) : std::string(line)) + '\n';
    }
    const Report report = report_of(Files{{"smi.csv", text}});
    REQUIRE(outline(report) == "detachment GPU 1 6-");
    CHECK(report.events[0].gpus[0].pci->text() == "0000:2b:00.0");
    CHECK(report.problems.empty());
  }

  const std::string lost_throughout = base::replace_all(metrics.drop(1, 0, 12, "TEMP")
                                                            .drop(1, 0, 12, "_US")
                                                            .drop(1, 0, 12, "UTIL")
                                                            .drop(1, 0, 12, "CLOCK")
                                                            .smi_loop(),
                                                        "[N/A], 0", "[GPU is lost], [N/A]");
  CHECK(outline(report_of(Files{{"smi.csv", lost_throughout}})) == "detachment GPU 1 0-");

  const std::string unnamed = base::replace_all(healthy, "index, pci.bus_id", "serial, name");
  CHECK(report_of(Files{{"smi.csv", unnamed}}).nodes.at(0).gpus.size() == 3);
  CHECK(dataset_of({{"smi.csv", healthy}}, base::Zone::parse("+02:00")).recordings.at(0).start ==
        metrics.time(0) - std::chrono::hours(2));
}

TEST_CASE("two tools that see one detachment give one event") {
  Metrics metrics({.samples = 20, .gpus = 2});
  metrics.drop(1, 8, 14);
  const std::string loop = "host, " + base::replace_all(metrics.smi_loop(), "\n2026", "\ngpu07, 2026");
  const Report report = report_of(Files{{"dcgm.csv", metrics.csv()}, {"smi.csv", loop}});
  CHECK(report.nodes.size() == 2);
  CHECK(outline(report) == one_detachment);
}

TEST_CASE("numbers are read with their units and marks") {
  for (const char* cell : {"1410.5", "1410.5 W", "1410,5", "1,410.5", "1.410,5", "1 410,5", "1'410.5"}) {
    CHECK(number_in(cell, ';') == 1410.5);
  }
  CHECK(number_in("1,410", ',') == 1410);
  CHECK(number_in("1,410", ';') == 1.41);
  CHECK(number_in("1.000.000", ';') == 1e6);
  CHECK_FALSE(number_in("[N/A]", ','));
}

TEST_CASE("DCGM's blanks are missing values") {
  Metrics metrics({.samples = 20, .gpus = 2});
  metrics.change(1, 8, 14, "DCGM",
                 [](const MetricRow& row) { return row.sample % 2 == 0 ? 0x7ffffff0p32 : NAN; });
  CHECK(outline(report_of(metrics)) == one_detachment);
}

TEST_CASE("logs and single snapshots are not recognised") {
  const Metrics once({.samples = 1});
  for (const std::string& text :
       {std::string(), std::string("[2026-03-04 02:10:00] step 10, loss 2.5, time 3 s\n"),
        std::string("loss 2.5\n"), std::string("time,metric,value\n1772590000,loss,2\n"),
        std::string(R"({"entries":[],"version":"2.4"})"), std::string("DCGM_FI_DEV_GPU_TEMP{gpu=\"0\"} 64\n"),
        Metrics({.samples = 3}).smi_loop() + "RuntimeError: CUDA error: unknown error\n", once.smi_loop(),
        once.exposition(), once.api_json()}) {
    INFO(text);
    CHECK_FALSE(recognises("file", text));
  }
}

TEST_CASE("damage is named, and the rest is still read") {
  const Metrics metrics = small_incident();
  const auto problem_of = [](const std::string& text) {
    const Report report = report_of(Files{{"file", text}});
    CHECK(outline(report) == one_detachment);
    return report.problems.at(0).cause;
  };
  CHECK_CONTAINS(problem_of(metrics.csv() + "03/04/26 1:00,gpu07,up,1,,,dcgm\n"),
                 "has the time '03/04/26 1:00'");
  CHECK_CONTAINS(problem_of(metrics.csv() + "2026-03-04 01:00,gpu07,up,1x1,,,dcgm\n"), "not a number");
  CHECK_CONTAINS(problem_of(metrics.csv() + "2026-03-04 03:20:00,gpu"), "fewer columns");
  CHECK_CONTAINS(problem_of(metrics.exposition() + "up{job=\"dc"), "1 line could not be read");
  CHECK_CONTAINS(problem_of(metrics.exposition() + "up 1\n"), "has no timestamp");
  CHECK_CONTAINS(problem_of(metrics.api_json() + R"({"data":{"result":[{"metric")"), "cut short");
  CHECK_CONTAINS(problem_of(metrics.api_json() + std::string(500, '[')), "--max-nesting");
  CHECK_CONTAINS(problem_of(metrics.api_json() + R"({"status":"error","error":"too many samples"})"),
                 "too many samples");
  CHECK_CONTAINS(problem_of(metrics.api_json() + R"([{"metric":{},"values":[[1772590000,"1"]]}])"),
                 "no metric name");
}

TEST_CASE("only DCGM's own placeholders are blank, and a large counter is not") {
  for (const double blank : {2147483632.0, 2147483634.0, 140737488355328.0, 140737488355330.0, 9.22337e18})
    CHECK(extract::node::is_dcgm_blank(blank));
  for (const double value : {0.0, 2147483631.0, 2147483647.0, 1.4e14, 5e14})
    CHECK_FALSE(extract::node::is_dcgm_blank(value));
}

}  // namespace
}  // namespace gpuforensics::telemetry
