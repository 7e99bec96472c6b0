#include "bundle/read/verify.hpp"

#include "base/system/file.hpp"
#include "bundle/write/writer.hpp"
#include "unit/bundle/helpers.hpp"

namespace gpuforensics::bundle {
namespace {

void write_sample(const std::string& path, const std::string& key = {}) {
  Writer writer({.path = path, .signing_key = key, .threads = 1});
  writer.add({"a.log"}, log_text(200));
  writer.add({"logs/b.log"}, log_text(200, 2));
  writer.seal();
  writer.commit();
}

/// "kind path", with commas between.
std::string problems_in(const std::string& path, const Requirements& required = {}) {
  base::ThreadPool pool(1);
  std::vector<std::string> found;
  for (const Problem& problem : verify({.paths = {path}}, required, pool).problems) {
    found.emplace_back(base::trim(std::string(kind_name(problem.kind)) + " " + problem.path));
  }
  return base::join(found, ", ");
}

bool passes(const std::string& path) {
  bool ok = false;
  test::error_from([&] { ok = problems_in(path).empty(); });
  return ok;
}

}  // namespace

TEST_CASE("verify names each changed, missing or extra file, in a folder or packed again in any order") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"true", ""},
      {"echo x >>data/files/a.log; rm data/files/logs/b.log; touch data/files/c.log",
       "changed data/files/a.log, extra data/files/c.log, missing data/files/logs/b.log"},
      {"touch notes.txt data/stray", "extra data/stray, extra notes.txt"},
      {"ln -s /etc/passwd data/files/link", "extra data/files/link"},
      {"sed -i s/raw/sanitized/ bundle.json", "changed bundle.json"},
      {"echo x >>data/files/a.log; sha256sum data/files/a.log data/files/logs/b.log >manifest-sha256.txt",
       "changed manifest-sha256.txt"},
      {"sed -i /artifacts/d tagmanifest-sha256.txt", "extra artifacts.jsonl"},
      {"echo x >>tagmanifest-sha256.txt", "changed tagmanifest-sha256.txt"},
      {"rm bagit.txt", "missing bagit.txt"},
      {"rm bundle.json", "missing bundle.json"},
      {"rm manifest-sha256.txt", "missing manifest-sha256.txt"},
      {"rm tagmanifest-sha256.txt", "missing tagmanifest-sha256.txt"},
  };
  for (const auto& item : cases) {
    CAPTURE(item.first);
    const test::TempDir dir;
    write_sample(dir.path("bag"));
    shell(dir, "chmod -R u+w bag; (cd bag; " + item.first + R"()
      find bag ! -type d | sort -r | tar -czf reversed.tgz -T -; tar -C bag -cf within.tar .; zip -qry bag.zip bag)");
    for (const char* name : {"bag", "reversed.tgz", "within.tar"})
      CHECK(problems_in(dir.path(name)) == item.second);
    CHECK(problems_in(dir.path("bag.zip")) == item.second);
    CHECK(read_path(dir.path("bag")).report.damaged == !item.second.empty());
    if (item.second.empty()) CHECK(read_path(dir.path("reversed.tgz")).names() == "a.log logs/b.log");
  }
}

TEST_CASE("members that are smuggled into a bundle's archive are problems, and are not read") {
  const test::TempDir dir;
  write_sample(dir.path("bag.tar.gz"));
  dir.write("x", "smuggled");
  shell(dir, R"(gzip -dc bag.tar.gz >bag.tar
    for name in bag/data/files/a.log other/data/files/y /bag/data/files/z; do
      tar -Prf bag.tar --transform "s|.*|$name|" x
    done
    { cat bag.tar.gz; tar -cz x; } >appended.tgz)");
  CHECK(problems_in(dir.path("bag.tar")) ==
        "extra /bag/data/files/z, extra data/files/a.log, extra other/data/files/y");
  CHECK(problems_in(dir.path("appended.tgz")) == "extra x");
  const Seen seen = read_path(dir.path("bag.tar"));
  CHECK(seen.texts == Texts{{"a.log", log_text(200)}, {"logs/b.log", log_text(200, 2)}});
  CHECK(seen.report.damaged);
}

