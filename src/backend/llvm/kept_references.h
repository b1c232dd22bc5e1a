// LLVM may reduce an array's reference to a pointer outside the array, such as the base of a[i - 100000], and the
// collector would not see that. So after each call that may collect, the references that are yet to be indexed get a
// use.
#pragma once
#include <vector>

#include "compiler/lir/lir.h"

namespace coldbrew::backend::optimizing {

struct KeptReference {
  lir::Value call;
  lir::Value reference;
  friend auto operator<=>(const KeptReference&, const KeptReference&) = default;
};

// In the order of their calls.
std::vector<KeptReference> FindKeptReferences(const lir::Function& function);

}  // namespace coldbrew::backend::optimizing
