#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace gpuforensics::redact {

/// The anchors that no literal can stand for. shapes_test.cpp defines each by regular expressions.
enum class Shape {
  dotted_numbers,  // 10.0.0.1
  hex_groups,      // fe80::1, 0c:42:a1:5e, 0c-42-a1-5e-00-01
  number_range,    // [01-04
  number_list,     // [101, 2023 or ids: 101 2023
  unreadable,      // control bytes, or text in UTF-16
};

struct FoundShape {
  Shape shape = Shape::dotted_numbers;
  std::size_t end = 0;
};

/// Every place that has a shape, in the order in which they begin. They may overlap.
std::vector<FoundShape> find_shapes(std::string_view text);

}  // namespace gpuforensics::redact
