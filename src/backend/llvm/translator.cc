#include "backend/llvm/translator.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "backend/llvm/kept_references.h"
#include "backend/llvm/symbols.h"
#include "base/check.h"

namespace coldbrew::backend::optimizing {
namespace {

using namespace lir;
using Predicate = llvm::CmpInst::Predicate;
namespace Intrinsic = llvm::Intrinsic;

// Reserves r14 and r15, and is otherwise the C convention.
constexpr llvm::CallingConv::ID kConvention = llvm::CallingConv::GRAAL;
// The weight of all the hot edges of a block together, where each cold one has 1.
constexpr double kHotWeight = 1 << 24;

Predicate PredicateFor(Condition condition, Type type) {
  using enum llvm::CmpInst::Predicate;
  static constexpr Predicate kIntegers[] = {ICMP_EQ,  ICMP_NE,  ICMP_SLT, ICMP_SGE, ICMP_SGT,
                                            ICMP_SLE, ICMP_ULT, ICMP_UGE, ICMP_UGT, ICMP_ULE};
  static constexpr Predicate kFloats[] = {FCMP_OEQ, FCMP_UNE, FCMP_OLT, FCMP_OGE, FCMP_OGT,
                                          FCMP_OLE, FCMP_ULT, FCMP_UGE, FCMP_UGT, FCMP_ULE};
  return (IsFloat(type) ? kFloats : kIntegers)[static_cast<int>(condition)];
}

llvm::AtomicOrdering OrderingFor(Order order) {
  if (order == Order::kAcquire) return llvm::AtomicOrdering::Acquire;
  if (order == Order::kRelease) return llvm::AtomicOrdering::Release;
  return order == Order::kVolatile ? llvm::AtomicOrdering::SequentiallyConsistent : llvm::AtomicOrdering::NotAtomic;
}

class Translator {
 public:
  Translator(const Function& function, llvm::Module& module)
      : function_(function),
        module_(module),
        context_(module.getContext()),
        ir_(context_),
        metadata_(context_),
        values_(function.instructions.size()),
        kept_(FindKeptReferences(function)) {}

  llvm::Function& Run() {
    llvm::Function& result = Declare();
    for (const Block& block : function_.blocks) {
      blocks_.push_back(llvm::BasicBlock::Create(context_, "", &result));
      ir_.SetInsertPoint(blocks_.back());
      for (uint32_t at = block.begin; function_.instructions[at].op == Op::kPhi; ++at) {
        values_[at] = ir_.CreatePHI(TypeFor(function_.instructions[at].type), block.predecessor_count);
      }
    }
    ir_.SetInsertPoint(blocks_[0]);
    EmitEntry(result);
    for (uint32_t id = 0; id < blocks_.size(); ++id) EmitBlock(BlockId{id});
    return result;
  }

 private:
  llvm::Type* TypeFor(Type type) {
    switch (type) {
      case Type::kVoid: return ir_.getVoidTy();
      case Type::kI64: return ir_.getInt64Ty();
      case Type::kF32: return ir_.getFloatTy();
      case Type::kF64: return ir_.getDoubleTy();
      default: return ir_.getInt32Ty();
    }
  }

  // References cross calls zero-extended.
  llvm::Attribute ReferenceRange() {
    return llvm::Attribute::get(context_, llvm::Attribute::Range,
                                llvm::ConstantRange(llvm::APInt(64, 0), llvm::APInt(64, uint64_t{1} << 32)));
  }
  llvm::Type* PassedType(Type type) { return TypeFor(type == Type::kRef ? Type::kI64 : type); }
  llvm::Value* Pass(Value value) { return ir_.CreateZExt(Get(value), PassedType(function_[value].type)); }
  llvm::Value* Receive(llvm::Value* value, Type type) {
    return ir_.CreateTrunc(value, TypeFor(type), "", /*IsNUW=*/true);
  }

