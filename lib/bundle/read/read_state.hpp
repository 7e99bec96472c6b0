#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "bundle/read/bag_reader.hpp"
#include "bundle/read/budget.hpp"
#include "bundle/read/input.hpp"
#include "io/member.hpp"

namespace gpuforensics::bundle {

/// What the threads that read one input share: its limits and the report.
class ReadState {
 public:
  ReadState(const Input& input, base::ThreadPool& pool) : input_(input), pool_(pool), budget_(input) {}

  const Input& input() const { return input_; }
  base::ThreadPool& pool() { return pool_; }
  Budget& budget() { return budget_; }

  /// False, with a record, if `name` is another job's.
  bool is_wanted(const std::string& name);
  /// Passes `source` on to `sink`, unless it is no evidence; then it gets a record. `tail` is for `screen`.
  void offer(const Member& member, ByteSource& source, const MemberSink& sink, std::string_view tail = {});

  /// Whether `is_wanted` or `offer` has turned anything down.
  bool left_anything_out() const { return left_out_; }

  void add_record(Record record);
  /// Takes over a bundle's records and problems. `rename` gives what its artifacts are called here.
  void add_bundle(const std::string& name, BagContents contents, bool nested,
                  const std::function<std::string(const std::string&)>& rename);

  InputReport finish();

 private:
  const Input& input_;
  base::ThreadPool& pool_;
  Budget budget_;
  std::atomic<bool> left_out_ = false;
  std::mutex mutex_;
  InputReport report_;
  std::vector<BundleInfo> nested_bundles_;
};

}  // namespace gpuforensics::bundle
