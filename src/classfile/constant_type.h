// What loading a constant pushes.
#pragma once
#include "classfile/constant_pool.h"
#include "classfile/descriptor.h"

namespace coldbrew {

inline BasicType TypeOfConstant(const ConstantPool& pool, uint16_t index) {
  switch (pool.tag(index)) {
    case ConstantTag::kInteger: return BasicType::kInt;
    case ConstantTag::kFloat: return BasicType::kFloat;
    case ConstantTag::kLong: return BasicType::kLong;
    case ConstantTag::kDouble: return BasicType::kDouble;
    case ConstantTag::kDynamic: return BasicTypeOf(pool.dynamic(index).descriptor);
    default: return BasicType::kReference;
  }
}

}  // namespace coldbrew
