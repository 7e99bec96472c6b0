#include "base/system/file.hpp"
#include "unit/bundle/helpers.hpp"

namespace gpuforensics::bundle {

TEST_CASE("names are relative to one folder, and keep several inputs apart") {
  const test::TempDir dir;
  dir.write("run/gpu07/dmesg.txt", "seven");
  dir.write("run/gpu08/dmesg.txt", "eight");
  dir.write("run/empty.err", "");
  shell(dir, "touch -d @1700000000.75 run/gpu07/dmesg.txt");

  const Seen whole = read_path(dir.path("run/"));
  CHECK(whole.texts == Texts{{"empty.err", ""}, {"gpu07/dmesg.txt", "seven"}, {"gpu08/dmesg.txt", "eight"}});
  CHECK(whole.artifacts.at("gpu07/dmesg.txt").mtime == base::Time(std::chrono::seconds(1700000000)));
  CHECK(whole.records() == "");

  const auto names = [&](std::vector<std::string> paths) {
    for (std::string& path : paths) path = dir.path(path);
    return read_all({.paths = paths}).names();
  };
  CHECK(names({"run/gpu07/dmesg.txt"}) == "dmesg.txt");
  CHECK(names({"run/gpu07", "run/gpu08/"}) == "gpu07/dmesg.txt gpu08/dmesg.txt");
  CHECK(names({"run/gpu07/dmesg.txt", "run/gpu08/dmesg.txt"}) == "gpu07/dmesg.txt gpu08/dmesg.txt");
  CHECK(names({"run/gpu07", "run/gpu07/."}) == "dmesg.txt");
  CHECK(names({"run", "run/empty.err"}) == "run/empty.err run/gpu07/dmesg.txt run/gpu08/dmesg.txt");
  CHECK_CONTAINS(test::error_from([&] { names({"absent"}); }), "absent: cannot read it: No such file");
}

TEST_CASE("every compression is recognised by content, with all of its members") {
  const test::TempDir dir;
  const std::string text = log_text(20000);
  dir.write("text", text);
  shell(dir, R"(mkdir in
    for tool in gzip bzip2 'xz -0' zstd; do
      { $tool <text; $tool </dev/null; echo more | $tool; } >"in/${tool% *}.log"
    done
    head -c 700 /dev/zero >>in/gzip.log
    echo twice | gzip | zstd >in/twice)");
  const Seen seen = read_path(dir.path("in"));
  for (const char* name : {"gzip.log", "bzip2.log", "xz.log", "zstd.log"}) {
    CHECK_MESSAGE((seen.texts.at(name) == text + "more\n"), name);
  }
  CHECK(seen.texts.at("twice") == "twice\n");
  CHECK(seen.records() == "");
}

TEST_CASE("a damaged compressed file gives what came before the damage, and a record") {
  const test::TempDir dir;
  const std::string text = log_text(30000);
  dir.write("text", text);
  for (const std::string tool : {"gzip", "bzip2 -1", "xz -0", "zstd"}) {
    CAPTURE(tool);
    shell(dir, tool + " <text >whole");
    std::string packed = base::read_file(dir.path("whole"));

    const Seen cut = read_path(dir.write("cut", packed.substr(0, packed.size() * 2 / 3)));
    CHECK(cut.texts.at("cut").size() > text.size() / 3);
    CHECK(text.starts_with(cut.texts.at("cut")));
    CHECK(cut.records() == "cut damaged: it is truncated\n");
    CHECK(cut.report.damaged);

    packed[packed.size() - 3] ^= 0x55;  // in the trailer, after all of the content
    const Seen flipped = read_path(dir.write("flipped", packed));
    CHECK((flipped.texts.at("flipped") == text));
    CHECK_CONTAINS(flipped.records(), "flipped damaged: its compressed data is corrupt");
  }
}

TEST_CASE("archives are read in any nesting") {
  const test::TempDir dir;
  dir.write("logs/a.log", "a\n");
  dir.write("logs/größe.log", "b\n");
  shell(dir, R"(mkdir in; touch -d @1600000000 logs/a.log; gzip -k logs/a.log
    tar --format=pax -cf in/old.tar ./logs
    zip -qr inner.zip logs/a.log logs/gr*; tar -cJf in/outer inner.zip
    zip -q0 - logs/a.log | cat >in/piped.zip
    truncate -s 100000 holes; echo end >>holes; truncate -s 200000 holes; tar -Scf in/sparse.tar holes)");
  for (const unsigned threads : {1U, 3U}) {
    const Seen seen = read_all({.paths = {dir.path("in")}}, threads);
    CHECK(seen.names() ==
          "old.tar/logs/a.log old.tar/logs/a.log.gz old.tar/logs/größe.log outer/inner.zip/logs/a.log "
          "outer/inner.zip/logs/größe.log piped.zip/logs/a.log sparse.tar/holes");
    CHECK(seen.texts.at("old.tar/logs/a.log.gz") == "a\n");
    CHECK(seen.texts.at("outer/inner.zip/logs/größe.log") == "b\n");
    CHECK(seen.texts.at("piped.zip/logs/a.log") == "a\n");
    CHECK((seen.texts.at("sparse.tar/holes") == base::read_file(dir.path("holes"))));
    CHECK(seen.artifacts.at("old.tar/logs/a.log").mtime == base::Time(std::chrono::seconds(1600000000)));
    CHECK(seen.records() == "");
  }
}

TEST_CASE("an archive cut anywhere is marked, and keeps the members before the cut") {
  const test::TempDir dir;
  dir.write("a.log", log_text(40));
  dir.write("b.log", log_text(40, 2));
  shell(dir, "tar -cf whole.tar a.log b.log; zip -q0X whole.zip a.log b.log");
  for (const std::string file : {"whole.tar", "whole.zip"}) {
    const std::size_t step = file == "whole.tar" ? 128 : 37;
    const std::string whole = base::read_file(dir.path(file));
    const std::size_t end = whole.find(log_text(40, 2)) + log_text(40, 2).size();
    for (std::size_t size = 1536; size <= end; size += step) {
      const Seen seen = read_path(dir.write("cut", whole.substr(0, size)));
      CHECK_MESSAGE(seen.report.damaged, file, " at ", size);
      CHECK(seen.texts.at("cut/a.log") == log_text(40));
    }
  }
}

TEST_CASE("hostile members get harmless names, and links are not followed") {
  const test::TempDir dir;
  dir.write("a", "first");
  dir.write("b", "second");
  shell(dir, R"(ln -s /etc/passwd soft; ln a hard; mkfifo fifo
    as() { tar -Prf evil.tar --transform "s|.*|$2|" "$1"; }
    tar -cf evil.tar a hard soft fifo
    as b a; as b ../../up; as b /root/abs; as b a/below; as b $'new\nline%\xff')");
  const Seen seen = read_path(dir.path("evil.tar"));
  CHECK(seen.names() ==
        "evil.tar/__/__/up evil.tar/a evil.tar/a~2 evil.tar/a~3/below evil.tar/new_line__ evil.tar/root/abs");
  CHECK(seen.texts.at("evil.tar/a") == "first");
  CHECK(seen.texts.at("evil.tar/a~2") == "second");
  CHECK_CONTAINS(seen.records(), "evil.tar/soft skipped: it is a link");
  CHECK_CONTAINS(seen.records(), "evil.tar/fifo skipped");
  CHECK_FALSE(seen.report.damaged);
}

TEST_CASE("a zip member in a compression that libarchive lacks is a gap that says what to do") {
  const test::TempDir dir;
  dir.write("a.log", log_text(10));
  shell(dir, "zip -q packed.zip a.log");
  std::string zip = base::read_file(dir.path("packed.zip"));
  constexpr std::size_t method_at = 8;
  constexpr char deflate64 = 9;
  zip[method_at] = deflate64;
  CHECK_CONTAINS(read_path(dir.write("packed.zip", zip)).records(),
                 "a.log damaged: its compression is not supported");
}

TEST_CASE("an encrypted zip member is a gap") {
  const test::TempDir dir;
  dir.write("a.log", log_text(10));
  shell(dir, "zip -qP secret locked.zip a.log");
  CHECK_CONTAINS(read_path(dir.path("locked.zip")).records(), "locked.zip/a.log damaged: it is encrypted");
}

TEST_CASE("what is not a plain file of the input is listed and left alone") {
  const test::TempDir dir;
  dir.write("outside.log", "outside");
  dir.write("in/a.log", "a");
  dir.write("in/.git/objects/x", "x");
  dir.write("in/env/pyvenv.cfg", "x");
  shell(dir,
        "cd in; mkfifo fifo; ln -s ../outside.log out; ln -s a.log latest; ln -s . loop; ln -s no broken");
  const Seen seen = read_path(dir.path("in"));
  CHECK(seen.names() == "a.log");
  CHECK(seen.records() ==
        ".git skipped: it is a folder of source code\n"
        "broken skipped: it is a link that leads nowhere\n"
        "env skipped: it is a folder of source code\n"
        "fifo skipped: it is a FIFO\n"
        "latest skipped: it is a link to what is read under its own name\n"
        "loop skipped: it is a link to what is read under its own name\n"
        "out skipped: it is a link that leads out of the input\n");
  CHECK(read_path(dir.path("in/out")).texts == Texts{{"out", "outside"}});
}

TEST_CASE("a named pipe that stalls is given up, and the rest is read") {
  const test::TempDir dir;
  shell(dir, "mkfifo quiet");
  Input input{.paths = {dir.path("quiet"), dir.write("a.log", "a")}};
  input.limits.stalled_read = std::chrono::milliseconds(50);
  const Seen seen = read_all(input);
  CHECK(seen.texts.at("a.log") == "a");
  CHECK(seen.records() == "quiet timed_out: nothing could be read from it for 50 ms\n");
}

TEST_CASE("a file that fails to read is a gap, and the rest is read") {
  const test::TempDir dir;
  // Nothing is mapped at address 0, so this file opens and then fails, even for root.
  const Seen seen = read_all({.paths = {"/proc/self/mem", dir.write("a.log", "a")}});
  CHECK(seen.records() == "self/mem unreadable: cannot read it: Input/output error\n");
  CHECK_CONTAINS(seen.names(), "a.log");
}

TEST_CASE("each limit is a refusal that names its flag") {
  const test::TempDir dir;
  shell(dir, R"(mkdir many; touch many/{1..5}; tar -cf many.tar many
    echo text >0; for i in 1 2 3 4 5; do tar -czf $i $((i - 1)); done
    echo text | gzip | gzip | gzip | gzip | gzip | gzip >onion
    yes | head -c 3000000 >big.log; zstd -q big.log; zip -q big.zip big.log; tar -czf big.tgz big.log
    truncate -s 9M model.pt; tar -Scf holes.tar model.pt
    { cat many.tar; head -c 120000000 /dev/zero; } | zstd -1 >padded.tar.zst)");
  const auto refusal = [&](const char* path, base::Limits limits) {
    return test::error_from([&] { read_all({.paths = {dir.path(path)}, .limits = limits}); });
  };
  for (const char* path : {"many", "many.tar"}) CHECK_CONTAINS(refusal(path, {.files = 4}), "--max-files");
  CHECK(refusal("many", {.files = 5}) == "");
  for (const char* path : {"big.log", "big.log.zst", "big.zip", "big.tgz"}) {
    CHECK_CONTAINS(refusal(path, {.total_bytes = 2999999}), "--max-bytes");
    CHECK(refusal(path, {.total_bytes = 3000000}) == "");
  }
  CHECK_CONTAINS(refusal("padded.tar.zst", {.total_bytes = 1000, .archive_depth = 1}), "--max-bytes");
  CHECK_CONTAINS(refusal("holes.tar", {.total_bytes = base::mib}), "--max-bytes");
  CHECK(refusal("4", {}) == "");
  CHECK_CONTAINS(refusal("5", {}), "--max-archive-depth");
  CHECK_CONTAINS(refusal("onion", {}), "--max-archive-depth");
}

TEST_CASE("other jobs' files are passed over with a record, in a folder or an archive") {
  const test::TempDir dir;
  for (const char* name : {"slurm-8811.out", "slurm-8812.out", "dmesg.txt"})
    dir.write(std::string("in/") + name, "x");
  shell(dir, "tar -C in -cf in.tar .");
  for (const std::string path : {"in", "in.tar"}) {
    const std::string prefix = path == "in" ? "" : "in.tar/";
    const Seen seen =
        read_all({.paths = {dir.path(path)}, .other_jobs = {{prefix + "slurm-8811.out", "8811"}}});
    CHECK(seen.texts == Texts{{prefix + "dmesg.txt", "x"}, {prefix + "slurm-8812.out", "x"}});
    CHECK(seen.records() == prefix + "slurm-8811.out skipped: it belongs to job 8811\n");
  }
}

TEST_CASE("progress counts the input as it is stored, and content as it is read") {
  const test::TempDir dir;
  const std::string text = log_text(200'000);
  dir.write("in/b.log", text);
  shell(dir, "gzip -1 <in/b.log >in/a.log.gz");
  std::vector<ReadProgress> told;
  read_all(
      {.paths = {dir.path("in")}, .on_progress = [&](const ReadProgress& read) { told.push_back(read); }}, 1);
  REQUIRE(told.size() > 2);
  CHECK(told.front().percent < 50U);
  CHECK(std::ranges::is_sorted(told, {}, &ReadProgress::percent));
  CHECK(told.back().percent == 100U);
  CHECK(told.back().bytes == 2 * text.size());
}

}  // namespace gpuforensics::bundle
