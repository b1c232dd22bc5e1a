// The instruction set (JVMS 6.5).
#pragma once
#include <cstdint>

// V(Name, mnemonic, value, length). A length of 0 means that it depends on the operands.
#define CB_OPCODES(V)                           \
  V(Nop, "nop", 0, 1)                           \
  V(AconstNull, "aconst_null", 1, 1)            \
  V(IconstM1, "iconst_m1", 2, 1)                \
  V(Iconst0, "iconst_0", 3, 1)                  \
  V(Iconst1, "iconst_1", 4, 1)                  \
  V(Iconst2, "iconst_2", 5, 1)                  \
  V(Iconst3, "iconst_3", 6, 1)                  \
  V(Iconst4, "iconst_4", 7, 1)                  \
  V(Iconst5, "iconst_5", 8, 1)                  \
  V(Lconst0, "lconst_0", 9, 1)                  \
  V(Lconst1, "lconst_1", 10, 1)                 \
  V(Fconst0, "fconst_0", 11, 1)                 \
  V(Fconst1, "fconst_1", 12, 1)                 \
  V(Fconst2, "fconst_2", 13, 1)                 \
  V(Dconst0, "dconst_0", 14, 1)                 \
  V(Dconst1, "dconst_1", 15, 1)                 \
  V(Bipush, "bipush", 16, 2)                    \
  V(Sipush, "sipush", 17, 3)                    \
  V(Ldc, "ldc", 18, 2)                          \
  V(LdcW, "ldc_w", 19, 3)                       \
  V(Ldc2W, "ldc2_w", 20, 3)                     \
  V(Iload, "iload", 21, 2)                      \
  V(Lload, "lload", 22, 2)                      \
  V(Fload, "fload", 23, 2)                      \
  V(Dload, "dload", 24, 2)                      \
  V(Aload, "aload", 25, 2)                      \
  V(Iload0, "iload_0", 26, 1)                   \
  V(Iload1, "iload_1", 27, 1)                   \
  V(Iload2, "iload_2", 28, 1)                   \
  V(Iload3, "iload_3", 29, 1)                   \
  V(Lload0, "lload_0", 30, 1)                   \
  V(Lload1, "lload_1", 31, 1)                   \
  V(Lload2, "lload_2", 32, 1)                   \
  V(Lload3, "lload_3", 33, 1)                   \
  V(Fload0, "fload_0", 34, 1)                   \
  V(Fload1, "fload_1", 35, 1)                   \
  V(Fload2, "fload_2", 36, 1)                   \
  V(Fload3, "fload_3", 37, 1)                   \
  V(Dload0, "dload_0", 38, 1)                   \
  V(Dload1, "dload_1", 39, 1)                   \
  V(Dload2, "dload_2", 40, 1)                   \
  V(Dload3, "dload_3", 41, 1)                   \
  V(Aload0, "aload_0", 42, 1)                   \
  V(Aload1, "aload_1", 43, 1)                   \
  V(Aload2, "aload_2", 44, 1)                   \
  V(Aload3, "aload_3", 45, 1)                   \
  V(Iaload, "iaload", 46, 1)                    \
  V(Laload, "laload", 47, 1)                    \
  V(Faload, "faload", 48, 1)                    \
  V(Daload, "daload", 49, 1)                    \
  V(Aaload, "aaload", 50, 1)                    \
  V(Baload, "baload", 51, 1)                    \
  V(Caload, "caload", 52, 1)                    \
  V(Saload, "saload", 53, 1)                    \
  V(Istore, "istore", 54, 2)                    \
  V(Lstore, "lstore", 55, 2)                    \
  V(Fstore, "fstore", 56, 2)                    \
  V(Dstore, "dstore", 57, 2)                    \
  V(Astore, "astore", 58, 2)                    \
  V(Istore0, "istore_0", 59, 1)                 \
  V(Istore1, "istore_1", 60, 1)                 \
  V(Istore2, "istore_2", 61, 1)                 \
  V(Istore3, "istore_3", 62, 1)                 \
  V(Lstore0, "lstore_0", 63, 1)                 \
  V(Lstore1, "lstore_1", 64, 1)                 \
  V(Lstore2, "lstore_2", 65, 1)                 \
  V(Lstore3, "lstore_3", 66, 1)                 \
  V(Fstore0, "fstore_0", 67, 1)                 \
  V(Fstore1, "fstore_1", 68, 1)                 \
  V(Fstore2, "fstore_2", 69, 1)                 \
  V(Fstore3, "fstore_3", 70, 1)                 \
  V(Dstore0, "dstore_0", 71, 1)                 \
  V(Dstore1, "dstore_1", 72, 1)                 \
  V(Dstore2, "dstore_2", 73, 1)                 \
  V(Dstore3, "dstore_3", 74, 1)                 \
  V(Astore0, "astore_0", 75, 1)                 \
  V(Astore1, "astore_1", 76, 1)                 \
  V(Astore2, "astore_2", 77, 1)                 \
  V(Astore3, "astore_3", 78, 1)                 \
  V(Iastore, "iastore", 79, 1)                  \
  V(Lastore, "lastore", 80, 1)                  \
  V(Fastore, "fastore", 81, 1)                  \
  V(Dastore, "dastore", 82, 1)                  \
  V(Aastore, "aastore", 83, 1)                  \
  V(Bastore, "bastore", 84, 1)                  \
  V(Castore, "castore", 85, 1)                  \
  V(Sastore, "sastore", 86, 1)                  \
  V(Pop, "pop", 87, 1)                          \
  V(Pop2, "pop2", 88, 1)                        \
  V(Dup, "dup", 89, 1)                          \
  V(DupX1, "dup_x1", 90, 1)                     \
  V(DupX2, "dup_x2", 91, 1)                     \
  V(Dup2, "dup2", 92, 1)                        \
  V(Dup2X1, "dup2_x1", 93, 1)                   \
  V(Dup2X2, "dup2_x2", 94, 1)                   \
  V(Swap, "swap", 95, 1)                        \
  V(Iadd, "iadd", 96, 1)                        \
  V(Ladd, "ladd", 97, 1)                        \
  V(Fadd, "fadd", 98, 1)                        \
  V(Dadd, "dadd", 99, 1)                        \
  V(Isub, "isub", 100, 1)                       \
  V(Lsub, "lsub", 101, 1)                       \
  V(Fsub, "fsub", 102, 1)                       \
  V(Dsub, "dsub", 103, 1)                       \
  V(Imul, "imul", 104, 1)                       \
  V(Lmul, "lmul", 105, 1)                       \
  V(Fmul, "fmul", 106, 1)                       \
  V(Dmul, "dmul", 107, 1)                       \
  V(Idiv, "idiv", 108, 1)                       \
  V(Ldiv, "ldiv", 109, 1)                       \
  V(Fdiv, "fdiv", 110, 1)                       \
  V(Ddiv, "ddiv", 111, 1)                       \
  V(Irem, "irem", 112, 1)                       \
  V(Lrem, "lrem", 113, 1)                       \
  V(Frem, "frem", 114, 1)                       \
  V(Drem, "drem", 115, 1)                       \
  V(Ineg, "ineg", 116, 1)                       \
  V(Lneg, "lneg", 117, 1)                       \
  V(Fneg, "fneg", 118, 1)                       \
  V(Dneg, "dneg", 119, 1)                       \
  V(Ishl, "ishl", 120, 1)                       \
  V(Lshl, "lshl", 121, 1)                       \
  V(Ishr, "ishr", 122, 1)                       \
  V(Lshr, "lshr", 123, 1)                       \
  V(Iushr, "iushr", 124, 1)                     \
  V(Lushr, "lushr", 125, 1)                     \
  V(Iand, "iand", 126, 1)                       \
  V(Land, "land", 127, 1)                       \
  V(Ior, "ior", 128, 1)                         \
  V(Lor, "lor", 129, 1)                         \
  V(Ixor, "ixor", 130, 1)                       \
  V(Lxor, "lxor", 131, 1)                       \
  V(Iinc, "iinc", 132, 3)                       \
  V(I2l, "i2l", 133, 1)                         \
  V(I2f, "i2f", 134, 1)                         \
  V(I2d, "i2d", 135, 1)                         \
  V(L2i, "l2i", 136, 1)                         \
  V(L2f, "l2f", 137, 1)                         \
  V(L2d, "l2d", 138, 1)                         \
  V(F2i, "f2i", 139, 1)                         \
  V(F2l, "f2l", 140, 1)                         \
  V(F2d, "f2d", 141, 1)                         \
  V(D2i, "d2i", 142, 1)                         \
  V(D2l, "d2l", 143, 1)                         \
  V(D2f, "d2f", 144, 1)                         \
  V(I2b, "i2b", 145, 1)                         \
  V(I2c, "i2c", 146, 1)                         \
  V(I2s, "i2s", 147, 1)                         \
  V(Lcmp, "lcmp", 148, 1)                       \
  V(Fcmpl, "fcmpl", 149, 1)                     \
  V(Fcmpg, "fcmpg", 150, 1)                     \
  V(Dcmpl, "dcmpl", 151, 1)                     \
  V(Dcmpg, "dcmpg", 152, 1)                     \
  V(Ifeq, "ifeq", 153, 3)                       \
  V(Ifne, "ifne", 154, 3)                       \
  V(Iflt, "iflt", 155, 3)                       \
  V(Ifge, "ifge", 156, 3)                       \
  V(Ifgt, "ifgt", 157, 3)                       \
  V(Ifle, "ifle", 158, 3)                       \
  V(IfIcmpeq, "if_icmpeq", 159, 3)              \
  V(IfIcmpne, "if_icmpne", 160, 3)              \
  V(IfIcmplt, "if_icmplt", 161, 3)              \
  V(IfIcmpge, "if_icmpge", 162, 3)              \
  V(IfIcmpgt, "if_icmpgt", 163, 3)              \
  V(IfIcmple, "if_icmple", 164, 3)              \
  V(IfAcmpeq, "if_acmpeq", 165, 3)              \
  V(IfAcmpne, "if_acmpne", 166, 3)              \
  V(Goto, "goto", 167, 3)                       \
  V(Jsr, "jsr", 168, 3)                         \
  V(Ret, "ret", 169, 2)                         \
  V(Tableswitch, "tableswitch", 170, 0)         \
  V(Lookupswitch, "lookupswitch", 171, 0)       \
  V(Ireturn, "ireturn", 172, 1)                 \
  V(Lreturn, "lreturn", 173, 1)                 \
  V(Freturn, "freturn", 174, 1)                 \
  V(Dreturn, "dreturn", 175, 1)                 \
  V(Areturn, "areturn", 176, 1)                 \
  V(Return, "return", 177, 1)                   \
  V(Getstatic, "getstatic", 178, 3)             \
  V(Putstatic, "putstatic", 179, 3)             \
  V(Getfield, "getfield", 180, 3)               \
  V(Putfield, "putfield", 181, 3)               \
  V(Invokevirtual, "invokevirtual", 182, 3)     \
  V(Invokespecial, "invokespecial", 183, 3)     \
  V(Invokestatic, "invokestatic", 184, 3)       \
  V(Invokeinterface, "invokeinterface", 185, 5) \
  V(Invokedynamic, "invokedynamic", 186, 5)     \
  V(New, "new", 187, 3)                         \
  V(Newarray, "newarray", 188, 2)               \
  V(Anewarray, "anewarray", 189, 3)             \
  V(Arraylength, "arraylength", 190, 1)         \
  V(Athrow, "athrow", 191, 1)                   \
  V(Checkcast, "checkcast", 192, 3)             \
  V(Instanceof, "instanceof", 193, 3)           \
  V(Monitorenter, "monitorenter", 194, 1)       \
  V(Monitorexit, "monitorexit", 195, 1)         \
  V(Wide, "wide", 196, 0)                       \
  V(Multianewarray, "multianewarray", 197, 4)   \
  V(Ifnull, "ifnull", 198, 3)                   \
  V(Ifnonnull, "ifnonnull", 199, 3)             \
  V(GotoW, "goto_w", 200, 5)                    \
  V(JsrW, "jsr_w", 201, 5)

namespace coldbrew {

enum class Opcode : uint8_t {
#define CB_OPCODE_ENUMERATOR(name, mnemonic, value, length) k##name = (value),
  CB_OPCODES(CB_OPCODE_ENUMERATOR)
#undef CB_OPCODE_ENUMERATOR
};

inline constexpr int kOpcodeCount = static_cast<int>(Opcode::kJsrW) + 1;

// 0 for variable-length and undefined opcodes.
inline constexpr uint8_t kOpcodeLengths[256] = {
#define CB_OPCODE_LENGTH(name, mnemonic, value, length) length,
    CB_OPCODES(CB_OPCODE_LENGTH)
#undef CB_OPCODE_LENGTH
};

const char* OpcodeName(Opcode opcode);

// Both ends are included. Related opcodes are numbered consecutively.
constexpr bool IsBetween(Opcode opcode, Opcode first, Opcode last) { return first <= opcode && opcode <= last; }
constexpr int operator-(Opcode opcode, Opcode first) { return static_cast<int>(opcode) - static_cast<int>(first); }

}  // namespace coldbrew
