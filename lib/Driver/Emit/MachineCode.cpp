//===- MachineCode.cpp - Runs LLVM's back end -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Emit/MachineCode.h"

#include "Support/Errors.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Transforms/Utils/SplitModule.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::Error;
using llvm::Expected;

Expected<std::unique_ptr<llvm::TargetMachine>>
fuse::createTargetMachine(const Target &target) {
  std::string message;
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(target.getTriple(), message);
  if (!backend)
    return llvm::createStringError(message);
  llvm::TargetOptions options;
  // Only an explicit llvm.fmuladd becomes an FMA.
  options.AllowFPOpFusion = llvm::FPOpFusion::Standard;
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      target.getTriple(), target.getCpu(), target.getFeatures(), options,
      llvm::Reloc::PIC_));
}

static void runPasses(StringRef pipeline, llvm::Module &module,
                      llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  llvm::ModulePassManager pm;
  llvm::cantFail(builder.parsePassPipeline(pm, pipeline));
  pm.run(module, modules);
}

void fuse::optimizeCalls(llvm::Module &module, llvm::TargetMachine &machine) {
  runPasses("always-inline,function(sroa,early-cse,simplifycfg),"
            "ipsccp,deadargelim,globaldce,constmerge,cgscc(function-attrs)",
            module, machine);
}

// A tile's sums can move to registers once their descriptors have folded away.
void fuse::optimizeFunctions(llvm::Module &module,
                             llvm::TargetMachine &machine) {
  runPasses("function(instcombine<no-verify-fixpoint>,sroa,simplifycfg,"
            "loop-mssa(loop-rotate,licm),loop(indvars,loop-deletion),gvn,"
            "vector-combine,instcombine<no-verify-fixpoint>,adce,simplifycfg)",
            module, machine);
}

Expected<std::string> fuse::generateCode(llvm::Module &module,
                                         llvm::TargetMachine &machine,
                                         llvm::CodeGenFileType type) {
  SmallString<0> code;
  llvm::raw_svector_ostream os(code);
  llvm::legacy::PassManager pm;
  if (machine.addPassesToEmitFile(pm, os, /*DwoOut=*/nullptr, type))
    return makeError("LLVM cannot emit code for {0}",
                     machine.getTargetTriple().str());
  pm.run(module);
  return std::string(code);
}

static Expected<std::string> generateObject(llvm::Module &module,
                                            const Target &target) {
  auto machine = createTargetMachine(target);
  if (!machine)
    return machine.takeError();
  optimizeFunctions(module, **machine);
  return generateCode(module, **machine, llvm::CodeGenFileType::ObjectFile);
}

/// Each thread needs a context of its own, so a part reaches it as bitcode.
static Expected<std::string> generateObject(StringRef bitcode,
                                            const Target &target) {
  llvm::LLVMContext context;
  auto module = llvm::parseBitcodeFile({bitcode, "part"}, context);
  if (!module)
    return module.takeError();
  return generateObject(**module, target);
}

Expected<std::vector<std::string>>
fuse::generateObjects(llvm::Module &module, const Target &target,
                      function_ref<void(llvm::Module &)> finishFirst) {
  constexpr unsigned kPartInstructions = 4000, kMaxParts = 32;
  unsigned count = std::clamp(module.getInstructionCount() / kPartInstructions,
                              1U, kMaxParts);
  std::vector<std::string> parts(count);
  if (count == 1) {
    finishFirst(module);
    if (Error error = generateObject(module, target).moveInto(parts.front()))
      return error;
    return parts;
  }

  std::mutex mutex;
  Error errors = Error::success();
  llvm::DefaultThreadPool pool;
  unsigned next = 0;
  auto start = [&](std::unique_ptr<llvm::Module> part) {
    // A JIT may place the parts further apart than an offset reaches.
    for (llvm::GlobalValue &value : part->global_values()) {
      if (value.isDeclaration()) {
        value.setVisibility(llvm::GlobalValue::DefaultVisibility);
        value.setDSOLocal(false);
      }
    }
    if (next == 0)
      finishFirst(*part);
    std::string *bytes = &parts[next++];
    llvm::raw_string_ostream os(*bytes);
    llvm::WriteBitcodeToFile(*part, os);
    pool.async([&, bytes] {
      Error error = generateObject(*bytes, target).moveInto(*bytes);
      std::scoped_lock lock(mutex);
      errors = llvm::joinErrors(std::move(errors), std::move(error));
    });
  };
  llvm::SplitModule(module, count, start, /*PreserveLocals=*/false,
                    /*RoundRobin=*/true);
  pool.wait();
  if (errors)
    return errors;
  return parts;
}
