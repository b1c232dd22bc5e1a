#include "classfile/code.h"

#include "classfile/attributes.h"
#include "classfile/byte_reader.h"

namespace coldbrew {

int Code::LineNumberAt(const ConstantPool& pool, uint32_t bci) const {
  // Entries come in any order. The first exact match wins, and otherwise the last of the nearest ones before.
  int line = kNoLineNumber;
  uint32_t nearest = 0;
  ForEachAttribute(pool, attributes_offset(pool), [&](std::string_view name, ByteSpan contents) {
    if (name != "LineNumberTable") return;
    ByteReader reader(contents);
    for (int remaining = reader.U16(); remaining > 0 && (nearest != bci || line == kNoLineNumber); --remaining) {
      uint16_t start = reader.U16();
      uint16_t number = reader.U16();
      if (start < nearest || start > bci) continue;
      nearest = start;
      line = number;
    }
  });
  return line;
}

std::string_view Code::LocalVariableName(const ConstantPool& pool, uint32_t bci, uint16_t slot) const {
  std::string_view found;
  ForEachAttribute(pool, attributes_offset(pool), [&](std::string_view name, ByteSpan contents) {
    if (name != "LocalVariableTable") return;
    ByteReader reader(contents);
    for (int remaining = reader.U16(); remaining > 0 && found.empty(); --remaining) {
      uint32_t start = reader.U16();
      uint32_t end = start + reader.U16();
      uint16_t name_index = reader.U16();
      reader.Skip(2);
      if (reader.U16() == slot && start <= bci && bci <= end) found = pool.utf8(name_index);
    }
  });
  return found;
}

}  // namespace coldbrew
