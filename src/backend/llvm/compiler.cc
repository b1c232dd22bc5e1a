#include "backend/llvm/compiler.h"

#include <llvm-c/Target.h>
#include <llvm/CodeGen/BasicBlockSectionUtils.h>
#include <llvm/CodeGen/MachineBlockFrequencyInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

#include "backend/llvm/object_reader.h"
#include "backend/llvm/pipelines.h"
#include "backend/llvm/symbols.h"
#include "backend/llvm/translator.h"
#include "base/check.h"

namespace coldbrew::backend::optimizing {
namespace {

// This is the one kind of free-form metadata that instruction selection carries over to a machine instruction.
void MarkCallSites(llvm::Function& function) {
  llvm::LLVMContext& context = function.getContext();
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || !call->hasFnAttr(kSiteAttribute)) continue;
    llvm::MDString* site = llvm::MDString::get(context, call->getFnAttr(kSiteAttribute).getValueAsString());
    call->setMetadata("heapallocsite", llvm::MDNode::get(context, site));
  }
}

// The first pass over machine code. Folding a load into a call drops the marker that holds its site, but keeps
// operands.
class PinCallSites : public llvm::MachineFunctionPass {
 public:
  PinCallSites() : MachineFunctionPass(id_) {}

  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    for (llvm::MachineBasicBlock& block : function) {
      for (llvm::MachineInstr& instruction : block) {
        const llvm::MDNode* marker = instruction.getHeapAllocMarker();
        if (marker != nullptr && instruction.isCall())
          instruction.addOperand(llvm::MachineOperand::CreateMetadata(marker));
      }
    }
    return true;
  }

 private:
  static inline char id_ = 0;
};

// The last pass over machine code: names return addresses after their sites, and moves cold blocks to their own
// section.
class FinishUnit : public llvm::MachineFunctionPass {
 public:
  FinishUnit() : MachineFunctionPass(id_) {}

  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    usage.addRequired<llvm::MachineBlockFrequencyInfoWrapperPass>();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    LabelCallSites(function);
    KeepSymbolsAbsolute(function);
    if (function.getInstructionCount() >= kFewestInstructionsToSplit) SplitOffColdBlocks(function);
    return true;
  }

 private:
  // A smaller function stays in one part, where short jumps reach its cold code.
  static constexpr unsigned kFewestInstructionsToSplit = 32;
  static constexpr uint64_t kCallsPerColdRun = 10'000;
  static inline char id_ = 0;

  static void LabelCallSites(llvm::MachineFunction& function) {
    uint32_t count = 0;
    for (llvm::MachineBasicBlock& block : function) {
      for (llvm::MachineInstr& instruction : block) {
        if (!instruction.isCall()) continue;
        const auto pinned =
            llvm::find_if(instruction.operands(), [](const auto& operand) { return operand.isMetadata(); });
        if (pinned == instruction.operands_end()) continue;
        const llvm::MDNode* marker = pinned->getMetadata();
        instruction.removeOperand(pinned->getOperandNo());
        const std::string_view site = llvm::cast<llvm::MDString>(marker->getOperand(0))->getString();
        const std::string name = fmt::format("{}{}.{}", kCallSitePrefix, site, count++);
        instruction.setPostInstrSymbol(function, function.getContext().getOrCreateSymbol(name));
      }
    }
  }

  // To save a byte, LLVM makes any address without registers relative to rip, even one that is an absolute symbol.
  static void KeepSymbolsAbsolute(llvm::MachineFunction& function) {
    constexpr unsigned kBaseToDisplacement = 3;
    const llvm::MCRegister rip = function.getSubtarget().getRegisterInfo()->getProgramCounter();
    for (llvm::MachineBasicBlock& block : function) {
      for (llvm::MachineInstr& instruction : block) {
        for (unsigned i = kBaseToDisplacement; i < instruction.getNumOperands(); ++i) {
          const llvm::MachineOperand& displacement = instruction.getOperand(i);
          if (!displacement.isGlobal() || !displacement.getGlobal()->isAbsoluteSymbolRef()) continue;
          llvm::MachineOperand& base = instruction.getOperand(i - kBaseToDisplacement);
          if (base.isReg() && base.getReg() == rip) base.setReg(llvm::Register());
        }
      }
    }
  }

  void SplitOffColdBlocks(llvm::MachineFunction& function) {
    const auto& frequencies = getAnalysis<llvm::MachineBlockFrequencyInfoWrapperPass>().getMBFI();
    const uint64_t threshold = frequencies.getEntryFreq().getFrequency() / kCallsPerColdRun;
    bool any = false;
    for (llvm::MachineBasicBlock& block : function) {
      if (frequencies.getBlockFreq(&block).getFrequency() >= threshold) continue;
      block.setSectionID(llvm::MBBSectionID::ColdSectionID);
      block.setAlignment(llvm::Align(1));
      any = true;
    }
    if (!any) return;
    function.RenumberBlocks();
    function.setBBSectionsType(llvm::BasicBlockSection::Preset);
    llvm::sortBasicBlocksAndUpdateBranches(function,
                                           [](const llvm::MachineBasicBlock& a, const llvm::MachineBasicBlock& b) {
                                             return a.getSectionID().Type < b.getSectionID().Type;
                                           });
  }
};

