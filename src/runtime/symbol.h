// Interned modified UTF-8 text: names and descriptors, equal exactly when their addresses are.
#pragma once
#include <string_view>

#include "heap/layout.h"

namespace coldbrew {

class Thread;

struct Symbol : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kSymbol, 0, 0); }

  uint32_t hash;

  const char* c_str() const { return &at<char>(sizeof(Symbol)); }
  std::string_view view() const { return {c_str(), byte_size() - sizeof(Symbol) - 1}; }
};

uint32_t HashOfText(std::string_view text);
uint32_t HashOfSymbol(const HeapObject* symbol);
Symbol* InternSymbol(Thread& thread, std::string_view text);
// Null if nothing has this name.
Symbol* FindSymbol(Thread& thread, std::string_view text);

}  // namespace coldbrew
