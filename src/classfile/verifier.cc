// One pass over each method, in bytecode order. The frame is carried from instruction to instruction, and compared
// with a declared frame wherever control can arrive from elsewhere.
#include "classfile/verifier.h"

#include <algorithm>
#include <array>

#include "base/format.h"
#include "classfile/attributes.h"
#include "classfile/byte_reader.h"
#include "classfile/bytecode.h"
#include "classfile/class_versions.h"
#include "classfile/verifier_frames.h"

namespace coldbrew {
namespace verifier {
namespace {

using enum Opcode;

constexpr int kMaxDimensions = 255;
constexpr const char* kBadProtectedAccess = "Bad access to protected data";

// The effect of an instruction that takes and gives only primitives, in descriptor letters.
struct PrimitiveEffect {
  char left = 0;
  char right = 0;
  char result = 0;
};

constexpr std::array<PrimitiveEffect, kOpcodeCount> MakePrimitiveEffects() {
  std::array<PrimitiveEffect, kOpcodeCount> effects;
  // Each word is the three letters for one opcode after another, with '-' for none.
  auto set = [&](Opcode first, std::string_view words) {
    auto letter = [&](size_t at) { return words[at] == '-' ? '\0' : words[at]; };
    for (size_t at = 0; at < words.size(); at += 4) {
      effects[static_cast<size_t>(first) + at / 4] = {letter(at), letter(at + 1), letter(at + 2)};
    }
  };
  set(kIconstM1, "--I --I --I --I --I --I --I --J --J --F --F --F --D --D --I --I");
  for (Opcode arithmetic : {kIadd, kIsub, kImul, kIdiv, kIrem}) set(arithmetic, "III JJJ FFF DDD");
  set(kIneg, "-II -JJ -FF -DD");
  for (Opcode shift : {kIshl, kIshr, kIushr}) set(shift, "III JIJ");
  for (Opcode logic : {kIand, kIor, kIxor}) set(logic, "III JJJ");
  set(kI2l, "-IJ -IF -ID -JI -JF -JD -FI -FJ -FD -DI -DJ -DF -II -II -II");
  set(kLcmp, "JJI FFI FFI DDI DDI");
  set(kIfeq, "-I- -I- -I- -I- -I- -I- II- II- II- II- II- II-");
  set(kTableswitch, "-I- -I-");
  return effects;
}

constexpr std::array<PrimitiveEffect, kOpcodeCount> kPrimitiveEffects = MakePrimitiveEffects();

class MethodVerifier {
 public:
  MethodVerifier(ClassContext& context, const MethodInfo& method)
      : context_(context),
        pool_(context.pool()),
        method_(method),
        code_{pool_.bytes + method.code_offset, method.code_length},
        descriptor_(pool_.utf8(method.descriptor_index)),
        frame_(context, code_) {}

  uint32_t bci() const { return bci_; }

  void Verify() {
    FindInstructions();
    if (context_.failed()) return;
    DeclaredFrame initial = InitialFrame();
    ReadHandlers();
    CheckVariableRanges();
    declared_ = ReadStackMap(context_, code_, is_start_, initial.locals);
    if (context_.failed()) return;

    frame_.Become(initial);
    auto next_declared = declared_.begin();
    bool is_reachable = true;
    for (Instruction at(code_.bytecode, 0); at.bci() < code_.length && !context_.failed(); at = at.next()) {
      bci_ = at.bci();
      if (next_declared != declared_.end() && next_declared->bci == bci_) {
        if (is_reachable) frame_.RequireMatch(*next_declared);
        frame_.Become(*next_declared++);
      } else if (!is_reachable) {
        context_.Reject("Expecting a stack map frame");
      }
      CheckHandlers();
      Step(at);
      at.ForEachTarget([&](uint32_t target) {
        if (const DeclaredFrame* declared = DeclaredAt(target)) frame_.RequireMatch(*declared);
      });
      is_reachable = at.falls_through();
    }
    if (is_reachable) context_.Reject("Control flow falls through code end");
  }

 private:
  struct Handler {
    ExceptionHandler entry;
    Type exception;
    uint32_t checked_locals_version = 0;
  };

  Type Primitive(char letter) { return context_.FromDescriptor({&letter, 1}); }
  Type Throwable() { return context_.ClassNamed("java/lang/Throwable"); }
  bool IsConstructor() const { return pool_.utf8(method_.name_index) == "<init>"; }
  bool IsBoundary(uint32_t bci) const { return bci == code_.length || is_start_[bci]; }

