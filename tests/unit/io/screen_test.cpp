#include "io/screen.hpp"

#include "unit/bundle/helpers.hpp"

namespace gpuforensics::bundle {

TEST_CASE("evidence is kept, and checkpoints, datasets and cores are skipped") {
  using std::string;
  constexpr std::size_t large = small_file_bytes + 1000;
  const string junk = noise(large);
  const string log = repeated("[rank3] step 7 loss 0.25 \x1b[32mok\x1b[0m\r\n", large);
  const string hole(large, '\0');
  struct Case {
    string name;
    string content;
    string reason;  // empty for evidence
  };
  const std::vector<Case> cases = {
      {"trace_0", "\x80\x02}(X\x07version" + noise(300), ""},
      {"dump.pt", "\x80\x05}(X\x09pg_config" + junk, ""},
      {"utf16", "\xff\xfe" + repeated(string("a\0\x14\x04", 4), large), ""},
      {"utf16-without-mark", repeated(string("a\0", 2), large), ""},
      {"rotated-in-place", hole + "after the hole\n", ""},
      {"crashed.log", "before the hole\n" + hole, ""},
      {"all-hole.log", hole, ""},
      {"junk-first.out", noise(20000) + log, ""},
      {"latin1.log",
       repeated("gr\xf6\xdf"
                "e\n",
                large),
       ""},
      {"plain", log, ""},
      {"mustard.txt", string(256, 'x') + "mustard", ""},
      {"screenshot.png", noise(5000), ""},
      {"core", "0\n", ""},
      {"core.log", log, ""},
      {"datasets/run.txt", log, ""},
      {"records.jsonl",
       repeated(R"({"text": "NCCL error", "level": "error"})"
                "\n",
                large),
       ""},
      {"metrics.jsonl",
       repeated(R"({"step": 1, "loss": 0.5})"
                "\n",
                large),
       ""},

      {"weights", string("\x20\0\0\0\0\0\0\0{\"a\":{\"dtype\":\"F32\"}}", 29), "it is a checkpoint"},
      {"legacy", "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.", "it is a checkpoint"},
      {"state.pkl",
       "\x80\x02"
       "ctorch._utils\n_rebuild_tensor_v2\n",
       "it is a checkpoint"},
      {"small.ckpt", noise(500), "it is a checkpoint"},
      {"sparse.safetensors", hole, "it is a checkpoint"},
      {"part-0", "PAR1\x15\x04", "it is a dataset"},
      {"dump", "\177ELF" + string(12, '\1') + "\4", "it is a core file"},
      {"core.4121", hole, "it is a core file"},
      {"system", "LPKSHHRH", "it is a journal in systemd's binary form"},
      {"cache.pkl", "\x80\x04" + junk, "it is a large binary file"},
      {"blob", junk, "it is a large binary file"},
      {"blob.log", junk, "it is a large binary file"},
      {"filler", hole, "it is a large binary file"},
  };
  for (const Case& item : cases) {
    CAPTURE(item.name);
    const std::string_view content = item.content;
    const auto record = screen(
        {item.name, content.size(), content.substr(0, bytes_to_screen(content.size())),
         content.size() > small_file_bytes ? content.substr(content.size() - 4096) : std::string_view()});
    CHECK((record ? record->reason : "") == item.reason);
  }
}

TEST_CASE("compression and archives do not hide what a file is") {
  const test::TempDir dir;
  dir.write("model/data.pkl", "\x80\x02}.");
  dir.write("core", "\177ELF" + std::string(12, '\1') + "\4");
  dir.write("1.jpg", noise(100));
  dir.write("2.jpg", noise(2 * base::mib));
  dir.write("a.log", "text\n");
  shell(dir, R"(mkdir in; zip -q0 model.zip model/data.pkl; mv model.zip in/last; zstd <core >in/crash.zst
    tar -cf in/shard-0.tar 1.jpg 2.jpg; tar -czf in/mixed.tgz a.log core)");
  const Seen seen = read_path(dir.path("in"));
  CHECK(seen.names() == "mixed.tgz/a.log");
  CHECK(seen.records() ==
        "crash.zst skipped: it is a core file\n"
        "last skipped: it is a checkpoint\n"
        "mixed.tgz/core skipped: it is a core file\n"
        "shard-0.tar skipped: it is a dataset\n");
}

}  // namespace gpuforensics::bundle
