#include "extract/log/progress.hpp"

#include <algorithm>

#include "base/collections.hpp"

namespace gpuforensics::extract {
namespace {

using Topic = LineShape::Topic;
using Unit = Counter::Unit;

/// A training loop prints a handful of shapes. These leave room for the noise between them.
constexpr std::size_t series_kept = 192;
constexpr std::size_t series_kept_for_a_writer = 4;
constexpr std::size_t familiar_shapes_kept = 1024;

/// The counters that say how far a line's work has come, outermost first: those with a name or a total, or
/// else its first two numbers.
class Position {
 public:
  explicit Position(const LineShape& shape) {
    for (const Counter& counter : shape.counters()) {
      if (counter.unit != Unit::unnamed || counter.total > 0) counters_.add(counter);
    }
    const std::span<const Counter> all = shape.counters();
    is_bare_ = counters().empty();
    for (std::size_t i = 0; is_bare_ && i < std::min<std::size_t>(all.size(), 2); ++i) counters_.add(all[i]);
  }

  std::span<const Counter> counters() const { return counters_.counters(); }
  bool is_bare() const { return is_bare_; }
  bool is_at_total() const {
    return !counters().empty() &&
           !has([](const Counter& counter) { return counter.total == 0 || counter.value < counter.total; });
  }

  /// The first counter that differs from its predecessor's says by how much the work has moved.
  double since(const Position& earlier) const {
    for (std::size_t i = 0; i < std::min(counters().size(), earlier.counters().size()); ++i) {
      if (const double change = counters()[i].value - earlier.counters()[i].value; change != 0) return change;
    }
    return 0;
  }

  /// Whether another line is due, if the work goes on by `stride`. Counting may start from 0 or from 1, and a
  /// long stride only means that lines in between were not read.
  bool has_room_for(double stride) const {
    const bool has_total = has([](const Counter& counter) { return counter.total > 0; });
    return !has_total || has([stride](const Counter& counter) {
      return counter.value + std::max(1.0, std::min(stride, counter.total / 8)) < counter.total;
    });
  }

  /// The one that moves most often.
  const Counter& innermost() const {
    const auto inner = std::find_if(counters().begin(), counters().end(),
                                    [](const Counter& counter) { return counter.unit != Unit::epoch; });
    return inner != counters().end() ? *inner : counters().front();
  }

 private:
  template <typename Test>
  bool has(Test test) const {
    return std::any_of(counters().begin(), counters().end(), test);
  }

  LineShape counters_;
  bool is_bare_ = false;
};

/// The less a line says about what it counts, the longer it must keep rising to be believed. Lists of layers,
/// processes and files are numbered too.
std::optional<std::uint64_t> rises_needed(const LineShape& shape, const Position& position) {
  if (shape.has_named_counter()) return 1;
  if (!position.is_bare()) return shape.has_measurement ? 1 : 2;
  if (shape.has_path) return std::nullopt;
  if (shape.has_measurement) return 6;
  return shape.has_words ? std::optional<std::uint64_t>(16) : std::nullopt;
}

}  // namespace

Advance ProgressTracker::read(const LineShape& shape, std::size_t writer, std::uint64_t line,
                              bool is_declared) {
  if (last_move_ > 0 && first_seen_.size() < familiar_shapes_kept) first_seen_.try_emplace(shape.hash, line);
  const Position position(shape);
  const std::optional<std::uint64_t> needed = rises_needed(shape, position);
  if (!is_declared && (position.counters().empty() || !needed || shape.topic > Topic::preparation)) return {};

  make_room(writer);
  const std::uint64_t key = base::Hash{}(std::tuple(shape.hash, shape.writer_hash, writer));
  const auto [entry, is_new] = series_.try_emplace(key, Series{.last = shape, .first_line = line});
  Series& series = entry.value();
  const double change = position.since(Position(series.last));
  series.last = shape;
  if (change != 0) series.rises = change > 0 ? series.rises + 1 : 0;
  const bool was_established = series.is_established;
  series.is_established |= is_declared || series.rises >= needed.value_or(0);
  if (!series.is_established) {
    // A bar's last line is often worded differently, with the time taken in place of the time left.
    if (position.is_at_total() && position.innermost().total == last_total_) {
      has_work_left_ = false;
      last_is_at_total_ = true;
    }
    return {};
  }

  // A server's line shows life without counting anything.
  const bool moved = !was_established || change != 0 || position.is_bare();
  Advance advance{.is_progress = true,
                  .moved = moved,
                  .fell = was_established && change < 0 && !position.is_bare(),
                  .first_line = series.first_line,
                  .series = key,
                  .moves = series.moves += moved ? 1 : 0};
  if (!moved) return advance;
  last_move_ = line;
  series.has_fallen |= advance.fell;
  has_work_left_ = position.has_room_for(change);
  counts_openly_ = !position.is_bare();
  last_is_at_total_ = position.is_at_total() || !has_work_left_;
  if (!position.is_bare() && shape.topic == Topic::work) {
    advance.step = position.innermost();
    last_total_ = advance.step->total;
    series.highest = std::max({series.highest, advance.step->value, advance.step->total});
  }
  return advance;
}

bool ProgressTracker::is_familiar(const LineShape& shape) const {
  const std::uint64_t* line = base::lookup(first_seen_, shape.hash);
  return line != nullptr && *line <= last_move_;
}

bool ProgressTracker::has_finished() const {
  if (!last_is_at_total_) return false;
  // The loop over epochs is the outermost. Without one, an evaluation's bar is shorter than the training's.
  const auto extent = [](const Series& series) {
    const Position position(series.last);
    return std::pair(position.counters().front().unit == Unit::epoch, series.highest);
  };
  std::pair<bool, double> widest{};
  bool has_finished = false;
  for (const auto& [key, series] : series_) {
    if (series.highest == 0 || Position(series.last).counters().empty() || extent(series) < widest) continue;
    const bool is_done = !series.has_fallen && Position(series.last).is_at_total();
    has_finished = extent(series) > widest ? is_done : has_finished || is_done;
    widest = extent(series);
  }
  return has_finished;
}

void ProgressTracker::make_room(std::size_t writer) {
  writers_ = std::max(writers_, writer + 1);
  const std::size_t most = series_kept + series_kept_for_a_writer * writers_;
  if (series_.size() < most) return;
  for (auto entry = series_.begin(); entry != series_.end();)
    entry = entry->second.is_established ? std::next(entry) : series_.erase(entry);
  if (series_.size() > most / 2) series_.clear();
}

}  // namespace gpuforensics::extract