  void FindInstructions() {
    is_start_.resize(code_.length);
    for (bci_ = 0; bci_ < code_.length;) {
      std::optional<uint32_t> length = CheckedInstructionLength({code_.bytecode, code_.length}, bci_);
      if (!length) return context_.Reject("Bad instruction");
      is_start_[bci_] = true;
      bci_ += *length;
    }
    bci_ = 0;
  }

  DeclaredFrame InitialFrame() {
    DeclaredFrame frame = {};
    frame.is_this_uninitialized = IsConstructor() && context_.this_type() != context_.object_type();
    if ((method_.access_flags & kAccStatic) == 0) {
      frame.locals.push_back(frame.is_this_uninitialized ? Type{Type::kUninitializedThis} : context_.this_type());
    }
    for (std::string_view parameter : Parameters(descriptor_))
      AppendSlots(frame.locals, context_.FromDescriptor(parameter));
    return frame;
  }

  void ReadHandlers() {
    for (size_t position = 0; position < code_.handler_count(); ++position) {
      ExceptionHandler entry = code_.handler(position);
      if (!is_start_[entry.start_bci] || !IsBoundary(entry.end_bci) || !is_start_[entry.handler_bci]) {
        context_.Reject("Illegal exception table entry", VerifyFailure::Kind::kClassFormat);
      }
      Type exception = entry.catch_type_index == 0 ? Throwable() : context_.FromConstant(entry.catch_type_index);
      context_.Require(exception, Throwable(), "Catch type is not a subclass of Throwable");
      handlers_.push_back({entry, exception});
    }
  }

  void CheckVariableRanges() {
    ForEachAttribute(pool_, code_.attributes_offset(pool_), [&](std::string_view name, ByteSpan contents) {
      if (name != "LocalVariableTable") return;
      ByteReader reader(contents);
      for (int remaining = reader.U16(); remaining > 0; --remaining) {
        uint32_t start = reader.U16();
        if (!is_start_[start] || !IsBoundary(start + reader.U16())) {
          context_.Reject("Illegal local variable table range", VerifyFailure::Kind::kClassFormat);
        }
        reader.Skip(6);
      }
    });
  }

  // Fails and gives null if there is none.
  const DeclaredFrame* DeclaredAt(uint32_t bci) {
    auto found = std::partition_point(declared_.begin(), declared_.end(),
                                      [&](const DeclaredFrame& frame) { return frame.bci < bci; });
    if (found != declared_.end() && found->bci == bci) return &*found;
    context_.Reject(fmt::format("Expecting a stackmap frame at branch target {}", static_cast<int32_t>(bci)));
    return nullptr;
  }

  void CheckHandlers() {
    for (Handler& handler : handlers_) {
      if (!handler.entry.Covers(bci_) || handler.checked_locals_version == frame_.locals_version()) continue;
      handler.checked_locals_version = frame_.locals_version();
      if (const DeclaredFrame* declared = DeclaredAt(handler.entry.handler_bci)) {
        frame_.RequireMatchAsHandler(*declared, handler.exception);
      }
    }
  }

  void Step(Instruction at) {
    Opcode opcode = at.opcode();
    auto [left, right, result] = kPrimitiveEffects[static_cast<size_t>(opcode)];
    if (right != 0) frame_.Pop(Primitive(right));
    if (left != 0) frame_.Pop(Primitive(left));
    if (result != 0) frame_.Push(Primitive(result));
    if (at.is_switch()) return CheckSwitch(at);
    if (right != 0 || result != 0) return;

    if (at.is_jsr() || opcode == kRet) return context_.Reject("Bad instruction");
    if (std::optional<LocalAccess> access = at.local_access()) return AccessLocal(*access);
    if (IsBetween(opcode, kIaload, kSaload)) return AccessArray(opcode - kIaload, /*stores=*/false);
    if (IsBetween(opcode, kIastore, kSastore)) return AccessArray(opcode - kIastore, /*stores=*/true);
    if (IsBetween(opcode, kDup, kDup2X2)) return frame_.Duplicate((opcode - kDup) / 3 + 1, (opcode - kDup) % 3);
    if (IsBetween(opcode, kGetstatic, kPutfield)) return AccessField(at);
    if (IsBetween(opcode, kLdc, kLdc2W)) return LoadConstant(at);
    if (at.is_invoke()) return Invoke(at);
    if (at.is_return()) return Return(opcode);
    StepOther(at);
  }

