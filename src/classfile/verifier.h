// The type-checking verifier (JVMS 4.10.1), for class files of version 50 and later.
#pragma once
#include <cstdint>
#include <expected>
#include <string>
#include <string_view>

#include "classfile/class_file.h"

namespace coldbrew {

// What the verifier must know of other classes, as the loader of the class being verified sees them.
class ClassHierarchy {
 public:
  enum class Answer : uint8_t { kNo, kYes, kLoadingFailed };

  // Whether `target` is an interface or a superclass of `source`. They differ, neither is an array, and `target` is not
  // Object. Programs notice what gets loaded, so `source` should not be if `target` is an interface.
  virtual Answer IsAssignable(std::string_view source, std::string_view target) = 0;

  // Whether `class_name` is a superclass of the class being verified, and the field or method that it has or inherits
  // is protected and declared in another run-time package.
  virtual bool IsProtectedElsewhere(std::string_view class_name, std::string_view name,
                                    std::string_view descriptor) = 0;

 protected:
  ~ClassHierarchy() = default;
};

struct VerifyFailure {
  // The first two are named after the Java error to throw.
  enum class Kind : uint8_t { kVerify, kClassFormat, kLoadingFailed };

  Kind kind;
  std::string message;
};

// `file` must have passed the format checks. A hidden class goes by `hidden_name`, so that the name in its file, where
// a descriptor has it, means another class.
std::expected<void, VerifyFailure> VerifyClass(const ClassFile& file, ClassHierarchy& hierarchy,
                                               std::string_view hidden_name = {});

}  // namespace coldbrew
