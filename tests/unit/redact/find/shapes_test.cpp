#include "redact/find/shapes.hpp"

#include <array>
#include <set>

#include "unit/redact/fakes.hpp"

namespace gpuforensics::test {
namespace {

/// In the order of Shape. A shape has an expression for each way in which it can start.
const std::array<std::vector<std::string>, 5> shape_definitions{{
    {R"(\d\.\d{1,3}\.\d{1,3}\.\d)"},
    {"(?::[0-9a-f]{1,4}){2}:[0-9a-f]", "[0-9a-f]::", "::ffff:", "(?:-[0-9a-f]{2}){5}"},
    {R"(\[\d{1,9}[-,]\d)"},
    {R"([\[(] {0,6}-?\d{1,6}(?:, {0,6}| {1,6})-?\d)", R"((?:ids|labels|tokens)[:=] \d{1,6} \d)",
     R"(\d{3}(?:, {1,6}\d{1,6}){2}, )"},
    {R"([\x01-\x06\x10-\x19])", R"((?:\x00[ -~]){3}\x00)"},
}};

using ShapeEnds = std::set<std::pair<std::size_t, std::size_t>>;

ShapeEnds shapes_by_definition(std::string_view text) {
  ShapeEnds ends;
  for (std::size_t shape = 0; shape < shape_definitions.size(); ++shape) {
    for (const std::string& definition : shape_definitions.at(shape)) {
      const base::Regex regex("(?i)" + definition);
      for (std::size_t from = 0; const auto whole = regex.locate(text, from);) {
        from = static_cast<std::size_t>(whole->data() - text.data()) + 1;
        ends.emplace(shape, from - 1 + whole->size());
      }
    }
  }
  return ends;
}

ShapeEnds shapes_found(std::string_view text) {
  ShapeEnds ends;
  for (const auto& [shape, end] : redact::find_shapes(text))
    ends.emplace(static_cast<std::size_t>(shape), end);
  return ends;
}

const std::vector<std::string> shape_examples{"10.20.300.4",
                                              "fe80:1:Ab2:c",
                                              "a::",
                                              " ::FFFF:",
                                              "0a-1b-2c-3d-4e-5f",
                                              "[123456789-1",
                                              "[1,2",
                                              "(      -100,      -1",
                                              "[ 1 2",
                                              "input_IDS= 12 3",
                                              "labels: 1 2",
                                              "tokens: 123456 7",
                                              "101,   22, 3, ",
                                              "\x06",
                                              "\x10",
                                              std::string("\0a\0 \0~\0", 7)};

}  // namespace

TEST_CASE("each shape is found at every offset, also at the very end of a text") {
  for (const std::string& example : shape_examples) {
    CAPTURE(example);
    const ShapeEnds alone = shapes_by_definition(example);
    REQUIRE_FALSE(alone.empty());
    for (std::size_t offset = 0; offset < 70; ++offset) {
      ShapeEnds moved;
      for (const auto& [shape, end] : alone) moved.emplace(shape, offset + end);
      for (const std::size_t after : {0, 50})
        CHECK(shapes_found(std::string(offset, 'x') + example + std::string(after, 'x')) == moved);
    }
  }
}

TEST_CASE("in text full of near misses, the shapes are those that their expressions give") {
  const std::string_view bytes("0123456789abfFgs.:-,[(]=   \0\x01\x07\x19\x1a\xff\n", 34);
  Fakes fakes(22);
  std::string text;
  while (text.size() < 300'000) {
    std::string piece = shape_examples[fakes.below(shape_examples.size())];
    for (std::size_t changes = fakes.below(3); changes > 0; --changes)
      piece.replace(fakes.below(piece.size() + 1), fakes.below(2), fakes.below(3), bytes[fakes.below(34)]);
    text += piece;
  }
  const ShapeEnds expected = shapes_by_definition(text);
  CHECK(expected.size() > 10'000);
  CHECK((shapes_found(text) == expected));
}

}  // namespace gpuforensics::test
