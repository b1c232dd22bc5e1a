// The format checks (JVMS 4.8) that trusted classes skip. They run once the file's parts are known to be in bounds.
#pragma once
#include "base/error.h"
#include "classfile/class_file.h"

namespace coldbrew {

// Constants, flags, names and descriptors, and then the attributes.
Result<> CheckClassFormat(const ClassFile& file);

// Makes the views of attributes.h and code.h safe. The constants must be valid.
Result<> CheckAttributes(const ClassFile& file);

bool AreValidClassFlags(uint16_t flags, uint16_t major_version);

}  // namespace coldbrew