  // Tests are kept as i1, and addresses as pointers, until a user wants a number.
  llvm::Value* Get(Value value) {
    llvm::Value* known = values_[Index(value)];
    if (known->getType()->isPointerTy()) return ir_.CreatePtrToInt(known, ir_.getInt64Ty());
    return known->getType()->isIntegerTy(1) ? ir_.CreateZExt(known, ir_.getInt32Ty()) : known;
  }
  llvm::Value* GetTruth(Value value) {
    llvm::Value* known = values_[Index(value)];
    return known->getType()->isIntegerTy(1) ? known : ir_.CreateIsNotNull(known);
  }
  llvm::Value* GetPointer(Value value) { return ir_.CreateIntToPtr(values_[Index(value)], ir_.getPtrTy()); }

  llvm::Function& Declare() {
    llvm::SmallVector<llvm::Type*> parameters;
    for (Type type : function_.parameter_types) parameters.push_back(PassedType(type));
    auto* type = llvm::FunctionType::get(PassedType(function_.result_type), parameters, false);
    llvm::Function& result = *llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, kEntryName, module_);
    result.setCallingConv(kConvention);
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (function_.parameter_types[i] == Type::kRef) result.addParamAttr(i, ReferenceRange());
    }
    result.addFnAttrs(llvm::AttrBuilder(context_)
                          .addAttribute(llvm::Attribute::NoUnwind)
                          .addAttribute(llvm::Attribute::NullPointerIsValid)
                          .addAttribute("frame-pointer", "non-leaf")
                          .addAttribute("disable-tail-calls", "true")
                          .addAttribute("no-builtins")
                          .addAttribute("no-realign-stack")
                          .addAttribute("prefer-vector-width", "256")
                          .addAttribute("tune-cpu", "generic"));
    return result;
  }

  llvm::Value* ReadRegister(const char* name) {
    llvm::MDNode* node = llvm::MDNode::get(context_, metadata_.createString(name));
    return ir_.CreateIntrinsic(Intrinsic::read_register, {ir_.getInt64Ty()},
                               {llvm::MetadataAsValue::get(context_, node)});
  }

  void EmitEntry(llvm::Function& result) {
    int64_t buffer_size = 0;
    for (const Instruction& instruction : function_.instructions) {
      if (instruction.op == Op::kStackBuffer) buffer_size = std::max({buffer_size, instruction.immediate, int64_t{1}});
    }
    if (buffer_size != 0) {
      buffer_ = ir_.CreateAlloca(llvm::ArrayType::get(ir_.getInt8Ty(), buffer_size));
      buffer_->setAlignment(llvm::Align(sizeof(uint64_t)));
    }
    cage_ = ir_.CreateIntToPtr(ReadRegister("r14"), ir_.getPtrTy());
    thread_ = ir_.CreateIntToPtr(ReadRegister("r15"), ir_.getPtrTy());
    alias_root_ = metadata_.createTBAARoot("classes");
    invariant_scope_ = llvm::MDNode::get(
        context_, metadata_.createAliasScope("invariant", metadata_.createAliasScopeDomain("memory")));
    for (uint32_t at = 0; at < function_.blocks[0].begin; ++at) values_[at] = Leaf(function_.instructions[at], result);
  }

  llvm::Value* Leaf(const Instruction& leaf, llvm::Function& result) {
    switch (leaf.op) {
      case Op::kParameter: return Receive(result.getArg(leaf.immediate), leaf.type);
      case Op::kThread: return thread_;
      case Op::kCage: return cage_;
      case Op::kSymbol: return ir_.CreatePtrToInt(AbsoluteSymbol(kValuePrefix, leaf.symbol, 32), ir_.getInt32Ty());
      default:
        return ir_.CreateBitCast(Is64Bit(leaf.type) ? ir_.getInt64(leaf.immediate) : ir_.getInt32(leaf.immediate),
                                 TypeFor(leaf.type));
    }
  }

