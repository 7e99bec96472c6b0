#include <fmt/core.h>

#include <algorithm>
#include <istream>
#include <streambuf>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "telemetry/formats/formats.hpp"

namespace gpuforensics::telemetry {
namespace {

/// Feeds the JSON parser, and knows the line that it has reached.
class CountingBuffer : public std::streambuf {
 public:
  explicit CountingBuffer(bundle::ByteSource& source) : source_(source), block_(64 * base::kib) {}

  std::uint64_t line() {
    line_ += std::count(counted_, gptr(), '\n');
    counted_ = gptr();
    return line_;
  }

 protected:
  int_type underflow() override {
    line();
    const std::size_t got = source_.read(block_.data(), block_.size());
    counted_ = block_.data();
    setg(counted_, counted_, counted_ + got);
    return got == 0 ? traits_type::eof() : traits_type::to_int_type(block_.front());
  }

 private:
  bundle::ByteSource& source_;
  std::vector<char> block_;
  char* counted_ = nullptr;
  std::uint64_t line_ = 1;
};

/// Collects each `{"metric": {…}, "values": [[time, "value"], …]}`, wherever it is nested. An answer can be
/// far larger than memory, so no document is built.
class AnswerVisitor : public nlohmann::json_sax<base::Json> {
 public:
  AnswerVisitor(CountingBuffer& input, std::uint64_t most_nesting, FileSamples& file)
      : input_(input), most_nesting_(most_nesting), file_(file) {}

  bool null() override { return scalar({}); }
  bool boolean(bool value) override {
    if (value && key_ == "isPartial") file_.problems.emplace_back("the server marked its reply as partial");
    return true;
  }
  bool binary(binary_t& /*value*/) override { return true; }
  bool number_integer(number_integer_t value) override { return scalar(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return scalar(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return scalar(text); }
  bool string(string_t& text) override { return scalar(text); }

  bool key(string_t& name) override {
    key_ = name;
    return true;
  }

  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_array() override { return close(); }
  bool end_object() override { return close(); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::detail::exception& /*error*/) override {
    file_.problems.push_back(fmt::format("its JSON is broken or cut short at line {}", input_.line()));
    return false;
  }

  /// How many series had no name, as the result of an expression has none.
  std::uint64_t unnamed() const { return unnamed_; }

 private:
  enum class Inside : char { other, labels, samples, warnings };

  struct Sample {
    std::string time;
    std::string value;
    std::uint64_t line = 1;
  };

  bool open() {
    Inside inside = key_ == "metric" ? Inside::labels : Inside::other;
    if (key_ == "values" || key_ == "value" || (!path_.empty() && path_.back() == Inside::samples)) {
      inside = Inside::samples;
    }
    if (key_ == "warnings") inside = Inside::warnings;
    if (inside == Inside::labels) series_depth_ = path_.size();
    path_.push_back(inside);
    key_.clear();
    has_time_ = false;
    if (path_.size() <= most_nesting_) return true;
    file_.problems.emplace_back("its JSON is nested more deeply than --max-nesting allows");
    return false;
  }

  bool close() {
    if (path_.size() == series_depth_) add_series();
    path_.pop_back();
    key_.clear();
    return true;
  }

  bool scalar(const std::string& text) {
    const Inside inside = path_.empty() ? Inside::other : path_.back();
    if (inside == Inside::labels) {
      if (key_ == "__name__") metric_ = text;
      labels_.set(meaning_of_label(key_), text);
    } else if (inside == Inside::samples) {
      if (has_time_) samples_.back().value = text;
      if (!has_time_) samples_.push_back({text, {}, input_.line()});
      has_time_ = !has_time_;
    } else if (inside == Inside::warnings) {
      file_.problems.push_back("the server warned that its reply may be partial: " +
                               base::shorten(text, 200));
    } else if (key_ == "error") {
      file_.problems.push_back("Prometheus answered: " + base::shorten(text, 200));
    }
    return true;
  }

  void add_series() {
    if (metric_.empty()) {
      ++unnamed_;
    } else {
      FileSamples::Series series = file_.declare(metric_, labels_);
      for (const Sample& sample : samples_) add_sample(series, sample);
    }
    metric_.clear();
    labels_ = {};
    samples_.clear();
    series_depth_ = 0;
  }

  void add_sample(FileSamples::Series& series, const Sample& sample) {
    const auto time = file_.time_of(sample.time, true);
    if (!time) return file_.reject(sample.line, "has a sample with no time");
    ++file_.rows;
    const std::string text = fmt::format("[{},\"{}\"]", sample.time, sample.value);
    file_.add(series, {*time, sample.line, text}, base::parse_double(sample.value));
  }

  CountingBuffer& input_;
  std::uint64_t most_nesting_;
  FileSamples& file_;
  std::vector<Inside> path_;
  std::string key_;
  std::uint64_t unnamed_ = 0;

  // The series being read.
  std::size_t series_depth_ = 0;
  std::string metric_;
  Labels labels_;
  std::vector<Sample> samples_;
  bool has_time_ = false;
};

}  // namespace

bool is_api_answer(std::string_view head) {
  head = base::trim(head);
  if (!head.starts_with('{') && !head.starts_with('[')) return false;
  // Tools that sort keys put "resultType" after all the series.
  const std::string_view start = head.substr(0, 4 * base::kib);
  // Loki answers a query for log lines in the same frame.
  if (base::contains_any(start, {"\"streams\"", "\"stream\""}) && !base::contains(start, "\"metric\""))
    return false;
  return base::contains(start, "\"resultType\"") ||
         (base::contains(start, "\"errorType\"") && base::contains(start, "\"status\"")) ||
         (base::contains(start, "\"metric\"") && base::contains(start, "\"__name__\""));
}

void read_api_answers(bundle::ByteSource& source, const base::Limits& limits, FileSamples& file) {
  CountingBuffer buffer(source);
  std::istream stream(&buffer);
  stream.exceptions(std::ios::badbit);
  AnswerVisitor visitor(buffer, limits.nesting, file);
  while (!(stream >> std::ws).eof() &&
         base::Json::sax_parse(stream, &visitor, base::Json::input_format_t::json, /*strict=*/false)) {
  }
  if (visitor.unnamed() > 0) {
    file.problems.push_back(
        fmt::format("it holds {} with no metric name, as an expression such as rate() gives",
                    base::counted(visitor.unnamed(), "series", "series")));
  }
}

}  // namespace gpuforensics::telemetry
