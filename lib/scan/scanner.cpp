#include "scan/scanner.hpp"

#include <hs.h>

#include <cstdlib>
#include <exception>
#include <limits>
#include <mutex>
#include <new>
#include <numeric>

#include "base/cursor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace gpuforensics::scan {
namespace {

using CompiledDatabase = std::unique_ptr<hs_database_t, decltype(&hs_free_database)>;

constexpr std::string_view decoy = "\xff\xfe\xfd";

/// A null `platform` is this processor. Null if there are no literals.
CompiledDatabase compile_literals(const std::vector<Literal>& literals, const hs_platform_info_t* platform) {
  std::vector<const char*> texts;
  std::vector<std::size_t> sizes;
  std::vector<unsigned> flags;
  for (const Literal& literal : literals) {
    texts.push_back(literal.text.data());
    sizes.push_back(literal.text.size());
    flags.push_back(literal.caseless ? HS_FLAG_CASELESS : 0);
  }
  // Given many literals and no short one, the library tests only every fourth byte. In a log that lets so
  // much through to its slow check that a scan takes twice as long. The decoy is never reported.
  if (constexpr std::size_t many = 100; literals.size() >= many) {
    texts.push_back(decoy.data());
    sizes.push_back(decoy.size());
    flags.push_back(0);
  }
  std::vector<unsigned> ids(texts.size());
  std::iota(ids.begin(), ids.end(), 0U);
  hs_database_t* compiled = nullptr;
  hs_compile_error_t* failure = nullptr;
  if (!ids.empty() && hs_compile_lit_multi(texts.data(), flags.data(), ids.data(), sizes.data(),
                                           static_cast<unsigned>(ids.size()), HS_MODE_BLOCK, platform,
                                           &compiled, &failure) != HS_SUCCESS) {
    const std::string message = failure != nullptr ? failure->message : "this processor is not supported";
    hs_free_compile_error(failure);
    throw base::Error("", "cannot prepare the scanner: " + message,
                      "Check the patterns that were added. The processor needs SSE 4.2 or NEON.");
  }
  return {compiled, hs_free_database};
}

/// All that a compiled scanner depends on. No listing is the start of another.
std::string listing_of(const std::vector<Literal>& literals) {
  std::string listing = std::string(hs_version()) + '\n';
  for (const Literal& literal : literals)
    listing.append(std::to_string(literal.text.size()))
        .append(literal.caseless ? "~" : "=")
        .append(literal.text);
  return listing + '\n';
}

}  // namespace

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

  CompiledDatabase database{nullptr, hs_free_database};
  std::size_t count = 0;  // of what is sought, without the decoy
  std::mutex mutex;
  std::vector<Scratch> spare;
};

Scanner::Scanner(const std::vector<Literal>& literals, std::string_view prepared)
    : engine_(std::make_unique<Engine>()) {
  engine_->count = literals.size();
  hs_database_t* loaded = nullptr;
  was_prepared_ = !prepared.empty() && base::take(prepared, listing_of(literals)) &&
                  hs_deserialize_database(prepared.data(), prepared.size(), &loaded) == HS_SUCCESS;
  engine_->database =
      was_prepared_ ? CompiledDatabase(loaded, hs_free_database) : compile_literals(literals, nullptr);
}

std::string Scanner::prepare(const std::vector<Literal>& literals) {
  const hs_platform_info_t any_processor{};
  const CompiledDatabase database = compile_literals(literals, &any_processor);
  char* bytes = nullptr;
  std::size_t size = 0;
  if (!database || hs_serialize_database(database.get(), &bytes, &size) != HS_SUCCESS) return {};
  const std::unique_ptr<char, decltype(&std::free)> owner(bytes, std::free);
  return listing_of(literals).append(bytes, size);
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
    std::size_t count;
    std::exception_ptr failure;
  } call{context, callback, engine_->count, nullptr};
  const auto on_match = [](unsigned id, unsigned long long, unsigned long long end, unsigned, void* raw) {
    Call& pending = *static_cast<Call*>(raw);
    try {
      return id >= pending.count || pending.callback(pending.context, id, end) ? 0 : 1;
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