  // An empty type keeps LLVM from assuming that two symbols differ.
  llvm::Constant* AbsoluteSymbol(char prefix, Symbol symbol, int bits) {
    const std::string name = prefix + std::to_string(Index(symbol));
    if (llvm::GlobalVariable* known = module_.getNamedGlobal(name)) return known;
    auto* global = new llvm::GlobalVariable(module_, llvm::ArrayType::get(ir_.getInt8Ty(), 0), false,
                                            llvm::GlobalValue::ExternalLinkage, nullptr, name);
    global->setDSOLocal(true);
    global->setAlignment(llvm::Align(1));
    global->setMetadata(llvm::LLVMContext::MD_absolute_symbol,
                        metadata_.createRange(llvm::APInt(64, 0), llvm::APInt(64, uint64_t{1} << bits)));
    return global;
  }

  void EmitBlock(BlockId id) {
    const Block& block = function_[id];
    ir_.SetInsertPoint(blocks_[Index(id)]);
    for (uint32_t at = block.begin; at + 1 < block.end; ++at) {
      if (function_.instructions[at].op == Op::kPhi) continue;
      values_[at] = Emit(function_.instructions[at]);
      for (; next_kept_ < kept_.size() && kept_[next_kept_].call == Value{at}; ++next_kept_) {
        EmitUse(kept_[next_kept_].reference)->setOnlyAccessesInaccessibleMemory();
      }
    }
    for (const Edge& edge : function_.edges(block)) FeedPhis(id, function_[edge.target]);
    EmitTerminator(block);
  }

  // LLVM wants an input for each edge, and the same one for edges from one block.
  void FeedPhis(BlockId from, const Block& to) {
    if (function_.instructions[to.begin].op != Op::kPhi) return;
    const auto predecessors = function_.predecessors(to);
    const size_t number = std::find(predecessors.begin(), predecessors.end(), from) - predecessors.begin();
    for (uint32_t at = to.begin; function_.instructions[at].op == Op::kPhi; ++at) {
      auto* phi = llvm::cast<llvm::PHINode>(values_[at]);
      const unsigned count = phi->getNumIncomingValues();
      const bool repeats = count != 0 && phi->getIncomingBlock(count - 1) == ir_.GetInsertBlock();
      phi->addIncoming(
          repeats ? phi->getIncomingValue(count - 1) : Get(function_.operands(function_.instructions[at])[number]),
          ir_.GetInsertBlock());
    }
  }

  // Null when nothing is known, which leaves the guess to LLVM.
  llvm::MDNode* WeightsOf(const Block& block) {
    auto leaves_hot_code = [&](const Edge& edge) { return function_[edge.target].cold && !block.cold; };
    double total = 0;
    bool is_known = false;
    for (const Edge& edge : function_.edges(block)) {
      is_known |= leaves_hot_code(edge) || edge.weight != 1;
      if (!leaves_hot_code(edge)) total += edge.weight + 0.5;
    }
    if (!is_known) return nullptr;
    llvm::SmallVector<uint32_t> weights;
    for (const Edge& edge : function_.edges(block)) {
      weights.push_back(leaves_hot_code(edge) ? 1 : 1 + kHotWeight * (edge.weight + 0.5) / total);
    }
    return metadata_.createBranchWeights(weights);
  }

  void EmitTerminator(const Block& block) {
    const Instruction& terminator = function_.instructions[block.end - 1];
    const auto operands = function_.operands(terminator);
    const auto edges = function_.edges(block);
    auto target = [&](size_t number) { return blocks_[Index(edges[number].target)]; };
    if (terminator.op == Op::kJump) {
      ir_.CreateBr(target(0));
    } else if (terminator.op == Op::kBranch) {
      ir_.CreateCondBr(GetTruth(operands[0]), target(0), target(1), WeightsOf(block));
    } else if (terminator.op == Op::kSwitch) {
      llvm::SwitchInst* choice = ir_.CreateSwitch(Get(operands[0]), target(0), edges.size() - 1, WeightsOf(block));
      for (size_t i = 1; i < edges.size(); ++i) choice->addCase(ir_.getInt32(edges[i].key), target(i));
    } else if (terminator.op == Op::kReturn) {
      operands.empty() ? ir_.CreateRetVoid() : ir_.CreateRet(Pass(operands[0]));
    } else {
      ir_.CreateUnreachable();
    }
  }