TEST_CASE("a bundle that is cut or has a bit flipped never verifies as something else") {
  std::minstd_rand random(7);
  for (const std::string name : {"bag.tar.zst", "bag.tar.gz"}) {
    const test::TempDir dir;
    write_sample(dir.path(name));
    const std::string whole = base::read_file(dir.path(name));
    const Texts original = read_path(dir.path(name)).texts;
    CHECK_FALSE(passes(dir.write("bad", whole + "trailing bytes")));
    for (int round = 0; round < 60; ++round) {
      const std::size_t size = round < 10 ? whole.size() - 1 - round : 8 + random() % (whole.size() - 8);
      CAPTURE(size);
      const std::string cut = dir.write("bad", whole.substr(0, size));
      CHECK_CONTAINS(problems_in(cut), "damaged");
      const Seen seen = read_path(cut);
      CHECK(seen.report.damaged);
      if (size > whole.size() * 2 / 3) CHECK(seen.texts.at("a.log") == log_text(200));

      std::string flipped = whole;
      flipped[size] = static_cast<char>(flipped[size] ^ (1 << (random() % 8)));
      const std::string bad = dir.write("bad", flipped);
      // A few bits of a compressed stream mean nothing.
      if (passes(bad)) CHECK(read_path(bad).texts == original);
    }
  }
}

TEST_CASE("a signature holds for its key and its content, and OpenSSL agrees") {
  const test::TempDir dir;
  shell(dir, R"(for key in ours theirs; do
      openssl genpkey -algorithm ed25519 -out $key; openssl pkey -in $key -pubout -out $key.pub
    done
    openssl genpkey -algorithm ed448 -out ed448; openssl pkey -in ours -aes128 -passout pass:secret -out locked
    sed 's/$/\r/' ours.pub | iconv -t UTF-16 >windows.pub)");
  write_sample(dir.path("signed"), dir.path("ours"));
  write_sample(dir.path("unsigned"));
  for (const char* key : {"ours.pub", "ours", "windows.pub"})
    CHECK(problems_in(dir.path("signed"), {dir.path(key)}) == "");
  CHECK(problems_in(dir.path("signed"), {dir.path("theirs.pub")}) == "signature");
  CHECK(problems_in(dir.path("unsigned"), {dir.path("ours.pub")}) == "signature");
  CHECK(problems_in(dir.path("signed"), {.sanitized = true}) == "not_sanitized");

  shell(dir, R"(cd signed; chmod -R u+w .
    openssl pkeyutl -verify -pubin -inkey ../ours.pub -rawin -in tagmanifest-sha256.txt -sigfile *.sig
    echo forged >data/files/a.log; sha256sum data/files/a.log data/files/logs/b.log >manifest-sha256.txt
    sha256sum artifacts.jsonl bag-info.txt bagit.txt bundle.json manifest-sha256.txt >tagmanifest-sha256.txt)");
  CHECK(problems_in(dir.path("signed")) == "");
  CHECK(problems_in(dir.path("signed"), {dir.path("ours.pub")}) == "signature");

  const auto refusal = [&](const char* key) {
    return test::error_from([&] { write_sample(dir.path("never"), dir.path(key)); });
  };
  CHECK_CONTAINS(refusal("ours.pub"), "it is a public key");
  CHECK_CONTAINS(refusal("ed448"), "openssl genpkey -algorithm ed25519");
  CHECK_CONTAINS(refusal("locked"), "passphrase");
}

TEST_CASE("bundles of format 1 stay readable, and a newer format is refused") {
  const std::string fixtures = test::source_path("tests/fixtures/bundle/");
  const Seen seen = read_path(fixtures + "format-1.tar.zst");
  CHECK(problems_in(fixtures + "format-1.tar.zst", {fixtures + "format-1.pub.pem"}) == "");
  CHECK(seen.names() == "gpu07/kern.log.1.gz slurm-8812.out");
  CHECK_CONTAINS(seen.texts.at("gpu07/kern.log.1.gz"), "GPU has fallen off the bus");
  CHECK(seen.artifacts.at("slurm-8812.out").mtime == base::parse_time("2026-03-04T02:15:00Z"));
  CHECK(seen.records() == "slurm-8811.out skipped: it belongs to job 8811\n");
  const BundleInfo& info = seen.report.bundles.at(0);
  CHECK(info.id == "28b19c4830af1a0345b27ca8b0eca7ab5f515c1951733e32c89b04d8d8427aa8");
  CHECK(info.overrides.job == "8812");
  CHECK(info.overrides.tz == "Europe/Berlin");
  CHECK(info.overrides.clock_offsets.at("gpu07") == -2.5);

  const test::TempDir dir;
  shell(
      dir,
      "tar -xf " + base::shell_quote(fixtures + "format-1.tar.zst") +
          R"(; sed -i 's/"format_version": 1/"format_version": 2/' format-1/bundle.json; tar -cf 2.tar format-1)");
  for (const char* name : {"format-1", "2.tar"}) {
    CHECK_CONTAINS(test::error_from([&] { read_path(dir.path(name)); }), "a newer gpuforensics");
    CHECK_CONTAINS(test::error_from([&] { problems_in(dir.path(name)); }), "a bundle of format 2");
  }
}

}  // namespace gpuforensics::bundle
