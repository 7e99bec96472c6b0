#include "io/member.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

#include "io/sources.hpp"

namespace gpuforensics::bundle {

void for_each_file(base::ThreadPool& pool, Purpose purpose, const std::vector<std::uint64_t>& sizes,
                   const std::function<void(std::size_t)>& read) {
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  // Large files start first, so that none is left to run alone at the end.
  const auto small =
      std::stable_partition(order.begin(), order.end(), [&](std::size_t i) { return is_large(sizes[i]); });
  const auto alone = static_cast<std::size_t>(purpose == Purpose::copying ? small - order.begin() : 0);
  for (std::size_t i = 0; i < alone; ++i) read(order[i]);
  base::parallel_for(pool, order.size() - alone, [&](std::size_t i) { read(order[alone + i]); });
}

MemberDispatcher::MemberDispatcher(base::ThreadPool* pool) {
  if (pool != nullptr && pool->threads() > 1) group_.emplace(*pool);
}

void MemberDispatcher::run(std::optional<std::uint64_t> size, ByteSource& source,
                           std::function<void(ByteSource&)> work) {
  if (!group_ || !size || is_large(size)) {
    wait();
    work(source);
    return;
  }
  auto copy = std::make_shared<Buffer>(*size);
  copy->fill_from(source);
  group_->run([copy = std::move(copy), work = std::move(work)] {
    PrefixedSource held(copy->view());
    work(held);
  });
}

void MemberDispatcher::wait() {
  if (group_) group_->wait();
}

}  // namespace gpuforensics::bundle