  void StepOther(Instruction at) {
    switch (at.opcode()) {
      case kAconstNull: frame_.Push({Type::kNull}); break;
      case kPop: frame_.Discard(1); break;
      case kPop2: frame_.Discard(2); break;
      case kSwap: frame_.Swap(); break;
      case kIfAcmpeq:
      case kIfAcmpne: frame_.PopReference(); [[fallthrough]];
      case kIfnull:
      case kIfnonnull:
      case kMonitorenter:
      case kMonitorexit: frame_.PopReference(); break;
      case kAthrow: frame_.Pop(Throwable()); break;
      case kNew:
        if (context_.FromConstant(at.constant_index()).is_array()) context_.Reject("Illegal use of new on an array");
        frame_.Push({Type::kUninitialized, 0, bci_});
        break;
      case kNewarray: {
        BasicType element{at.u8(1)};
        if (element < BasicType::kBoolean || element > BasicType::kLong) return context_.Reject("Bad array type");
        return NewArray(Type::ArrayOf(element), 1);
      }
      case kAnewarray: {
        Type component = context_.FromConstant(at.constant_index());
        return NewArray(component.WithDimensions(component.dimensions + 1), 1);
      }
      case kMultianewarray: return NewArray(context_.FromConstant(at.constant_index()), at.u8(3));
      case kArraylength: {
        Type array = frame_.PopReference();
        if (array.kind != Type::kNull && !array.is_array()) context_.Reject("Bad type on operand stack in arraylength");
        return frame_.Push({Type::kInt});
      }
      case kCheckcast:
      case kInstanceof: {
        Type tested = context_.FromConstant(at.constant_index());
        frame_.Pop(context_.object_type());
        return frame_.Push(at.opcode() == kCheckcast ? tested : Type{Type::kInt});
      }
      default: break;  // nop and goto.
    }
  }

  void CheckSwitch(Instruction at) {
    SwitchTable table = at.switch_table();
    for (uint32_t position = 1; position < table.case_count(); ++position) {
      if (table.key(position - 1) >= table.key(position)) return context_.Reject("Bad lookupswitch instruction");
    }
  }

  void AccessLocal(LocalAccess access) {
    bool is_reference = access.type == BasicType::kReference;
    Type expected = is_reference ? context_.object_type() : Primitive(DescriptorChar(access.type));
    if (!access.reads) return frame_.SetLocal(access.slot, is_reference ? frame_.PopReference() : frame_.Pop(expected));
    Type actual = frame_.Local(access.slot);
    if (!is_reference || !actual.is_reference()) context_.Require(actual, expected, "Bad local variable type");
    if (!access.writes) frame_.Push(actual);
  }

  // `position` is the opcode's among the loads or among the stores.
  void AccessArray(int position, bool stores) {
    char letter = "IJFDLBCS"[position];
    BasicType element = BasicTypeOf(letter);
    bool of_references = element == BasicType::kReference;
    Type value = of_references ? context_.object_type() : Primitive(letter);
    if (stores) frame_.Pop(value);
    frame_.Pop({Type::kInt});
    Type array = frame_.PopReference();
    if (element != BasicType::kByte || array != Type::ArrayOf(BasicType::kBoolean)) {
      context_.Require(array, of_references ? value.WithDimensions(1) : Type::ArrayOf(element),
                       "Bad type on operand stack");
    }
    if (of_references)
      value = array.is_array_of_references() ? array.WithDimensions(array.dimensions - 1) : Type{Type::kNull};
    if (!stores) frame_.Push(value);
  }

  void NewArray(Type array, int lengths) {
    if (lengths == 0 || lengths > array.dimensions || array.dimensions > kMaxDimensions)
      context_.Reject("Illegal dimensions");
    for (int popped = 0; popped < lengths; ++popped) frame_.Pop({Type::kInt});
    frame_.Push(array);
  }

  Type TypeOfConstant(uint16_t index) {
    switch (pool_.tag(index)) {
      case ConstantTag::kInteger: return {Type::kInt};
      case ConstantTag::kFloat: return {Type::kFloat};
      case ConstantTag::kLong: return {Type::kLong};
      case ConstantTag::kDouble: return {Type::kDouble};
      case ConstantTag::kString: return context_.ClassNamed("java/lang/String");
      case ConstantTag::kClass: return context_.ClassNamed("java/lang/Class");
      case ConstantTag::kMethodHandle: return context_.ClassNamed("java/lang/invoke/MethodHandle");
      case ConstantTag::kMethodType: return context_.ClassNamed("java/lang/invoke/MethodType");
      case ConstantTag::kDynamic: return context_.FromDescriptor(pool_.dynamic(index).descriptor);
      default: return {};
    }
  }