  llvm::CallInst* EmitUse(Value value) {
    llvm::Value* used = Get(value);
    auto* type = llvm::FunctionType::get(ir_.getVoidTy(), {used->getType()}, false);
    llvm::CallInst* use = ir_.CreateCall(llvm::InlineAsm::get(type, "", "X", /*hasSideEffects=*/true), {used});
    use->setDoesNotThrow();
    use->addFnAttr(llvm::Attribute::WillReturn);
    use->setMetadata(llvm::LLVMContext::MD_noalias, invariant_scope_);
    return use;
  }

  llvm::Value* Emit(const Instruction& instruction) {
    const auto operands = function_.operands(instruction);
    if (instruction.op == Op::kAddressOf) return EmitAddress(instruction);
    if (HasAddress(instruction.op)) return EmitAccess(instruction);
    switch (instruction.op) {
      case Op::kCall: return EmitCall(instruction);
      case Op::kStackPointer: return ReadRegister("rsp");
      case Op::kFramePointer: return ir_.CreateIntrinsic(Intrinsic::frameaddress, {ir_.getPtrTy()}, {ir_.getInt32(0)});
      case Op::kStackBuffer: return buffer_;
      case Op::kFence: return ir_.CreateFence(OrderingFor(instruction.order));
      case Op::kKeepAlive: return EmitUse(operands[0]);
      case Op::kSpinHint: return ir_.CreateIntrinsic(Intrinsic::x86_sse2_pause, {});
      default: break;
    }
    llvm::SmallVector<llvm::Value*, 3> inputs;
    for (Value operand : operands) {
      inputs.push_back(instruction.op == Op::kSelect && inputs.empty() ? GetTruth(operand) : Get(operand));
    }
    if (inputs.size() == 1) return EmitUnary(instruction.op, TypeFor(instruction.type), inputs[0]);
    if (instruction.op == Op::kSelect) return ir_.CreateSelect(inputs[0], inputs[1], inputs[2]);
    if (instruction.op == Op::kFusedMultiplyAdd)
      return ir_.CreateIntrinsic(Intrinsic::fma, {inputs[0]->getType()}, inputs);
    const Type type = function_[operands[0]].type;
    if (instruction.op == Op::kCompare)
      return ir_.CreateCmp(PredicateFor(instruction.condition, type), inputs[0], inputs[1]);
    if (IsShift(instruction.op)) return EmitShift(instruction.op, inputs[0], inputs[1]);
    return EmitBinary(instruction.op, IsFloat(type), inputs[0], inputs[1]);
  }

  llvm::Value* EmitUnary(Op op, llvm::Type* type, llvm::Value* x) {
    const bool is_float = type->isFloatingPointTy();
    switch (op) {
      case Op::kNegate: return is_float ? ir_.CreateFNeg(x) : ir_.CreateNeg(x);
      case Op::kAbs:
        return is_float ? ir_.CreateUnaryIntrinsic(Intrinsic::fabs, x)
                        : ir_.CreateBinaryIntrinsic(Intrinsic::abs, x, ir_.getFalse());
      case Op::kCountLeadingZeros: return ir_.CreateBinaryIntrinsic(Intrinsic::ctlz, x, ir_.getFalse());
      case Op::kCountTrailingZeros: return ir_.CreateBinaryIntrinsic(Intrinsic::cttz, x, ir_.getFalse());
      case Op::kCountOnes: return ir_.CreateUnaryIntrinsic(Intrinsic::ctpop, x);
      case Op::kByteSwap: return ir_.CreateUnaryIntrinsic(Intrinsic::bswap, x);
      case Op::kSignExtend8: return ir_.CreateSExt(ir_.CreateTrunc(x, ir_.getInt8Ty()), type);
      case Op::kSignExtend16: return ir_.CreateSExt(ir_.CreateTrunc(x, ir_.getInt16Ty()), type);
      case Op::kSqrt: return ir_.CreateUnaryIntrinsic(Intrinsic::sqrt, x);
      case Op::kFloor: return ir_.CreateUnaryIntrinsic(Intrinsic::floor, x);
      case Op::kCeil: return ir_.CreateUnaryIntrinsic(Intrinsic::ceil, x);
      case Op::kRoundToEven: return ir_.CreateUnaryIntrinsic(Intrinsic::roundeven, x);
      case Op::kSignExtend: return ir_.CreateSExt(x, type);
      case Op::kZeroExtend: return ir_.CreateZExt(x, type);
      case Op::kTruncate: return ir_.CreateTrunc(x, type);
      case Op::kIntToFloat: return ir_.CreateSIToFP(x, type);
      case Op::kFloatToInt: return ir_.CreateIntrinsic(Intrinsic::fptosi_sat, {type, x->getType()}, {x});
      case Op::kFloatToFloat: return ir_.CreateFPCast(x, type);
      case Op::kBitcast: return ir_.CreateBitCast(x, type);
      default: Fatal("LIR operation {} is not unary", static_cast<int>(op));
    }
  }

