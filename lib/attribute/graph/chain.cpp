#include "attribute/graph/chain.hpp"

namespace gpuforensics::attribute {
namespace {

/// The same error on two ranks, or the same Xid on two GPUs, is one fault seen twice.
bool are_alike(const JudgedEvent& a, const JudgedEvent& b) {
  return a.kind == b.kind && a.mechanism == b.mechanism && a.stored("code") == b.stored("code") &&
         a.stored("exception") == b.stored("exception") && a.stored("cause") == b.stored("cause");
}

}  // namespace

const JudgedEvent* cause_of(const JudgedEvent& item) {
  const JudgedEvent* cause = item.explained_by;
  while (cause != nullptr && cause->state == JudgedEvent::State::merged) cause = cause->explained_by;
  return cause != nullptr && cause->is_live() ? cause : nullptr;
}

const JudgedEvent& origin_of(const JudgedEvent& item) {
  const JudgedEvent* origin = &item;
  while (const JudgedEvent* cause = cause_of(*origin)) origin = cause;
  return *origin;
}

bool may_explain(const JudgedEvent& cause, const JudgedEvent& effect) {
  if (cause.is_bystander || are_alike(cause, effect) || cause.follows_from(effect)) return false;
  const bool are_rivals = cause.mechanism == extract::Mechanism::exception &&
                          effect.mechanism == cause.mechanism && cause.level == effect.level &&
                          !precedes(cause, effect);
  if (are_rivals) return false;
  const bool demotes = effect.role == extract::Role::fault;
  if (cause.is_live_fault())
    return !demotes || cause.mechanism != effect.mechanism || outranks(cause, effect);
  // The cause is no fault, and nothing explains it. It may explain others only as a symptom, such as a wait:
  // not if a rule has set it aside.
  if (cause_of(cause) == nullptr) return cause.mechanism >= extract::Mechanism::wait;
  // The cause is itself explained by something. Linking to it must not change which fault is the root cause,
  // so its origin must be a fault that outranks the effect anyway.
  const JudgedEvent& origin = origin_of(cause);
  return origin.is_live_fault() && (!demotes || outranks(origin, effect));
}

}  // namespace gpuforensics::attribute
