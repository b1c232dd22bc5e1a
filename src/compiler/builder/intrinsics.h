// Methods of the class library that the compiler builds itself.
#pragma once
#include <span>
#include <vector>

#include "compiler/builder/emitter.h"

namespace coldbrew::hir {

class Parser;

struct IntrinsicCall {
  Parser& parser;
  Emitter& emit;
  Method* method;
  std::span<Node* const> arguments;  // A receiver comes first, and is not null.
  Node* result = nullptr;
  std::vector<Arrival> slow_paths = {};  // They call the method after all.
  bool slow_path_throws = false;

  Node* operator[](size_t index) const { return arguments[index]; }
  // Takes the slow path unless `condition` holds. Returns false if it never does.
  bool Guard(Node* condition);
  bool Give(Node* value) {
    result = value;
    return true;
  }
};

// Returns false, having emitted nothing with an effect, to leave the call as it is.
using Intrinsic = bool (*)(IntrinsicCall& call);

struct IntrinsicEntry {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;  // Empty for all overloads.
  Intrinsic build;
  bool stands_alone = false;  // It never declines and has no slow path, so it can serve as a native method's code.
};

// Null if there is none.
Intrinsic FindIntrinsic(const Method* method);
bool CanStandAlone(const Method* method);

std::span<const IntrinsicEntry> NumberIntrinsics();
std::span<const IntrinsicEntry> ObjectIntrinsics();
std::span<const IntrinsicEntry> ArrayIntrinsics();
// For methods of jdk.internal.misc.Unsafe, which are told apart by the parts of their names.
Intrinsic FindUnsafeAccess(const Method* method);

}  // namespace coldbrew::hir