  llvm::Value* EmitShift(Op op, llvm::Value* x, llvm::Value* count) {
    llvm::Type* type = x->getType();
    count = ir_.CreateZExt(ir_.CreateAnd(count, type->getIntegerBitWidth() - 1), type);
    if (op == Op::kShiftLeft) return ir_.CreateShl(x, count);
    if (op == Op::kShiftRight) return ir_.CreateAShr(x, count);
    if (op == Op::kUnsignedShiftRight) return ir_.CreateLShr(x, count);
    return ir_.CreateIntrinsic(op == Op::kRotateLeft ? Intrinsic::fshl : Intrinsic::fshr, {type}, {x, x, count});
  }

  // LLVM leaves MIN / -1 undefined.
  llvm::Value* EmitSignedDivision(Op op, llvm::Value* x, llvm::Value* y) {
    llvm::Value* by_minus_one = ir_.CreateICmpEQ(y, llvm::Constant::getAllOnesValue(y->getType()));
    llvm::Value* divisor = ir_.CreateSelect(by_minus_one, llvm::ConstantInt::get(y->getType(), 1), y);
    if (op == Op::kRem) return ir_.CreateSRem(x, divisor);
    return ir_.CreateSDiv(ir_.CreateSelect(by_minus_one, ir_.CreateNeg(x), x), divisor);
  }

  llvm::Value* EmitBinary(Op op, bool is_float, llvm::Value* x, llvm::Value* y) {
    auto overflow = [&](Intrinsic::ID id) { return ir_.CreateExtractValue(ir_.CreateBinaryIntrinsic(id, x, y), 1); };
    auto high_half = [&](bool is_signed) {
      x = ir_.CreateIntCast(x, ir_.getInt128Ty(), is_signed);
      y = ir_.CreateIntCast(y, ir_.getInt128Ty(), is_signed);
      return ir_.CreateTrunc(ir_.CreateLShr(ir_.CreateMul(x, y), 64), ir_.getInt64Ty());
    };
    switch (op) {
      case Op::kAdd: return is_float ? ir_.CreateFAdd(x, y) : ir_.CreateAdd(x, y);
      case Op::kSub: return is_float ? ir_.CreateFSub(x, y) : ir_.CreateSub(x, y);
      case Op::kMul: return is_float ? ir_.CreateFMul(x, y) : ir_.CreateMul(x, y);
      case Op::kDiv: return is_float ? ir_.CreateFDiv(x, y) : EmitSignedDivision(op, x, y);
      case Op::kRem: return EmitSignedDivision(op, x, y);
      case Op::kMin: return ir_.CreateBinaryIntrinsic(is_float ? Intrinsic::minimum : Intrinsic::smin, x, y);
      case Op::kMax: return ir_.CreateBinaryIntrinsic(is_float ? Intrinsic::maximum : Intrinsic::smax, x, y);
      case Op::kUnsignedDiv: return ir_.CreateUDiv(x, y);
      case Op::kUnsignedRem: return ir_.CreateURem(x, y);
      case Op::kMulHigh: return high_half(true);
      case Op::kUnsignedMulHigh: return high_half(false);
      case Op::kAnd: return ir_.CreateAnd(x, y);
      case Op::kOr: return ir_.CreateOr(x, y);
      case Op::kXor: return ir_.CreateXor(x, y);
      case Op::kAddOverflows: return overflow(Intrinsic::sadd_with_overflow);
      case Op::kSubOverflows: return overflow(Intrinsic::ssub_with_overflow);
      case Op::kMulOverflows: return overflow(Intrinsic::smul_with_overflow);
      default: Fatal("LIR operation {} is not binary", static_cast<int>(op));
    }
  }

