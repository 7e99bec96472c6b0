#include "extract/dispatch/identify.hpp"

#include <algorithm>

#include "base/cursor.hpp"
#include "base/encoding.hpp"
#include "extract/classify/classify.hpp"

namespace gpuforensics::extract {

Identity identify(const Readers& readers, std::string_view name, std::string_view head) {
  Classification text = classify(name, head);
  // No reader is offered such a file, since it can quote any format.
  if (text.type == TextType::own_report || text.type == TextType::source || text.type == TextType::document)
    return {text};
  head = head.substr(0, short_head_bytes);
  head = base::without_bom(head);
  const auto reader = std::find_if(readers.documents.begin(), readers.documents.end(),
                                   [&](const DocumentReader& one) { return one.recognises(name, head); });
  if (reader == readers.documents.end()) return {text};
  return {{TextType::unknown, "it has a known format"}, &*reader};
}

}  // namespace gpuforensics::extract
