#include "base/regex.hpp"

#include "support/support.hpp"

namespace gpuforensics::base {

TEST_CASE("a match is located from an offset, and what stands before the offset still counts") {
  const Regex number(R"(\b(\d)\d*)");
  const std::string_view text = "12 x34 56";
  CHECK(number.locate(text, 0) == "12");
  CHECK(number.locate(text, 1).value_or("").data() == text.data() + 7);
  CHECK_FALSE(number.locate(text, 8));
  CHECK_FALSE(number.locate(text, text.size() + 1));
  CHECK_FALSE(Regex().locate(text, 0));
}

}  // namespace gpuforensics::base