  llvm::Value* EmitAddress(const Instruction& access) {
    const auto operands = function_.operands(access);
    llvm::Value* address = access.base == Base::kCage     ? cage_
                           : access.base == Base::kThread ? thread_
                                                          : GetPointer(operands[0]);
    // Only within an object is it certain that no step wraps around.
    const auto flags = operands[1] != Value::kNone ? llvm::GEPNoWrapFlags::inBounds() : llvm::GEPNoWrapFlags::none();
    auto add = [&](llvm::Value* count, int scale_log2) {
      address = ir_.CreateGEP(ir_.getIntNTy(8 << scale_log2), address, count, "", flags);
    };
    if (operands[1] != Value::kNone) add(ir_.CreateZExt(Get(operands[1]), ir_.getInt64Ty()), 3);
    if (operands[2] != Value::kNone) {
      add(ir_.CreateZExt(Get(operands[2]), ir_.getInt64Ty(), "", /*IsNonNeg=*/true), access.scale_log2);
    }
    if (access.symbol != Symbol::kNone) {
      add(ir_.CreatePtrToInt(AbsoluteSymbol(kDisplacementPrefix, access.symbol, 31), ir_.getInt64Ty()), 0);
    }
    if (access.immediate != 0) add(ir_.getInt64(access.immediate), 0);
    return address;
  }

  void Annotate(llvm::Instruction* emitted, const Instruction& access) {
    if (access.alias != kAnyAlias) {
      llvm::MDNode*& tag = alias_tags_[access.alias];
      if (tag == nullptr) {
        llvm::MDNode* type = metadata_.createTBAAScalarTypeNode(std::to_string(access.alias), alias_root_);
        tag = metadata_.createTBAAStructTagNode(type, type, 0);
      }
      emitted->setMetadata(llvm::LLVMContext::MD_tbaa, tag);
    }
    // Not !invariant.load, which would let the load rise above the store that initialises its object.
    if (access.order == Order::kInvariant) emitted->setMetadata(llvm::LLVMContext::MD_alias_scope, invariant_scope_);
  }

  llvm::Value* EmitAccess(const Instruction& access) {
    const auto data = function_.operands(access).subspan(kAddressOperands);
    llvm::Type* type = access.width == Width::kFull ? TypeFor(data.empty() ? access.type : function_[data[0]].type)
                       : access.width <= Width::kU8 ? ir_.getInt8Ty()
                                                    : ir_.getInt16Ty();
    llvm::Value* address = EmitAddress(access);
    llvm::Value* operand = data.empty() ? nullptr : ir_.CreateTrunc(Get(data[0]), type);
    const llvm::AtomicOrdering ordering = OrderingFor(access.order);
    const llvm::Align alignment(access.order <= Order::kInvariant ? 1 : type->getPrimitiveSizeInBits() / 8);
    // To LLVM even a relaxed atomic clobbers all memory, while a volatile access does not.
    const bool is_volatile = access.order == Order::kRelaxed;
    llvm::Instruction* emitted;
    if (access.op == Op::kLoad) {
      emitted = ir_.Insert(new llvm::LoadInst(type, address, "", is_volatile, alignment, ordering));
    } else if (access.op == Op::kStore) {
      emitted = ir_.Insert(new llvm::StoreInst(operand, address, is_volatile, alignment, ordering));
    } else if (access.op == Op::kCompareAndSwap) {
      emitted =
          ir_.CreateAtomicCmpXchg(address, operand, ir_.CreateTrunc(Get(data[1]), type), alignment, ordering, ordering);
    } else {
      const auto operation = access.op == Op::kExchange ? llvm::AtomicRMWInst::Xchg : llvm::AtomicRMWInst::Add;
      emitted = ir_.CreateAtomicRMW(operation, address, operand, alignment, ordering);
    }
    Annotate(emitted, access);
    llvm::Value* old = access.op == Op::kCompareAndSwap ? ir_.CreateExtractValue(emitted, 0) : emitted;
    if (access.op == Op::kStore || access.width == Width::kFull) return old;
    return ir_.CreateIntCast(old, ir_.getInt32Ty(), access.width == Width::kI8 || access.width == Width::kI16);
  }

