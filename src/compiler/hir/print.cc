#include "compiler/hir/graph.h"

namespace coldbrew::hir {
namespace {

#define CB_HIR_NAME(name, text) text,
constexpr const char* kOpNames[] = {CB_HIR_OPS(CB_HIR_NAME)};
#undef CB_HIR_NAME
#define CB_LIR_NAME(name) #name,
constexpr const char* kArithmeticNames[] = {CB_LIR_OPS(CB_LIR_NAME)};
#undef CB_LIR_NAME
#define CB_ENTRY_NAME(name, kind) #name,
constexpr const char* kEntryNames[] = {CB_RUNTIME_ENTRIES(CB_ENTRY_NAME)};
#undef CB_ENTRY_NAME
constexpr const char* kConditionNames[] = {"==", "!=", "<", ">=", ">", "<=", "u<", "u>=", "u>", "u<="};

std::string Describe(const HeapObject* object) {
  if (!object->is_metadata()) return "a " + ClassOf(object)->JavaName();
  switch (static_cast<const Meta*>(object)->meta_kind()) {
    case MetaKind::kClass: return static_cast<const Class*>(object)->JavaName();
    case MetaKind::kMethod: return static_cast<const Method*>(object)->FullName();
    case MetaKind::kField: return std::string(static_cast<const Field*>(object)->name->view());
    default: return "metadata";
  }
}

std::string NameOf(const Node* node) {
  if (node->op == Op::kParameter) return fmt::format("p{}", node->bits);
  if (node->op == Op::kObject) return fmt::format("<{}>", Describe(node->object));
  if (node->is_null()) return "null";
  return node->is_constant() ? fmt::format("{}", node->bits) : fmt::format("v{}", node->id);
}

std::string PrintNode(const Node* node) {
  std::string text = node->type == Type::kVoid ? "  " : fmt::format("  v{} = ", node->id);
  bool is_arithmetic = node->op >= Op::kUnary && node->op <= Op::kConvert;
  text += is_arithmetic ? kArithmeticNames[static_cast<int>(node->arithmetic)] : kOpNames[static_cast<int>(node->op)];
  if (node->op == Op::kCompare) text += fmt::format(" {}", kConditionNames[static_cast<int>(node->condition)]);
  if (node->op == Op::kCallRuntime) text += fmt::format(" {}", kEntryNames[node->bits]);
  if (node->op == Op::kLoadFixed || node->op == Op::kLoadRaw) text += fmt::format(" +{}", node->bits);
  if (node->object != nullptr) text += " " + Describe(node->object);
  for (const Node* input : node->inputs) text += " " + NameOf(input);
  if (node->landing != nullptr) text += fmt::format(" catch b{}", node->landing->id);
  if (node->position.scope != nullptr) {
    text += fmt::format("  ; {}@{}", node->position.scope->method->name->view(), node->position.bci);
  }
  return text;
}

}  // namespace

std::string Print(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks) {
    text += fmt::format("b{}:{}{}\n", block->id, block->cold ? " cold" : "", block->is_loop_header ? " loop" : "");
    for (const Node* phi : block->phis) text += PrintNode(phi) + "\n";
    for (const Node* node : block->nodes) text += PrintNode(node) + "\n";
    text += PrintNode(block->terminator);
    for (const Edge& edge : block->edges) text += fmt::format(" b{}", edge.target->id);
    text += "\n";
  }
  return text;
}

}  // namespace coldbrew::hir
