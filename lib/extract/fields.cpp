#include "extract/fields.hpp"

#include <cstring>

#include "base/text.hpp"

namespace gpuforensics::extract {
namespace {

struct EntrySizes {
  std::uint32_t name;
  std::uint32_t value;
};

}  // namespace

Fields::Entry Fields::Iterator::operator*() const {
  EntrySizes sizes{};
  std::memcpy(&sizes, at_, sizeof sizes);
  const char* name = at_ + sizeof sizes;
  return {{name, sizes.name}, {name + sizes.name, sizes.value}};
}

Fields::Iterator& Fields::Iterator::operator++() {
  const std::string_view value = (**this).second;
  at_ = value.data() + value.size();
  return *this;
}

Fields::Fields(std::initializer_list<Entry> entries) {
  for (const auto& [name, value] : entries) set(name, value);
}

std::string_view Fields::get(std::string_view name) const {
  if ((name_bits_ & bit_of(name)) == 0) return {};
  for (const auto& [known, value] : *this) {
    if (known == name) return value;
  }
  return {};
}

std::optional<std::int64_t> Fields::number(std::string_view name) const { return base::parse_int(get(name)); }

void Fields::set(std::string_view name, std::string_view value) {
  // Either argument may be a view of this buffer, so the entry is packed before anything moves.
  std::string entry;
  if (!value.empty()) {
    const EntrySizes sizes{static_cast<std::uint32_t>(name.size()), static_cast<std::uint32_t>(value.size())};
    entry.reserve(sizeof sizes + name.size() + value.size());
    entry.append(reinterpret_cast<const char*>(&sizes), sizeof sizes).append(name).append(value);
  }
  const std::string_view old = get(name);
  if (old.empty()) {
    name_bits_ |= entry.empty() ? 0 : bit_of(name);
    packed_ += entry;
    return;
  }
  const std::size_t head = sizeof(EntrySizes) + name.size();
  packed_.replace(static_cast<std::size_t>(old.data() - packed_.data()) - head, head + old.size(), entry);
}

}  // namespace gpuforensics::extract
