#include "base/check.h"

#include <cstdlib>

namespace coldbrew {

void Abort(std::string_view message) {
  Log("coldbrew: internal error: {}", message);
  std::abort();
}

void FailCheck(const char* condition, const char* file, int line) {
  Fatal("{}:{}: expected {}", file, line, condition);
}

}  // namespace coldbrew
