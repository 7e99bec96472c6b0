#include "e2e/redact/workspace.hpp"

// The samples are synthetic. They have the formats of PBS and LSF, and invented names.
namespace gpuforensics::test {
namespace {

class SavedRecords : public Workspace {
 public:
  SavedRecords() { run("cp " + base::shell_quote(source_path("tests/e2e/batch/samples")) + "/* ."); }

  /// The job, its scheduler, how it ended, the cause and the node that is named.
  std::string judge(const std::string& arguments) const {
    const base::Json verdict = json("attribute " + arguments);
    std::vector<std::string> parts;
    for (const char* path :
         {"workload.id", "workload.scheduler", "terminal_state", "sub_domain", "root_cause.host"})
      parts.push_back(base::json_text(verdict, path));
    std::erase(parts, "");
    return base::join(parts, " ");
  }

  std::string value(const std::string& arguments, std::string_view path) const {
    return base::json_text(json("attribute " + arguments), path);
  }
};

TEST_CASE("each job in qstat's text has its own ending") {
  const SavedRecords saved;
  CHECK(saved.attempt("gpuforensics attribute qstat.txt").status == 2);
  CHECK(saved.judge("qstat.txt --job 8812.plover-pbs") == "8812 pbs timeout time_limit");
  CHECK(saved.judge("qstat.txt --job 8813") == "8813 pbs failed host_oom heron07");
  CHECK(saved.judge("qstat.txt --job 8814") == "8814 pbs cancelled cancelled");
  CHECK(saved.judge("qstat.json") == "8812 pbs timeout time_limit");
  saved.run("{ echo 'From last night:'; sed 's/Exit_status/\\x1b[31m&\\x1b[0m/' qstat.txt; } >titled.txt");
  CHECK(saved.judge("titled.txt --job 8812") == "8812 pbs timeout time_limit");
  // A terminal turns the tabs into spaces, and a mail program may indent it all.
  saved.run("expand qstat.txt | sed 's/^/  /; s/$/\\r/' >pasted.txt");
  for (const std::string file : {"qstat.txt", "qstat.json", "pasted.txt"}) {
    CAPTURE(file);
    CHECK(saved.value(file + " --job 8812", "workload.hosts") == "6");
  }
}

TEST_CASE("a job that prints its own record is still judged by its log") {
  const SavedRecords saved;
  const std::string raises =
      "printf 'Traceback (most recent call last):\\n  File \"a.py\", line 1, in <module>\\nValueError: "
      "empty\\n'";
  saved.run("{ sed '/^$/,$d; /Exit_status/d; /obittime/d; s/job_state = F/job_state = R/' qstat.txt; " +
            raises + "; } >train.log");
  CHECK(saved.value("train.log", "sub_domain") == "exception");
  CHECK(saved.value("train.log", "workload.hosts") == "6");
  saved.run("{ sed '/Exited with/,$d; s/Status <EXIT>/Status <RUN>/' bjobs.txt; " + raises +
            "; } >other.log");
  CHECK(saved.value("other.log", "sub_domain") == "exception");
}

TEST_CASE("PBS's logs tell of reruns and deletions") {
  const SavedRecords saved;
  CHECK(saved.judge("accounting.txt --job '8812[3].plover-pbs'") == "8812_3 pbs node_fail node_lost heron01");
  CHECK(saved.value("accounting.txt", "final_state") == "completed");
  CHECK(saved.judge("tracejob.txt") == "8812 pbs cancelled cancelled");
  CHECK(saved.value("tracejob.txt", "workload.hosts") == "2");
  // One of its nodes had gone down a minute before.
  CHECK(saved.value("tracejob.txt pbsnodes.txt", "root_cause.host") == "heron02");
}

TEST_CASE("LSF's records") {
  const SavedRecords saved;
  CHECK(saved.judge("bjobs.txt") == "8812_3 lsf timeout time_limit");
  CHECK(saved.value("bjobs.txt", "workload.hosts") == "6");
  CHECK(saved.judge("bhist.txt") == "8812 lsf node_fail node_lost heron01");
  CHECK(saved.value("bhist.txt", "final_state") == "completed");
  CHECK(saved.judge("bacct.txt --job 8812") == "8812 lsf failed host_oom");
  CHECK(saved.value("bacct.txt --job 8813", "terminal_state") == "completed");
  CHECK(saved.judge("bjobs.json") == "8812 lsf cancelled cancelled");
}

TEST_CASE("the report in an LSF log gives its nodes, unless other jobs have appended theirs") {
  const SavedRecords saved;
  const auto report = [](const std::string& id) {
    return "Subject: Job " + id +
           ": <fit> in cluster <main> Exited\n\n"
           "Job was executed on host(s) <4*heron01>, in queue <gpu>, as user <ada> in cluster <main>\n"
           "                            <4*heron02>\nStarted at Wed Mar  4 01:00:00 2026\n\nExited with exit "
           "code 1.\n";
  };
  saved.write("one.out", report("8812"));
  saved.write("two.out", report("8812") + report("8813"));
  CHECK(saved.value("one.out", "workload.hosts") == "2");
  CHECK(saved.value("one.out", "workload.start") == "2026-03-04T01:00:00Z");
  CHECK(saved.value("two.out", "workload.hosts") != "2");
}

TEST_CASE("a record without a year takes that of the job's log") {
  const SavedRecords saved;
  saved.write("train.8812.out", "2026-03-04 01:10:00 step 1 loss 2.1\n2026-03-04 01:19:00 step 2 loss 2.0\n");
  CHECK(saved.value("bacct.txt train.8812.out --job 8812", "workload.start") == "2026-03-04T01:00:00Z");
}

TEST_CASE("a host that is down now is no cause of a job that has its own, or that completed") {
  const SavedRecords saved;
  saved.run(
      "sed 's/TERM_OWNER[^\"]*//' bjobs.json >failed.json; sed 's/\"EXIT\"/\"DONE\"/' failed.json "
      ">done.json");
  saved.write(
      "train.8812.out",
      "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nValueError: empty\n");
  CHECK(saved.judge("failed.json bhosts.txt") == "8812 lsf failed node_lost heron02");
  CHECK(saved.value("failed.json bhosts.txt train.8812.out", "sub_domain") == "exception");
  CHECK(saved.value("done.json bhosts.txt", "domain") == "none");
}

TEST_CASE("redaction hides the names in these records, even where a line is wrapped inside one") {
  const SavedRecords saved;
  for (const std::string file : {"qstat.txt", "qstat.json", "accounting.txt", "tracejob.txt pbsnodes.txt",
                                 "bjobs.txt", "bhist.txt", "bacct.txt", "bjobs.json bhosts.txt"}) {
    CAPTURE(file);
    saved.run("rm -f out*; gpuforensics redact --job 8812 -o out.tar.zst " + file);
    const std::string sent = saved.run("tar -xOf out.tar.zst --wildcards '*/data/*' | tr -d ' \\t\\n'");
    for (const char* name : {"tvarga", "mwren", "oxbarrow", "okonkwe", "wintergreen", "plover", "quillon",
                             "sanderling", "dunlin", "heron", "tern-", "horse", "battery", "further"}) {
      CHECK_LACKS(sent, name);
    }
    for (const char* path : {"sub_domain", "terminal_state", "workload.hosts", "workload.attempts"})
      CHECK(saved.value("out.tar.zst", path) == saved.value(file + " --job 8812", path));
  }
}

TEST_CASE("a wrapped secret is hidden whole also deep in a job's log") {
  const SavedRecords saved;
  saved.run(
      "{ seq -f '2026-03-04 01:00:00 step %g loss 2.1' 900; sed '/^$/,$d' qstat.txt; cat bjobs.txt; } "
      ">train.log\n"
      "gpuforensics redact train.log -o out.tar.zst");
  CHECK_LACKS(saved.bytes_of("out.tar.zst"), "further");
}

}  // namespace
}  // namespace gpuforensics::test