  void RejectConstant(uint16_t index) { context_.Reject(fmt::format("Illegal type at constant pool entry {}", index)); }

  void LoadConstant(Instruction at) {
    Type type = TypeOfConstant(at.constant_index());
    if (type.kind == Type::kTop || type.is_wide() != (at.opcode() == kLdc2W))
      return RejectConstant(at.constant_index());
    frame_.Push(type);
  }

  void Return(Opcode opcode) {
    std::string_view descriptor = ReturnDescriptor(descriptor_);
    if (opcode == kReturn) {
      if (descriptor != "V") context_.Reject("Method expects a return value");
      if (frame_.is_this_uninitialized() && IsConstructor())
        context_.Reject("Constructor must call super() or this() before return");
      return;
    }
    if (descriptor == "V") return context_.Reject("Method does not expect a return value");
    Type value = opcode == kAreturn ? frame_.PopReference() : frame_.Pop(Primitive("IJFD"[opcode - kIreturn]));
    context_.Require(value, context_.FromDescriptor(descriptor), "Bad return type");
  }

  // A protected member of another package may be reached only through this class or its subclasses.
  void CheckProtectedAccess(Type owner, const MemberRef& member, Type receiver) {
    if (receiver == context_.this_type() || owner == context_.this_type() || owner.is_array() || context_.failed())
      return;
    if (receiver.is_array() && owner == context_.object_type() && member.name == "clone") return;
    if (!context_.hierarchy().IsProtectedElsewhere(context_.NameOf(owner), member.name, member.descriptor)) return;
    // Otherwise any class would pass for an interface.
    if (receiver == context_.object_type()) return context_.Reject(kBadProtectedAccess);
    context_.Require(receiver, context_.this_type(), kBadProtectedAccess);
  }

  bool DeclaresField(const MemberRef& member) const {
    const std::vector<FieldInfo>& fields = context_.file().fields;
    return std::any_of(fields.begin(), fields.end(), [&](const FieldInfo& field) {
      return pool_.utf8(field.name_index) == member.name && pool_.utf8(field.descriptor_index) == member.descriptor;
    });
  }

  void AccessField(Instruction at) {
    if (pool_.tag(at.constant_index()) != ConstantTag::kFieldRef) return RejectConstant(at.constant_index());
    MemberRef field = pool_.member_ref(at.constant_index());
    Type owner = context_.FromConstant(field.class_index);
    if (owner.is_array()) return context_.Reject("Expecting reference to class");
    Type value = context_.FromDescriptor(field.descriptor);
    bool stores = at.opcode() == kPutstatic || at.opcode() == kPutfield;
    if (stores) frame_.Pop(value);
    if (at.opcode() >= kGetfield) {
      Type receiver = frame_.PopReference();
      // A constructor may set its own class's fields before it calls super().
      if (stores && receiver.kind == Type::kUninitializedThis && owner == context_.this_type() && DeclaresField(field))
        return;
      context_.Require(receiver, owner, "Bad type on operand stack");
      CheckProtectedAccess(owner, field, receiver);
    }
    if (!stores) frame_.Push(value);
  }

  bool CanInvoke(Opcode opcode, ConstantTag tag) const {
    if (opcode == kInvokedynamic) return tag == ConstantTag::kInvokeDynamic;
    if (opcode == kInvokeinterface) return tag == ConstantTag::kInterfaceMethodRef;
    bool allows_interface = opcode != kInvokevirtual && context_.file().major_version >= kJava8Version;
    return tag == ConstantTag::kMethodRef || (allows_interface && tag == ConstantTag::kInterfaceMethodRef);
  }

