#include <fmt/core.h>

#include "support/support.hpp"
#include "unit/scan/told.hpp"

namespace gpuforensics::scan {
namespace {

/// The two messages of every export below, as found on these lines.
std::string both_messages(int first, int second, const std::string& said = "host=gpu07 ") {
  return fmt::format("{0} {2}2026-03-04T10:15:01Z |started\n{1} {2}rank=3 2026-03-04T10:15:02Z |  \"a\", b\n",
                     first, second, said);
}

std::string folded(std::string_view text, std::size_t width) {
  std::string out;
  for (const std::string_view line : base::lines(text)) {
    for (std::size_t at = 0; at < line.size(); at += width) out.append(line.substr(at, width)) += '\n';
  }
  return out;
}

}  // namespace

TEST_CASE("each service's export gives its messages oldest first, with their times, hosts and lines") {
  SUBCASE("Google Cloud") {
    CHECK(told_file(R"([
  {"labels": {"compute.googleapis.com/resource_name": "gpu07"}, "severity": "ERROR",
   "textPayload": "[rank3]:   \"a\", b", "timestamp": "2026-03-04T10:15:02Z"},
  {"jsonPayload": {"message": "started"}, "labels": {"compute.googleapis.com/resource_name": "gpu07"},
   "receiveTimestamp": "2026-03-04T10:15:09Z", "timestamp": "2026-03-04T10:15:01Z"}
])") == both_messages(4, 3));
  }
  SUBCASE("CloudWatch") {
    CHECK(told_file(R"({"events": [
  {"ingestionTime": 1772619309000, "timestamp": 1772619301000, "message": "started"},
  {"ingestionTime": 1772619309000, "timestamp": 1772619302000, "message": "[rank3]:   \"a\", b"}]})") ==
          both_messages(2, 3, ""));
  }
  SUBCASE("CloudWatch Logs Insights") {
    CHECK(told_file(R"({"results": [
  [{"field": "@timestamp", "value": "2026-03-04 10:15:02.000"}, {"field": "@message", "value": "[rank3]:   \"a\", b"}],
  [{"field": "@timestamp", "value": "2026-03-04 10:15:01.000"}, {"field": "@message", "value": "started"}]]})") ==
          both_messages(3, 2, ""));
  }
  SUBCASE("Loki, stream by stream") {
    CHECK(told_file(
              R"({"status":"success","data":{"resultType":"streams","result":[)"
              R"({"values":[["1772619302000000000","[rank3]:   \"a\", b"]],"stream":{"node_name":"gpu07"}},)"
              R"({"stream":{"node_name":"gpu07"},"values":[["1772619301000000000","started"]]}]}})") ==
          both_messages(1, 1));
  }
  SUBCASE("Elasticsearch") {
    CHECK(told_file(R"({"hits": {"hits": [
  {"_source": {"@timestamp": "2026-03-04T10:15:01Z", "host": {"name": "gpu07"}, "log": {"offset": 1}, "message": "started"}},
  {"_source": {"@timestamp": "2026-03-04T10:15:02Z", "host": {"name": "gpu07"}, "message": "[rank3]:   \"a\", b"}}]}})") ==
          both_messages(2, 3));
  }
  SUBCASE("rows under named columns") {
    CHECK(told_file(R"({"fields": ["host", "_raw", "_time"], "rows": [
  ["gpu07", "started", "2026-03-04T10:15:01.000+00:00"],
  ["gpu07", "[rank3]:   \"a\", b", "2026-03-04T10:15:02.000+00:00"]]})") == both_messages(2, 3));
  }
  SUBCASE("one service's record within another's") {
    CHECK(told_file(
              R"({"timestamp": 1772619301000, "message": "{\"log\":\"started\\n\",\"hostname\":\"gpu07\"}"}
{"timestamp": 1772619302000, "message": "{\"log\":\"  \\\"a\\\", b\",\"hostname\":\"gpu07\",\"rank\":3}"}
)") == both_messages(1, 2));
  }
  SUBCASE("keys that no list has") {
    CHECK(told_file(R"({"when": "2026-03-04T10:15:01Z", "who": "x", "said": "started"}
{"when": "2026-03-04T10:15:02Z", "who": "x", "said": "[rank3]:   \"a\", b"}
)") == both_messages(1, 2, ""));
  }
  SUBCASE("logfmt") {
    CHECK(told_file(R"(ts=2026-03-04T10:15:01Z level=info host=gpu07 msg=started
ts=2026-03-04T10:15:02Z level=info host=gpu07 msg="[rank3]:   \"a\", b"
)") == both_messages(1, 2));
  }
  SUBCASE("Splunk's CSV") {
    CHECK(
        told_file("\"_raw\",\"_time\",host\n\"[rank3]:   \"\"a\"\", b\",2026-03-04T10:15:02.000+0000,gpu07\n"
                  "started,2026-03-04T10:15:01.000+0000,gpu07\n") == both_messages(3, 2));
  }
  SUBCASE("Grafana's CSV, as a spreadsheet saves it") {
    CHECK(
        told_file("\xef\xbb\xbfsep=;\r\nTime;Line;tsNs\r\n2026-03-04 11:15:01;started;1772619301000000000\r\n"
                  "2026-03-04 11:15:02;\"[rank3]:   \"\"a\"\", b\";1772619302000000000\r\n;;\r\n") ==
        both_messages(3, 4, ""));
  }
}

TEST_CASE("a message's own line breaks give lines of their own") {
  CHECK(told_file("time,message\n2026-03-04T10:15:01Z,\"a\nb\"\n2026-03-04T10:15:02Z,c\n") ==
        "2 2026-03-04T10:15:01Z |a\n3 2026-03-04T10:15:01Z |b\n4 2026-03-04T10:15:02Z |c\n");
  CHECK(told_file(R"({"time": "2026-03-04T10:15:01Z", "msg": "failed", "step": 7, "exc_info": "a\nb"})") ==
        "1 2026-03-04T10:15:01Z |failed step=7\n1 2026-03-04T10:15:01Z |a\n1 2026-03-04T10:15:01Z |b\n");
}

TEST_CASE("an exported kernel log stays the kernel's") {
  CHECK(
      told_file(
          R"({"__REALTIME_TIMESTAMP": "1772504048000000", "_HOSTNAME": "gpu07", "_TRANSPORT": "kernel", "MESSAGE": "b"}
{"__REALTIME_TIMESTAMP": "1772504047000000", "_HOSTNAME": "gpu07", "_TRANSPORT": "kernel", "MESSAGE": [97]}
)") == "2 host=gpu07 2026-03-03T02:14:07Z kernel |a\n1 host=gpu07 2026-03-03T02:14:08Z kernel |b\n");
}

TEST_CASE("plain lines with the newest first are turned round, even within one second") {
  CHECK(told_file("Mar  3 02:14:09 c\nMar  3 02:14:08 b\nMar  3 02:14:07 a\n") ==
        "3 2000-03-03T02:14:07Z |a\n2 2000-03-03T02:14:08Z |b\n1 2000-03-03T02:14:09Z |c\n");
  CHECK(told_file("2026-03-04T10:15:01Z ValueError\n2026-03-04T10:15:01Z   File \"a.py\", line 1\n"
                  "2026-03-04T10:15:01Z Traceback (most recent call last):\n")
            .starts_with("3 2026-03-04T10:15:01Z |Traceback"));
}

TEST_CASE("an export that is cut off or too large is read as far as it goes, and says so") {
  const std::string cut =
      "[{\"time\": 1772619301, \"message\": \"started at last\"},\n{\"time\": 1772619302, \"mess";
  CHECK(told_file(cut) == "1 2026-03-04T10:15:01Z |started at last\nits records break off at line 2\n");
  CHECK_CONTAINS(told_file(cut, {.document_bytes = 60}), "--max-document");
}

TEST_CASE("data is no export") {
  for (const char* file :
       {"{\"time\": \"2026-03-04T10:15:01Z\", \"text\": \"a fine day\"}\n{\"time\": "
        "\"2026-03-04T10:15:02Z\", \"text\": \"so it is\"}\n",
        "{\"message\": \"no such route\"}\n",
        "timestamp, name\n2026/03/04 10:15:01.100, NVIDIA H100\n2026/03/04 10:15:02.100, NVIDIA H100\n",
        "{\"schema\": \"gpuforensics.event/1\", \"time\": \"2026-03-04T10:15:01Z\", \"message\": \"a "
        "b\"}\n"}) {
    CHECK_FALSE(recognise_export(built_in_formats(), file, {}));
  }
}

TEST_CASE("a log whose dates have a comma is no table") {
  const RuleFinder everything = [](std::string_view) { return std::size_t{0}; };
  CHECK_FALSE(recognise_export(built_in_formats(),
                               "Loading modules, please wait\n2026-03-04 10:15:01,120 step 1 done\n"
                               "2026-03-04 10:15:02,120 step 2 done\n",
                               everything));
}

TEST_CASE("an export larger than a block keeps every line's number") {
  std::string file;
  constexpr int count = 6000;
  for (int i = 1; i <= count; ++i)
    file +=
        fmt::format("{{\"time\": {}, \"message\": \"this is the message of line {}\"}}\n", 1772619301 + i, i);
  REQUIRE(file.size() > BlockReader::default_block_size);
  CHECK_CONTAINS(told_file(file), "\n6000 2026-03-04T11:55:01Z |this is the message of line 6000\n");
}

TEST_CASE("lines that were cut at a terminal's width are joined") {
  const std::string first = "RuntimeError: " + std::string(150, 'a');
  const std::string second = "the launcher reports " + std::string(70, 'b');
  const std::string exact = "a line that is just as long as the terminal is wide " + std::string(28, 'c');
  const std::string file = first + "\nshort\n" + second + "\n" + exact + "\nValueError: bad\n";
  CHECK(told_file(folded(file, 80)) ==
        "1 |" + first + "\n4 |short\n5 |" + second + "\n7 |" + exact + "\n8 |ValueError: bad\n");
  CHECK(told_file(exact + "\ncompleted\n") == "1 |" + exact + "\n2 |completed\n");
  const std::string bracketed = "connect returned 113(" + std::string(70, 'x') + " to host) at last";
  CHECK(told_file(folded(bracketed, 77)) == "1 |" + bracketed + "\n");
  const std::string coloured = "\x1b[36m(Worker pid=7)\x1b[0m " + first + "\n" + second + "\n";
  CHECK_CONTAINS(told_file(folded(coloured, 80)), first + "\n4 |" + second);

  std::string table;
  for (const char* name : {"alpha", "beta", "gamma", "delta"}) table += fmt::format("│ {:76} │\n", name);
  CHECK_FALSE(find_wrapping(built_in_formats(), table, {}));
}

}  // namespace gpuforensics::scan
