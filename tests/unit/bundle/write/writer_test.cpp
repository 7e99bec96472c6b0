#include "bundle/write/writer.hpp"

#include <filesystem>
#include <thread>

#include "base/sha256.hpp"
#include "bundle/write/space.hpp"
#include "unit/bundle/helpers.hpp"

namespace gpuforensics::bundle {
namespace {

const std::vector<std::string> container_names = {"out.tar.zst", "out.tar.gz", "out"};

/// Collects `input`, and returns what the analysis saw on the way.
Seen collect_into(const std::string& path, const Input& input, bool force = false) {
  base::ThreadPool pool(3);
  WriteOptions options{.path = path, .force = force};
  inherit_from(input, options);
  Writer writer(options);
  Seen seen;
  writer.copy(input, pool, seen.consumer());
  seen.report = writer.seal();
  writer.commit();
  return seen;
}

void check_same_reading(const Seen& actual, const Seen& expected) {
  CHECK(actual.names() == expected.names());
  CHECK((actual.texts == expected.texts));
  CHECK(actual.records() == expected.records());
  CHECK(actual.report.records == expected.report.records);
  CHECK(actual.report.damaged == expected.report.damaged);
  for (const auto& entry : actual.artifacts) {
    const Artifact& other = expected.artifacts.at(entry.first);
    CHECK(entry.second.mtime == other.mtime);
    CHECK(entry.second.origin == other.origin);
    CHECK(entry.second.host == other.host);
  }
}

std::string listing(const test::TempDir& dir) { return test::run_shell("ls -A | xargs", dir.path()).out; }

}  // namespace

TEST_CASE("a folder, its copying and its bundle all read alike") {
  const test::TempDir dir;
  dir.write("in/slurm-8811.out", log_text(100));
  dir.write("in/gpu07/größe.log", "a\n");
  dir.write("in/empty", "");
  dir.write("in/hosts", "a file named as a bundle's folder is\n");
  dir.write("in/50%\\\n\xff.log", "odd\n");
  dir.write("in/50____.log", "its rival\n");
  dir.write("in/" + std::string(200, 'd') + "/" + std::string(250, 'f'), "long\n");
  dir.write("in/large.log", repeated(log_text(100), 17 * base::mib));
  dir.write("in/model.bin", noise(2 * base::mib));
  shell(dir, R"(cd in; mkfifo fifo; tar -czf old.tgz gpu07 fifo; seq 9999 | gzip | head -c 9000 >cut.gz)");
  const Seen direct = read_path(dir.path("in"));
  CHECK(direct.texts.size() == 10);

  for (const std::string& name : container_names) {
    CAPTURE(name);
    const Seen copied = collect_into(dir.path(name), {.paths = {dir.path("in")}});
    check_same_reading(copied, direct);
    const Seen reread = read_path(dir.path(name));
    check_same_reading(reread, direct);
    CHECK(reread.report.bundles.at(0).id == copied.report.bundles.at(0).id);
  }
  shell(dir, R"(for archive in out.tar.zst out.tar.gz; do
      mkdir x; tar -C x -xf $archive 2>&1 | cmp - /dev/null; diff -r x/out/data out/data
      (cd x/out; sha256sum --quiet --strict -c manifest-sha256.txt tagmanifest-sha256.txt); rm -r x
    done
    cmp in/cut.gz out/data/files/cut.gz; cmp in/old.tgz out/data/files/old.tgz; test ! -e out/data/files/model.bin)");
}

TEST_CASE("artifacts come from many threads, at any size, with their details") {
  const std::string text = repeated(log_text(500), base::mib + 1000);
  for (const std::string& name : container_names) {
    CAPTURE(name);
    const test::TempDir dir;
    const Overrides overrides{.job = "7", .tz = "Asia/Tokyo", .clock_offsets = {{"gpu.1", -2.5}}};
    Writer writer(
        {.path = dir.path(name), .sanitized = true, .parents = {"a1", "b2"}, .overrides = overrides});
    std::vector<std::thread> hosts;
    for (const std::string host : {"gpu1", "gpu2", "gpu3"}) {
      hosts.emplace_back([&, host] {
        Spool spool = writer.spool();
        for (std::size_t at = 0; at < text.size(); at += 70000) spool.write(text.substr(at, 70000));
        const Stored stored =
            writer.add({"dmesg.txt", Origin::probe, host}, std::move(spool), {.type = "dmesg"});
        CHECK(stored.name == "hosts/" + host + "/dmesg.txt");
        CHECK(stored.sha256 == base::sha256_hex(text));
      });
    }
    writer.add({"sacct.txt", Origin::workload}, "no",
               {.status = Record::Status::failed,
                .type = "sacct",
                .command = "sacct -j 7",
                .exit_status = 1,
                .duration = base::Duration(1234567)});
    CHECK(writer.add({"workload/sacct.txt"}, writer.spool()).name == "workload/sacct~2.txt");
    PrefixedSource shrunk("abc");
    writer.add({"short.log"}, 5, shrunk);
    writer.add_record({.name = "hosts/gpu4", .status = Record::Status::unreachable, .reason = "ssh failed"});
    for (std::thread& host : hosts) host.join();

    const InputReport sealed = writer.seal(true);
    CHECK_FALSE(std::filesystem::exists(dir.path(name)));
    const Seen seen = read_path(writer.sealed_path());
    writer.commit();
    check_same_reading(read_path(dir.path(name)), seen);
    CHECK(listing(dir) == name + "\n");
    CHECK(seen.report.records == sealed.records);
    CHECK_FALSE(seen.report.damaged);
    CHECK((seen.texts.at("hosts/gpu2/dmesg.txt") == text));
    CHECK(seen.artifacts.at("hosts/gpu2/dmesg.txt").host == "gpu2");
    CHECK_FALSE(seen.artifacts.at("hosts/gpu2/dmesg.txt").mtime);
    CHECK(seen.artifacts.at("workload/sacct.txt").origin == Origin::workload);
    CHECK(seen.texts.at("short.log") == std::string("abc\0\0", 5));
    CHECK_CONTAINS(seen.records(), "short.log stored: it ended after 3 of its 5 bytes");
    CHECK_CONTAINS(seen.records(), "hosts/gpu4 unreachable: ssh failed");
    const BundleInfo& info = seen.report.bundles.at(0);
    CHECK((info.sanitized && info.partial));
    CHECK(info.parent == "a1");
    CHECK(info.other_parents == std::vector<std::string>{"b2"});
    CHECK(info.overrides.tz == "Asia/Tokyo");
    CHECK(info.overrides.clock_offsets == overrides.clock_offsets);
    CHECK(test::run_shell("stat -c %a " + name, dir.path()).out == (name == "out" ? "555\n" : "444\n"));
  }
}

TEST_CASE("without a commit nothing is left, and nothing is replaced unasked") {
  for (const std::string& name : container_names) {
    CAPTURE(name);
    const test::TempDir dir;
    {
      Writer abandoned({.path = dir.path(name)});
      abandoned.add({"a/b.log"}, "text");
      abandoned.seal();
    }
    CHECK(listing(dir) == "\n");

    Writer overtaken({.path = dir.path(name)});
    overtaken.seal();
    collect_into(dir.path(name), {.paths = {dir.write("a.log", "first")}});
    CHECK_CONTAINS(test::error_from([&] { overtaken.commit(); }), "--force");
    CHECK_CONTAINS(test::error_from([&] { Writer({.path = dir.path(name)}); }), "--force");
    CHECK(read_path(dir.path(name)).texts.at("a.log") == "first");

    collect_into(dir.path(name), {.paths = {dir.write("b.log", "second")}}, true);
    CHECK(read_path(dir.path(name)).texts == Texts{{"b.log", "second"}});
  }
}

TEST_CASE("not even --force replaces the input, or what is not a bundle") {
  const test::TempDir dir;
  dir.write("in/a.log", "a");
  dir.write("home/thesis.tex", "years");
  shell(dir, "tar -czf in/logs.tar.gz in/a.log");
  collect_into(dir.path("old"), {.paths = {dir.path("in")}});
  const auto refusal = [&](const char* input, const char* output) {
    return test::error_from([&] { collect_into(dir.path(output), {.paths = {dir.path(input)}}, true); });
  };
  CHECK_CONTAINS(refusal("in", "home"), "is not a bundle");
  CHECK_CONTAINS(refusal("in", "in/a.log"), "is not a bundle");
  CHECK_CONTAINS(refusal("in", "in/logs.tar.gz"), "would change the input");
  CHECK_CONTAINS(refusal("old", "old"), "would change the input");
  CHECK_CONTAINS(refusal("old/data", "old"), "would change the input");
  CHECK_CONTAINS(refusal("in", "out.zip"), "End the name in .tar.zst");
  CHECK_CONTAINS(refusal("in", "absent/out.tar.zst"), "cannot create it");
  CHECK(listing(dir) == "home in old\n");
}

TEST_CASE("a bundle beside its own logs is not read as more of them") {
  for (const std::string& name : container_names) {
    const test::TempDir dir;
    dir.write("in/a.log", "a");
    const Input input{.paths = {dir.path("in")}};
    CHECK(collect_into(dir.path("in/" + name), input).names() == "a.log");
    const Seen again = collect_into(dir.path("in/" + name), input, true);
    CHECK(again.names() + again.records() == "a.log");
    const Seen seen = read_all(input);
    CHECK(seen.names() == "a.log");
    CHECK(seen.records() == name + " skipped: it is a bundle of files that are read where they lie\n");

    shell(dir, "rm in/a.log");
    CHECK(read_all(input).texts == Texts{{"a.log", "a"}});
  }
}

TEST_CASE("more evidence makes a new bundle that keeps the old and names its parent") {
  const test::TempDir dir;
  Writer first({.path = dir.path("old.tar.zst"), .overrides = {.tz = "Asia/Tokyo"}});
  first.add({"dmesg.txt", Origin::probe, "gpu1"}, "probe", {.type = "dmesg", .exit_status = 0});
  first.add({"a.log"}, "old");
  first.add_record({.name = "hosts/gpu2", .status = Record::Status::unreachable, .reason = "no route"});
  const InputReport old = first.seal();
  first.commit();

  collect_into(dir.path("new"), {.paths = {dir.write("a.log", "new"), dir.path("old.tar.zst")}});
  const Seen seen = read_path(dir.path("new"));
  CHECK(seen.texts == Texts{{"a.log", "old"}, {"a~2.log", "new"}, {"hosts/gpu1/dmesg.txt", "probe"}});
  CHECK(seen.artifacts.at("hosts/gpu1/dmesg.txt").origin == Origin::probe);
  CHECK(std::vector(seen.report.records.begin() + 1, seen.report.records.end()) == old.records);
  CHECK(seen.report.records.at(0).original_name == "a.log");
  CHECK(seen.report.bundles.at(0).parent == old.bundles.at(0).id);
  CHECK(seen.report.bundles.at(0).overrides.tz == "Asia/Tokyo");

  shell(dir, "zip -q ticket.zip old.tar.zst");
  const Seen nested = read_path(dir.path("ticket.zip"));
  CHECK(nested.names() == "ticket.zip/old.tar.zst/a.log ticket.zip/old.tar.zst/hosts/gpu1/dmesg.txt");
  CHECK(nested.report.bundles.at(0).id == old.bundles.at(0).id);
}

TEST_CASE("an archive does not smuggle in another job's logs or a checkpoint") {
  const test::TempDir dir;
  dir.write("slurm-1.out", "mine");
  dir.write("slurm-2.out", "theirs");
  dir.write("weights", noise(2 * base::mib));
  shell(dir, "tar -czf jobs.tgz slurm-*; tar -cf run.tar slurm-1.out weights");
  const Input of_jobs{.paths = {dir.path("jobs.tgz")}, .other_jobs = {{"jobs.tgz/slurm-2.out", "2"}}};
  for (const Input& input : {of_jobs, Input{{dir.path("run.tar")}}}) {
    collect_into(dir.path("out"), input, true);
    check_same_reading(read_path(dir.path("out")), read_all(input));
    shell(dir, R"(test "`cat out/data/files/*/*`" = mine)");
  }
}

TEST_CASE("a log that changes size while it is read is captured up to a recorded size") {
  const std::string text = repeated("a line of a log\n", 17 * base::mib);
  for (const std::size_t new_size : {base::mib, 18 * base::mib}) {
    const test::TempDir dir;
    const std::string log = dir.write("live.log", text);
    base::ThreadPool pool(1);
    Writer writer({.path = dir.path("out.tar.zst")});
    writer.copy({.paths = {log}}, pool,
                [&](const Artifact&, ByteSource&) { std::filesystem::resize_file(log, new_size); });
    writer.seal();
    const Seen seen = read_path(writer.sealed_path());
    const std::size_t taken = std::min(new_size, text.size());
    CHECK_CONTAINS(seen.records(),
                   "while it was read, and its first " + std::to_string(taken) + " bytes were taken");
    CHECK((seen.texts.at("live.log") == text.substr(0, taken) + std::string(text.size() - taken, '\0')));
    CHECK_FALSE(seen.report.damaged);
  }
}

TEST_CASE("the check for space counts only what would be stored") {
  const test::TempDir dir;
  dir.write("slurm-1.out", repeated("a line of a log\n", 2 * base::mib));
  dir.write("slurm-2.out", repeated("a line of a log\n", 2 * base::mib));
  dir.write("model.ckpt", noise(2 * base::mib));
  const Input input{.paths = {dir.path()}, .other_jobs = {{"slurm-2.out", "2"}}};
  const auto refusal = [&](Codec codec, std::uint64_t free) {
    return test::error_from([&] { require_space(plan_input(input), input, codec, "out", free); });
  };
  CHECK(refusal(Codec::none, 2 * base::mib) == "");
  CHECK_CONTAINS(refusal(Codec::none, base::mib), "it needs at least 2");
  CHECK(refusal(Codec::zstd, base::mib) == "");
  CHECK_CONTAINS(refusal(Codec::zstd, 0), "not enough space");
}

}  // namespace gpuforensics::bundle
