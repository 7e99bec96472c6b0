#include <filesystem>
#include <fstream>

#include "base/system/file.hpp"
#include "fleet/watch/kernel_lines.hpp"
#include "fleet/watch/log_follower.hpp"
#include "fleet/watch/metrics.hpp"
#include "fleet/watch/port_watch.hpp"
#include "fleet/watch/watch_state.hpp"
#include "support/support.hpp"

namespace gpuforensics::fleet {
namespace {

struct FollowedLog {
  test::TempDir folder;
  LogCursor cursor;
  bool lost = false;

  void append(const std::string& name, const std::string& text) const {
    std::ofstream(folder.path(name), std::ios::app) << text;
  }
  void move(const std::string& from, const std::string& to) const {
    std::filesystem::rename(folder.path(from), folder.path(to));
  }
  std::string news() {
    std::string text;
    for (NewLines read{.more = true}; read.more;) {
      read = read_new_lines(folder.path("log"), cursor);
      text += read.text;
      lost |= read.lost;
    }
    return text;
  }
};

TEST_CASE_FIXTURE(FollowedLog, "each line is read once, and only when it is whole") {
  append("log", "a\nb");
  CHECK(news() == "a\n");
  CHECK(news().empty());
  append("log", "c\n");
  CHECK(news() == "bc\n");
}

TEST_CASE_FIXTURE(FollowedLog, "rotation by renaming loses nothing, though the logger reopens late") {
  append("log", "");
  CHECK(news().empty());
  append("log", "a\n");
  move("log", "log.1");
  CHECK(news() == "a\n");
  append("log", "");
  CHECK(news().empty());
  append("log.1", "b");
  append("log", "c\n");
  CHECK(news() == "b\nc\n");

  append("log", "d\n");
  move("log.1", "log.3");
  move("log", "log.2");
  append("log.1", "e\n");
  append("log", "f\n");
  CHECK(news() == "d\ne\nf\n");
  CHECK_FALSE(lost);
}

TEST_CASE_FIXTURE(FollowedLog, "rotation by copying loses nothing, and a loss is admitted") {
  append("log", "a\n");
  news();
  folder.write("log-20260304", "a\nb\n");
  folder.write("log", "c\nlonger than before\n");
  CHECK(news() == "b\nc\nlonger than before\n");
  CHECK_FALSE(lost);
  folder.write("log", "d\n");
  CHECK(news() == "d\n");
  CHECK(lost);
}

TEST_CASE("the kernel's records are read once, and dated") {
  const base::Time boot = *base::parse_time("2026-03-04T00:00:00Z");
  LogCursor cursor;
  std::vector<std::string> records{"4,10,2000000,-;NVRM: one\\x0atwo\n SUBSYSTEM=pci\n"};
  CHECK(new_kmsg_lines(records, boot, cursor).text ==
        "2026-03-04T00:00:02Z localhost kernel: NVRM: one\n2026-03-04T00:00:02Z localhost kernel: two\n");
  CHECK(new_kmsg_lines(records, boot, cursor).text.empty());
  records.emplace_back("4,11,3000000,-,caller=T1;three\n");
  CHECK_FALSE(new_kmsg_lines(records, boot, cursor).lost);
  CHECK(new_kmsg_lines({"4,20,4000000,-;four\n"}, boot, cursor).lost);
}

TEST_CASE("a port is reported when it changes, unless it was never in use") {
  const test::TempDir sysfs;
  PortStates known;
  const auto after = [&](const std::string& file, const std::string& value) {
    sysfs.write("mlx5_0/ports/1/" + file, value + "\n");
    std::string kinds;
    for (const WatchEvent& event : port_changes(known, read_ports(sysfs.path()))) kinds += event.kind;
    return kinds;
  };
  sysfs.write("mlx5_1/ports/1/state", "1: DOWN\n");
  CHECK(after("state", "4: ACTIVE").empty());
  CHECK(after("rate", "400 Gb/sec (4X NDR)").empty());
  CHECK(after("counters/link_downed", "3").empty());
  CHECK(after("counters/link_downed", "4") == "port.flapped");
  CHECK(after("state", "1: DOWN") == "port.down");
  CHECK(after("state", "2: INIT").empty());
  CHECK(after("state", "4: ACTIVE") == "port.up");
  CHECK(after("rate", "100 Gb/sec (1X NDR)") == "port.slow");
  CHECK(port_changes(known, {}).at(0).place.nic == "mlx5_0");
}

TEST_CASE("a version 1 monitor state is read back whole, and a newer one is refused") {
  const std::string path = test::source_path("tests/fixtures/fleet/watch-state-v1.json");
  const WatchState state = load_watch_state(path);
  CHECK(state.cursor.sequence == 5121);
  CHECK(current_problems(state).size() == 2);
  const test::TempDir folder;
  const WatchState again = load_watch_state(folder.write("state", watch_state_text(state)));
  CHECK_CONTAINS(metrics_text(again, {}),
                 "gpuforensics_events_total{source=\"kernel\",severity=\"fault\"} 2\n");
  CHECK_CONTAINS(metrics_text(again, {}), "gpuforensics_port_up{port=\"mlx5_0:1\"} 0\n");
  const std::string newer =
      folder.write("state", base::replace_all(base::read_file(path), "state/1", "state/2"));
  CHECK_CONTAINS(test::error_from([&] { load_watch_state(newer); }), "Upgrade");
}

TEST_CASE("no program can put a line of its own among the kernel's records") {
  LogCursor cursor;
  const NewLines read =
      new_kmsg_lines({"12,1,0,-;NVRM: Xid\n", "4,2,0,-;no file a\\x0aNVRM: Xid\n"}, {}, cursor);
  CHECK(read.text == "1970-01-01T00:00:00Z localhost kernel: no file a\\x0aNVRM: Xid\n");
  CHECK_FALSE(read.lost);
}

TEST_CASE("the kernel's own lines are told from others in each format") {
  for (const std::string own :
       {"Mar  4 02:10:07 n1 kernel: [ 81.5] ", "2026-03-04T02:10:07.123456+01:00 N1.example.org kernel: ",
        "Wed 2026-03-04 02:10:07 UTC n1 kernel: ", "1772590207.123456 n1 kernel: ",
        "[   81.500000] n1 kernel: ", "<4>1 2026-03-04T02:10:07Z n1 kernel - - - ",
        "Mar  4 02:10:07 n1 kern.warn kernel: ", "[   81.500000] ",
        "[   81.500000] EDAC MC0: ", "[Wed Mar  4 02:10:07 2026] ", "2026-03-04T02:10:07,123456+00:00 ",
        "<4>[   81.500000] ", "kern  :warn  : [   81.500000] ", "4,7,81500000,-;", ""}) {
    const std::string text = own + "NVRM: Xid 79\n    and its second line\n";
    CHECK(own_kernel_lines(text, {"n1"}) == std::vector{text});
  }
  for (const std::string other :
       {"Mar  4 02:10:07 n2 kernel: ", "Mar  4 02:10:07 n1 python[7]: kernel: ",
        "[   81.500000] n1 python[7]: ", "<14>1 2026-03-04T02:10:07Z n1 kernel - - - ",
        "Mar  4 02:10:07 n1 user.notice kernel: ", "<12>[   81.500000] ", "user  :warn  : [   81.500000] ",
        "12,7,81500000,-;", "04/03/26 02:10:07 | python | ",
        "Mar  4 02:10:07 n1 python[7]: first line\n    "}) {
    CHECK_MESSAGE(own_kernel_lines(other + "NVRM: Xid 79\n", {"n1"}).at(0).empty(), other);
  }
  CHECK(own_kernel_lines(R"({"_TRANSPORT":"syslog","SYSLOG_IDENTIFIER":"kernel","MESSAGE":"NVRM: Xid 79"})",
                         {"n1"})
            .at(0)
            .empty());
}

}  // namespace
}  // namespace gpuforensics::fleet