const llvm::Target& InitializeLlvm(const llvm::Triple& triple) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
  // For looking into code generation, as with -print-after-all or -time-passes.
  const char* const program = "coldbrew";
  llvm::cl::ParseCommandLineOptions(1, &program, "", nullptr, nullptr, "COLDBREW_LLVM_OPTIONS");
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) Fatal("LLVM: {}", error);
  return *target;
}

std::unique_ptr<llvm::TargetMachine> MakeMachine(lir::Target target) {
  const llvm::Triple triple("x86_64-unknown-linux-gnu");
  static const llvm::Target& x86 = InitializeLlvm(triple);
  llvm::TargetOptions options;
  // So that a return address never lies beyond its part of the unit.
  options.TrapUnreachable = true;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(
      x86.createTargetMachine(triple, fmt::format("x86-64-v{}", static_cast<int>(target.level)), "", options,
                              llvm::Reloc::PIC_, llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

}  // namespace

struct Compiler::Pipeline {
  explicit Pipeline(lir::Target target) : machine(MakeMachine(target)), builder(machine.get()), stream(object) {
    context.setDiscardValueNames(true);
    builder.registerModuleAnalyses(module_analyses);
    builder.registerCGSCCAnalyses(graph_analyses);
    builder.registerFunctionAnalyses(function_analyses);
    builder.registerLoopAnalyses(loop_analyses);
    builder.crossRegisterProxies(loop_analyses, function_analyses, graph_analyses, module_analyses);

    auto* machine_module = new llvm::MachineModuleInfoWrapperPass(machine.get());
    llvm::TargetPassConfig* config = machine->createPassConfig(code_passes);
    config->setDisableVerify(true);
    code_passes.add(config);
    code_passes.add(machine_module);
    CB_CHECK(!config->addISelPasses());
    code_passes.add(new PinCallSites);
    config->addMachinePasses();
    config->setInitialized();
    code_passes.add(new FinishUnit);
    CB_CHECK(!machine->addAsmPrinter(code_passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile,
                                     machine_module->getMMI().getContext()));
    code_passes.add(llvm::createFreeMachineFunctionPass());
  }

  void Optimize(llvm::Function& function, const char* pipeline) {
    auto [passes, is_new] = optimizers.try_emplace(pipeline);
    if (is_new) {
      if (llvm::Error error = builder.parsePassPipeline(passes->second, pipeline))
        Fatal("LLVM: {}", llvm::toString(std::move(error)));
    }
    passes->second.run(function, function_analyses);
    loop_analyses.clear();
    function_analyses.clear();
    module_analyses.clear();
  }

  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> machine;
  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loop_analyses;
  llvm::FunctionAnalysisManager function_analyses;
  llvm::CGSCCAnalysisManager graph_analyses;
  llvm::ModuleAnalysisManager module_analyses;
  llvm::DenseMap<const char*, llvm::FunctionPassManager> optimizers;
  llvm::SmallVector<char, 0> object;
  llvm::raw_svector_ostream stream;
  llvm::legacy::PassManager code_passes;
};

Compiler::Compiler(lir::Target target) : target_(target), pipeline_(std::make_unique<Pipeline>(target)) {}
Compiler::~Compiler() = default;

Result<lir::CompiledUnit> Compiler::Compile(const lir::Function& function) {
  instructions_compiled_ += function.instructions.size();
  llvm::Module module("", pipeline_->context);
  module.setTargetTriple(pipeline_->machine->getTargetTriple());
  module.setDataLayout(pipeline_->machine->createDataLayout());
  llvm::Function& translated = Translate(function, module);
  pipeline_->Optimize(translated, PipelineFor(function));
  MarkCallSites(translated);
  pipeline_->object.clear();
  pipeline_->code_passes.run(module);
  return ReadObject({reinterpret_cast<const uint8_t*>(pipeline_->object.data()), pipeline_->object.size()});
}

}  // namespace coldbrew::backend::optimizing
