// A view of a method's Code attribute, made from the address and length of its bytecode in the class file.
#pragma once
#include <cstdint>
#include <string_view>

#include "base/bits.h"
#include "classfile/constant_pool.h"

namespace coldbrew {

struct ExceptionHandler {
  uint16_t start_bci;
  uint16_t end_bci;  // Exclusive.
  uint16_t handler_bci;
  uint16_t catch_type_index;  // 0 catches everything.

  bool Covers(uint32_t bci) const { return start_bci <= bci && bci < end_bci; }
};

struct Code {
  static constexpr int kNoLineNumber = -1;
  static constexpr size_t kHandlerBytes = 8;

  const uint8_t* bytecode = nullptr;
  uint32_t length = 0;

  uint16_t max_stack() const { return LoadBigEndian16(bytecode - 8); }
  uint16_t max_locals() const { return LoadBigEndian16(bytecode - 6); }

  uint16_t handler_count() const { return LoadBigEndian16(bytecode + length); }
  ExceptionHandler handler(size_t position) const {
    const uint8_t* entry = bytecode + length + 2 + position * kHandlerBytes;
    return {LoadBigEndian16(entry), LoadBigEndian16(entry + 2), LoadBigEndian16(entry + 4), LoadBigEndian16(entry + 6)};
  }

  uint32_t attributes_offset(const ConstantPool& pool) const {
    return static_cast<uint32_t>(bytecode + length + 2 + handler_count() * kHandlerBytes - pool.bytes);
  }

  int LineNumberAt(const ConstantPool& pool, uint32_t bci) const;

  // Empty when the class was compiled without local variable names.
  std::string_view LocalVariableName(const ConstantPool& pool, uint32_t bci, uint16_t slot) const;
};

}  // namespace coldbrew
