#include "base/system/pipeline.hpp"

#include <atomic>
#include <latch>
#include <numeric>

#include "support/support.hpp"

namespace gpuforensics::base {

TEST_CASE("a pipeline finishes its items in order on the caller's thread, with only so many under way") {
  constexpr int count = 2000;
  const std::thread::id caller = std::this_thread::get_id();
  std::vector<int> in_order(count);
  std::iota(in_order.begin(), in_order.end(), 0);
  for (const unsigned threads : {1U, 2U, 8U}) {
    for (const int most : {1, 3, 64}) {
      ThreadPool pool(threads);
      std::vector<int> results(count, -1);
      std::vector<int> finished;
      std::atomic<int> under_way = 0;
      int peak = 0;
      int fetched = 0;
      run_pipeline(pool, static_cast<std::size_t>(most), [&]() -> std::optional<PipelineItem> {
        if (fetched == count) return std::nullopt;
        peak = std::max(peak, ++under_way);
        const int item = fetched++;
        const auto work = [&results, item] {
          if (item % 7 == 0) std::this_thread::yield();
          results[item] = item;
        };
        const auto finish = [&, item] {
          finished.push_back(std::this_thread::get_id() == caller ? results[item] : -1);
          --under_way;
        };
        return PipelineItem{work, finish};
      });
      CHECK(finished == in_order);
      CHECK(peak <= most);
    }
  }
}

TEST_CASE("a failure in any step ends a pipeline, and no later item is finished") {
  for (const std::string failing : {"fetch", "work", "finish"}) {
    for (const unsigned threads : {1U, 4U}) {
      ThreadPool pool(threads);
      int fetched = 0;
      int finished = 0;
      const auto step = [&](const std::string& name, int item) {
        if (name == failing && item == 100) throw Error("", name + " broke", "Mend it.");
      };
      const auto next = [&]() -> std::optional<PipelineItem> {
        const int item = fetched++;
        step("fetch", item);
        const auto finish = [&, item] {
          step("finish", item);
          ++finished;
        };
        return PipelineItem{[&step, item] { step("work", item); }, finish};
      };
      CHECK_CONTAINS(test::error_from([&] { run_pipeline(pool, 8, next); }), failing + " broke");
      CHECK(finished <= 100);
      CHECK(finished > 100 - 8);
    }
  }
}

TEST_CASE("a pipeline works on two items at once if a thread is idle") {
  ThreadPool pool(2);
  while (!pool.has_idle_thread()) std::this_thread::yield();
  std::latch both_at_work(2);
  int fetched = 0;
  int finished = 0;
  run_pipeline(pool, 4, [&]() -> std::optional<PipelineItem> {
    if (fetched++ == 2) return std::nullopt;
    return PipelineItem{[&] { both_at_work.arrive_and_wait(); }, [&] { ++finished; }};
  });
  CHECK(finished == 2);
}

TEST_CASE("pipelines within the tasks of one pool all come to an end") {
  ThreadPool pool(3);
  std::vector<int> sums(40);
  parallel_for(pool, sums.size(), [&](std::size_t index) {
    int fetched = 0;
    run_pipeline(pool, 4, [&]() -> std::optional<PipelineItem> {
      if (fetched == 100) return std::nullopt;
      return PipelineItem{[] {}, [&sum = sums[index], item = ++fetched] { sum += item; }};
    });
  });
  CHECK(sums == std::vector<int>(40, 5050));
}

}  // namespace gpuforensics::base