  llvm::Value* EmitCallee(const Instruction& call, llvm::FunctionType* type) {
    if (call.call_kind == CallKind::kThreadTable) {
      return ir_.CreateLoad(ir_.getPtrTy(), ir_.CreatePtrAdd(thread_, ir_.getInt64(call.table_offset())));
    }
    if (call.call_kind == CallKind::kIndirect) {
      const Value target = function_.operands(call)[0];
      if (function_[target].type == Type::kI64) return GetPointer(target);
      return ir_.CreatePtrAdd(cage_, ir_.CreateZExt(Get(target), ir_.getInt64Ty()));
    }
    // LLVM adds a suffix to a name that is taken, and the object reader ignores it.
    const std::string name = kCalleePrefix + std::to_string(Index(call.symbol));
    llvm::Function* callee = module_.getFunction(name);
    if (callee != nullptr && callee->getFunctionType() == type) return callee;
    callee = llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, name, module_);
    callee->setCallingConv(kConvention);
    callee->setDSOLocal(true);
    return callee;
  }

  llvm::Value* EmitCall(const Instruction& call) {
    const auto operands = function_.operands(call);
    llvm::SmallVector<llvm::Value*> arguments;
    llvm::SmallVector<llvm::Type*> types;
    for (Value argument : operands.subspan(1)) {
      if (argument == Value::kNone) continue;
      arguments.push_back(Pass(argument));
      types.push_back(arguments.back()->getType());
    }
    // C functions do not promise to extend the references that they return.
    llvm::Type* result = call.call_kind == CallKind::kThreadTable ? TypeFor(call.type) : PassedType(call.type);
    auto* type = llvm::FunctionType::get(result, types, false);
    llvm::CallInst* emitted = ir_.CreateCall(type, EmitCallee(call, type), arguments);
    emitted->setCallingConv(kConvention);
    emitted->setDoesNotThrow();
    emitted->setMetadata(llvm::LLVMContext::MD_noalias, invariant_scope_);
    if (operands[1] != Value::kNone) emitted->addParamAttr(0, llvm::Attribute::Nest);
    if (result != TypeFor(call.type)) emitted->addRetAttr(ReferenceRange());
    if (call.effects == Effects::kPure) {
      emitted->setDoesNotAccessMemory();
      emitted->addFnAttr(llvm::Attribute::WillReturn);
    }
    if (call.site() != kNoSite) {
      emitted->addFnAttr(llvm::Attribute::get(context_, kSiteAttribute, std::to_string(call.site())));
    }
    // Merging would lose a site, or lend one to a call that has none.
    emitted->setCannotMerge();
    return Receive(emitted, call.type);
  }

  const Function& function_;
  llvm::Module& module_;
  llvm::LLVMContext& context_;
  llvm::IRBuilder<> ir_;
  llvm::MDBuilder metadata_;
  std::vector<llvm::Value*> values_;
  std::vector<llvm::BasicBlock*> blocks_;
  const std::vector<KeptReference> kept_;
  size_t next_kept_ = 0;
  llvm::Value* cage_ = nullptr;
  llvm::Value* thread_ = nullptr;
  llvm::AllocaInst* buffer_ = nullptr;
  llvm::MDNode* alias_root_ = nullptr;
  llvm::MDNode* invariant_scope_ = nullptr;
  llvm::DenseMap<uint32_t, llvm::MDNode*> alias_tags_;
};

}  // namespace

llvm::Function& Translate(const lir::Function& function, llvm::Module& module) {
  return Translator(function, module).Run();
}

}  // namespace coldbrew::backend::optimizing