  void Invoke(Instruction at) {
    Opcode opcode = at.opcode();
    uint16_t index = at.constant_index();
    if (!CanInvoke(opcode, pool_.tag(index))) return RejectConstant(index);
    // A call site is laid out like a member reference.
    MemberRef callee = pool_.member_ref(index);
    if (opcode == kInvokeinterface && (at.u8(3) != ParameterSlotCount(callee.descriptor) + 1 || at.u8(4) != 0)) {
      context_.Reject("Inconsistent args count operand in invokeinterface");
    }
    if (opcode == kInvokedynamic && at.u16(3) != 0)
      context_.Reject("Third and fourth operand bytes of invokedynamic must be zero");
    bool initializes = callee.name.starts_with('<');
    if (initializes && (opcode != kInvokespecial || callee.name != "<init>"))
      return context_.Reject("Illegal call to internal method");

    parameters_.clear();
    for (std::string_view parameter : Parameters(callee.descriptor))
      parameters_.push_back(context_.FromDescriptor(parameter));
    std::for_each(parameters_.rbegin(), parameters_.rend(), [&](Type parameter) { frame_.Pop(parameter); });

    if (opcode != kInvokestatic && opcode != kInvokedynamic) {
      Type owner = context_.FromConstant(callee.class_index);
      if (initializes) return Initialize(owner, callee);
      if (opcode == kInvokespecial) CheckSpecialOwner(owner, pool_.tag(index));
      Type receiver = frame_.Pop(opcode == kInvokespecial ? context_.this_type() : owner);
      if (opcode == kInvokevirtual) CheckProtectedAccess(owner, callee, receiver);
    }
    std::string_view result = ReturnDescriptor(callee.descriptor);
    if (result != "V") frame_.Push(context_.FromDescriptor(result));
  }

  bool IsThisOrSuperclass(Type type) {
    uint16_t superclass = context_.file().super_class_index;
    return type == context_.this_type() || (superclass != 0 && type == context_.FromConstant(superclass));
  }

  void CheckSpecialOwner(Type owner, ConstantTag tag) {
    const std::vector<uint16_t>& interfaces = context_.file().interface_indices;
    auto is_owner = [&](uint16_t index) { return context_.FromConstant(index) == owner; };
    if (IsThisOrSuperclass(owner) || std::any_of(interfaces.begin(), interfaces.end(), is_owner)) return;
    context_.Require(context_.this_type(), owner, "Bad invokespecial instruction");
    if (tag == ConstantTag::kInterfaceMethodRef)
      context_.Reject("Bad invokespecial instruction: not a direct superinterface");
  }

  void Initialize(Type owner, const MemberRef& constructor) {
    Type receiver = frame_.PopReference();
    if (receiver.kind == Type::kUninitializedThis) {
      if (!IsThisOrSuperclass(owner)) context_.Reject("Bad <init> method call");
    } else if (receiver.kind == Type::kUninitialized) {
      if (owner != context_.FromConstant(Instruction(code_.bytecode, receiver.id).constant_index())) {
        context_.Reject("Call to wrong <init> method");
      }
      CheckProtectedAccess(owner, constructor, owner);
    } else {
      return context_.Reject("Bad operand type when invoking <init>");
    }
    bool initializes_this = receiver.kind == Type::kUninitializedThis;
    frame_.MarkInitialized(receiver, initializes_this ? context_.this_type() : owner);
    // A handler cannot tell how far the constructor got, so it must suit both states.
    CheckHandlers();
    if (initializes_this) frame_.set_this_initialized();
  }

  ClassContext& context_;
  const ConstantPool& pool_;
  const MethodInfo& method_;
  Code code_;
  std::string_view descriptor_;
  Frame frame_;
  uint32_t bci_ = 0;
  std::vector<bool> is_start_;
  std::vector<DeclaredFrame> declared_;
  std::vector<Handler> handlers_;
  std::vector<Type> parameters_;
};

}  // namespace
}  // namespace verifier

std::expected<void, VerifyFailure> VerifyClass(const ClassFile& file, ClassHierarchy& hierarchy,
                                               std::string_view hidden_name) {
  verifier::ClassContext context(file, hierarchy, hidden_name.empty() ? file.name() : hidden_name);
  for (const MethodInfo& method : file.methods) {
    if (method.code_offset == 0) continue;
    verifier::MethodVerifier method_verifier(context, method);
    method_verifier.Verify();
    if (!context.failed()) continue;
    VerifyFailure failure = context.TakeFailure();
    failure.message += fmt::format(" (in {}.{}{} at bytecode {})", file.name(), file.pool().utf8(method.name_index),
                                   file.pool().utf8(method.descriptor_index), method_verifier.bci());
    return std::unexpected(std::move(failure));
  }
  return {};
}

}  // namespace coldbrew
