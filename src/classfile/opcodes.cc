#include "classfile/opcodes.h"

namespace coldbrew {

const char* OpcodeName(Opcode opcode) {
  // Inline characters need no relocation at start.
  static constexpr char kMnemonics[][sizeof "invokeinterface"] = {
#define CB_OPCODE_MNEMONIC(name, mnemonic, value, length) mnemonic,
      CB_OPCODES(CB_OPCODE_MNEMONIC)
#undef CB_OPCODE_MNEMONIC
  };
  return opcode <= Opcode::kJsrW ? kMnemonics[static_cast<int>(opcode)] : "undefined";
}

}  // namespace coldbrew
