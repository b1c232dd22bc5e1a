#include "runtime/symbol.h"

#include "base/hash.h"
#include "runtime/allocate.h"
#include "runtime/isolate.h"

namespace coldbrew {
namespace {

auto Matching(uint32_t hash, std::string_view text) {
  return [=](const Symbol* symbol) { return symbol->hash == hash && symbol->view() == text; };
}

}  // namespace

uint32_t HashOfText(std::string_view text) { return static_cast<uint32_t>(Hash(text)); }
uint32_t HashOfSymbol(const HeapObject* symbol) { return static_cast<const Symbol*>(symbol)->hash; }

Symbol* FindSymbol(Thread& thread, std::string_view text) {
  uint32_t hash = HashOfText(text);
  return thread.isolate().roots().symbols->Find<Symbol>(hash, Matching(hash, text));
}

Symbol* InternSymbol(Thread& thread, std::string_view text) {
  uint32_t hash = HashOfText(text);
  return thread.isolate().roots().symbols->FindOrAdd<Symbol>(thread, hash, HashOfSymbol, Matching(hash, text), [&] {
    auto* symbol = NewMeta<Symbol>(thread, text.size() + 1);
    symbol->hash = hash;
    text.copy(&symbol->at<char>(sizeof(Symbol)), text.size());
    return symbol;
  });
}

}  // namespace coldbrew
