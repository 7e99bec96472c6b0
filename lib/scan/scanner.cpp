#include "scan/scanner.hpp"

#include <hs.h>

#include <exception>
#include <limits>
#include <mutex>
#include <new>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpuforensics::scan {

struct Scanner::Engine {
  using Scratch = std::unique_ptr<hs_scratch_t, decltype(&hs_free_scratch)>;

  Scratch borrow() {
    const std::lock_guard lock(mutex);
    if (spare.empty()) {
      hs_scratch_t* scratch = nullptr;
      if (hs_alloc_scratch(database.get(), &scratch) != HS_SUCCESS) throw std::bad_alloc();
      return {scratch, hs_free_scratch};
    }
    Scratch scratch = std::move(spare.back());
    spare.pop_back();
    return scratch;
  }

  void give_back(Scratch scratch) {
    const std::lock_guard lock(mutex);
    spare.push_back(std::move(scratch));
  }

  /// `compile` is given the ids, and where to put its result or its error.
  template <typename Compile>
  void prepare(std::size_t count, Compile compile) {
    if (count == 0) return;
    std::vector<unsigned> ids(count);
    std::iota(ids.begin(), ids.end(), 0U);
    hs_database_t* compiled = nullptr;
    hs_compile_error_t* failure = nullptr;
    if (compile(ids, &compiled, &failure) != HS_SUCCESS) {
      const std::string message = failure != nullptr ? failure->message : "this processor is not supported";
      hs_free_compile_error(failure);
      throw base::Error("", "cannot prepare the scanner: " + message,
                        "Check the patterns that were added. The processor needs SSE 4.2 or NEON.");
    }
    database.reset(compiled);
  }

  std::unique_ptr<hs_database_t, decltype(&hs_free_database)> database{nullptr, hs_free_database};
  std::mutex mutex;
  std::vector<Scratch> spare;
};

Scanner::Scanner(const std::vector<Literal>& literals) : engine_(std::make_unique<Engine>()) {
  std::vector<const char*> texts;
  std::vector<std::size_t> sizes;
  std::vector<unsigned> flags;
  for (const Literal& literal : literals) {
    texts.push_back(literal.text.data());
    sizes.push_back(literal.text.size());
    flags.push_back(literal.caseless ? HS_FLAG_CASELESS : 0);
  }
  engine_->prepare(texts.size(), [&](const std::vector<unsigned>& ids, auto* database, auto* failure) {
    return hs_compile_lit_multi(texts.data(), flags.data(), ids.data(), sizes.data(),
                                static_cast<unsigned>(ids.size()), HS_MODE_BLOCK, nullptr, database, failure);
  });
}

Scanner::Scanner(const Shapes& shapes) : engine_(std::make_unique<Engine>()) {
  const std::vector<unsigned> flags(shapes.expressions.size(), HS_FLAG_CASELESS);
  engine_->prepare(flags.size(), [&](const std::vector<unsigned>& ids, auto* database, auto* failure) {
    return hs_compile_multi(shapes.expressions.data(), flags.data(), ids.data(),
                            static_cast<unsigned>(ids.size()), HS_MODE_BLOCK, nullptr, database, failure);
  });
}

Scanner::~Scanner() = default;

bool Scanner::scan_with(std::string_view text, void* context, Callback callback) const {
  if (!engine_->database || text.empty()) return true;
  if (text.size() > std::numeric_limits<unsigned>::max()) {
    throw base::Error("", "cannot scan " + base::format_size(text.size()) + " of text at once",
                      "Lower --max-document.");
  }
  // An exception must not unwind through the C library.
  struct Call {
    void* context;
    Callback callback;
    std::exception_ptr failure;
  } call{context, callback, nullptr};
  const auto on_match = [](unsigned id, unsigned long long, unsigned long long end, unsigned, void* raw) {
    Call& pending = *static_cast<Call*>(raw);
    try {
      return pending.callback(pending.context, id, end) ? 0 : 1;
    } catch (...) {
      pending.failure = std::current_exception();
      return 1;
    }
  };
  Engine::Scratch scratch = engine_->borrow();
  const hs_error_t result = hs_scan(engine_->database.get(), text.data(), static_cast<unsigned>(text.size()),
                                    0, scratch.get(), on_match, &call);
  engine_->give_back(std::move(scratch));
  if (call.failure) std::rethrow_exception(call.failure);
  if (result != HS_SUCCESS && result != HS_SCAN_TERMINATED) {
    throw base::Error("", "the scanner failed with code " + std::to_string(result), "Please report it.");
  }
  return result == HS_SUCCESS;
}

}  // namespace gpuforensics::scan
