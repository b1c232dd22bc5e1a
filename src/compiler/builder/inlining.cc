// What to inline: the more often a call runs, the larger its target may be.
#include <algorithm>

#include "compiler/builder/intrinsics.h"
#include "compiler/builder/parser.h"

namespace coldbrew::hir {
namespace {

struct SizeLimit {
  double executions;
  uint32_t bytes;
};
constexpr SizeLimit kSizeLimits[] = {{4000, 300}, {1000, 130}, {200, 60}, {20, 28}, {0, 10}};
// No larger than the call that it replaces.
constexpr uint32_t kTrivialBytes = 10;

// From the first of these sizes the graph takes ever smaller methods, and from the last none.
constexpr uint32_t kCrowdedNodes = 1500;
constexpr uint32_t kFullNodes = 6000;
constexpr uint32_t kMaxNodes = 30'000;

constexpr uint32_t kMaxDepth = 12;
constexpr uint32_t kMaxForcedDepth = 48;

// Guesses for a method that has no profile.
constexpr double kCallsInLoop = 4;
constexpr double kCallsElsewhere = 0.6;

}  // namespace

double Parser::ExecutionsOfCall() const {
  if (emit_.block()->cold) return 0;
  // Lambda forms are shared, and their profiles say little of any one use.
  bool is_looping = caller_ == nullptr && options_.loop_entry.has_value();
  if (profile_ == nullptr || (profile_->invocations == 0 && !is_looping) || (is_forced_ && method_->is_hidden)) {
    return executions_ * (block_->is_in_loop ? kCallsInLoop : is_forced_ ? 1 : kCallsElsewhere);
  }
  double count = 0;
  for (uint32_t row = 0; row <= MethodProfile::kTypeRows; ++row) count += CountAt(bci_ + row);
  return executions_ * count / std::max(profile_->invocations, 1U);
}

bool Parser::ShouldInline(Method* target, const Invocation& call) const {
  if (!target->runs_bytecode() || target->dont_inline || target->changes_current_thread) return false;
  const uint32_t nodes = emit_.graph().node_count();
  if (nodes > kMaxNodes || depth_ >= kMaxForcedDepth) return false;
  const bool is_forced = target->force_inline && call.honours_force_inline;
  uint32_t limit =
      std::ranges::find_if(kSizeLimits, [&](SizeLimit tier) { return call.executions >= tier.executions; })->bytes;
  if (nodes > kCrowdedNodes) limit = limit * kCrowdedNodes / nodes * kCrowdedNodes / nodes;
  if (nodes > kFullNodes || limit < kTrivialBytes) limit = kTrivialBytes;
  if ((!is_forced && target->code_length > 4 * limit) || !CanCompile(target)) return false;

  uint32_t copies = 0;
  uint32_t chosen_depth = 0;
  for (const Parser* parser = this; parser != nullptr; parser = parser->caller_) {
    copies += parser->method_ == target ? 1 : 0;
    chosen_depth += parser->is_forced_ ? 0 : 1;
  }
  if (is_forced) return copies < 2 || target->is_hidden;
  uint32_t cost = compilation_.compiler.InliningCostOf(target) + (target->is_synchronized() ? 2 * kTrivialBytes : 0);
  if (chosen_depth > kMaxDepth || copies > 0)
    limit = std::min(limit, copies == 1 ? kSizeLimits[2].bytes : kTrivialBytes);
  return cost <= limit && copies < 2;
}

void Parser::Inline(Method* target, Invocation& call) {
  compilation_.inlined_calls.push_back({target, call.executions / options_.executions});
  Parser callee(compilation_, this, target, call.executions);
  callee.is_forced_ = target->force_inline && call.honours_force_inline;
  for (Arrival& arrival : callee.Parse(call.arguments)) call.outcomes.push_back(std::move(arrival));
}

bool Parser::TryIntrinsic(Method* target, Invocation& call) {
  Intrinsic intrinsic = FindIntrinsic(target);
  if (intrinsic == nullptr) return false;
  IntrinsicCall site = {*this, emit_, target, call.arguments};
  if (!intrinsic(site)) return false;
  if (emit_.is_reachable()) AddOutcome(call, site.result);
  if (site.slow_paths.empty()) return true;
  emit_.Merge(site.slow_paths);
  EmitCall(emit_.Object(target), target, call);
  if (site.slow_path_throws) {
    emit_.Resume(std::move(call.outcomes.back().path));
    call.outcomes.pop_back();
    emit_.Terminate(Op::kUnreachable);
  }
  return true;
}

std::vector<Arrival> Parser::ParseIntrinsic(std::span<Node* const> arguments) {
  Invocation call = {.arguments = {arguments.begin(), arguments.end()}, .result_type = TypeOf(method_->return_type)};
  TryIntrinsic(method_, call);
  return std::move(call.outcomes);
}

}  // namespace coldbrew::hir
