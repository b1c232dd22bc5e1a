// The JDK's own classes, as a large body of valid input.
#pragma once
#include <string_view>

#include "classfile/jimage.h"

namespace coldbrew {

inline const JImage& JdkImage() {
  static const JImage image = JImage::Open(COLDBREW_JAVA_HOME "/lib/modules").value();
  return image;
}

inline ByteSpan JdkClassBytes(std::string_view name) { return JdkImage().Read(JdkImage().FindClass(name).value()); }

inline void ForEachJdkClass(FunctionRef<void(ByteSpan)> visit) {
  JdkImage().ForEachResource([&](const JImageResource& resource) {
    if (resource.extension == "class" && resource.base != "module-info") visit(JdkImage().Read(resource));
  });
}

}  // namespace coldbrew
