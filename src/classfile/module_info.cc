#include "classfile/module_info.h"

#include "classfile/attributes.h"
#include "classfile/byte_reader.h"
#include "classfile/class_file.h"

namespace coldbrew {

std::vector<std::string_view> RequiredModules(ByteSpan module_info) {
  auto file = ParseClassFile(module_info, {.trusted = true, .is_module_info = true});
  if (!file) return {};
  ConstantPool pool = file->pool();
  ByteReader reader(FindAttribute(pool, file->attributes_offset, "Module").value_or(ByteSpan()));
  reader.Skip(6);  // Its own name, flags and version.
  std::vector<std::string_view> names;
  for (int remaining = reader.U16(); remaining > 0; --remaining) {
    uint16_t module = reader.U16();
    reader.Skip(4);
    if (pool.tag(module) != ConstantTag::kModule || pool.tag(pool.first_operand(module)) != ConstantTag::kUtf8)
      return {};
    names.push_back(pool.utf8(pool.first_operand(module)));
  }
  return names;
}

}  // namespace coldbrew
