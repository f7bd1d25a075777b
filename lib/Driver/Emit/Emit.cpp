//===- Emit.cpp - From the LLVM dialect to output files -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/Architecture.h"

#include "Driver/Emit/Emit.h"
#include "Driver/Emit/Link.h"
#include "Driver/Emit/MachineCode.h"
#include "Support/Errors.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::fuse;

Expected<OutputKind> fuse::getOutputKind(StringRef path) {
  std::optional<OutputKind> kind =
      llvm::StringSwitch<std::optional<OutputKind>>(
          llvm::sys::path::extension(path))
          .Case(".so", OutputKind::SharedLibrary)
          .Case(".a", OutputKind::Archive)
          .Case(".o", OutputKind::Object)
          .Case(".s", OutputKind::Assembly)
          .Case(".ll", OutputKind::LLVM)
          .Case(".mlir", OutputKind::MLIR)
          .Default(std::nullopt);
  if (!kind)
    return makeError("the output '{0}' must end in .so, .a, .o, .s, .ll or "
                     ".mlir",
                     path);
  return *kind;
}

bool fuse::isObjectCode(OutputKind kind) {
  return kind == OutputKind::SharedLibrary || kind == OutputKind::Archive ||
         kind == OutputKind::Object;
}

static void setFunctionAttributes(llvm::Function &function,
                                  const Target &target) {
  function.setDoesNotThrow();
  if (!function.hasFnAttribute("target-cpu"))
    function.addFnAttr("target-cpu", target.getCpu());
  if (!function.hasFnAttribute("target-features"))
    function.addFnAttr("target-features", target.getFeatures());
  for (auto [name, value] : Architecture::of(target).getAttributes(target))
    function.addFnAttr(name, value);
}

static void hideAllButEntryPoints(llvm::Module &module, StringRef name) {
  for (llvm::GlobalValue &value : module.global_values()) {
    StringRef suffix = value.getName();
    bool isEntryPoint =
        suffix.consume_front(name) &&
        (suffix.empty() || llvm::is_contained(kEntrySuffixes, suffix));
    if (!isEntryPoint && !value.isDeclaration() && !value.hasLocalLinkage())
      value.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

/// Binds the calls of a library that this code is linked into to this code,
/// though another library may export the same names. A shared library of Fuse's
/// has no such callers, and stays unprotected: a program that is not
/// position-independent could not take its functions' addresses.
static void protectEntryPoints(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && !function.hasLocalLinkage())
      function.setVisibility(llvm::GlobalValue::ProtectedVisibility);
}

static Expected<std::unique_ptr<llvm::Module>>
translate(const Program &program, ModuleOp source,
          const llvm::TargetMachine &machine, llvm::LLVMContext &context) {
  Builder builder(source);
  source->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  builder.getStringAttr(machine.getTargetTriple().str()));
  source->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  builder.getStringAttr(
                      machine.createDataLayout().getStringRepresentation()));
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(source, context, program.signature.name);
  if (!module)
    return makeError("cannot translate '{0}' to LLVM IR",
                     program.signature.name);

  module->setPICLevel(llvm::PICLevel::BigPIC);
  hideAllButEntryPoints(*module, program.signature.name);
  for (llvm::Function &function : *module)
    if (!function.isDeclaration())
      setFunctionAttributes(function, program.target);
  return module;
}

/// Returns LLVM IR or assembly if `kind` is that, and otherwise objects:
/// several only for a shared library. `source` stands for the program's module,
/// and refers to `weights` unless its user supplies the table, which is in the
/// first object.
static Expected<std::vector<std::string>> runLLVM(const Program &program,
                                                  ModuleOp source,
                                                  OutputKind kind,
                                                  const Weights &weights = {}) {
  auto machine = createTargetMachine(program.target);
  if (!machine)
    return machine.takeError();
  program.options.onProgress("optimizing LLVM IR");
  llvm::LLVMContext context;
  auto module = translate(program, source, **machine, context);
  if (!module)
    return module.takeError();
  if (kind != OutputKind::SharedLibrary &&
      program.target.getTriple().isOSBinFormatELF())
    protectEntryPoints(**module);
  optimizeCalls(**module, **machine);
  if (kind != OutputKind::SharedLibrary)
    optimizeFunctions(**module, **machine);
  if (kind == OutputKind::LLVM)
    return std::vector{llvm::to_string(**module)};

  program.options.onProgress("generating machine code");
  // The table comes only now, so that LLVM never sees how small the section
  // seems.
  if (kind == OutputKind::SharedLibrary)
    return generateObjects(**module, program.target, [&](llvm::Module &first) {
      if (weights.empty())
        return;
      defineWeightTable(first, weights);
      llvm::GlobalVariable &table = *first.getNamedGlobal(kWeightTableName);
      table.setLinkage(llvm::GlobalValue::ExternalLinkage);
      table.setVisibility(llvm::GlobalValue::HiddenVisibility);
    });
  if (!weights.empty())
    defineWeightTable(**module, weights);
  Expected<std::string> code = generateCode(
      **module, **machine,
      kind == OutputKind::Assembly ? llvm::CodeGenFileType::AssemblyFile
                                   : llvm::CodeGenFileType::ObjectFile);
  if (!code)
    return code.takeError();
  return std::vector{std::move(*code)};
}

static bool hasLargeData(const Program &program) {
  return program.target.getTriple().isOSBinFormatELF() &&
         countWeightBytes(*program.module) >=
             program.options.largeDataThreshold;
}

/// Runs LLVM on the whole program, weights included.
static Expected<std::vector<std::string>> emitWhole(const Program &program,
                                                    OutputKind kind) {
  // Leaves room for the code within the reach of a 32-bit offset.
  constexpr uint64_t kMaxBytes = 2'000'000'000;
  uint64_t bytes = countWeightBytes(*program.module);
  if (bytes > kMaxBytes)
    return makeError(
        "the weights take {0} bytes, but only an ELF .so, .a or .o "
        "file holds more than {1}",
        bytes, kMaxBytes);
  if (kind != OutputKind::MLIR)
    return runLLVM(program, *program.module, kind);
  std::string text;
  llvm::raw_string_ostream os(text);
  program.module.get().print(os);
  return std::vector{std::move(text)};
}

Expected<BareObject> fuse::emitBareObject(const Program &program) {
  BareObject object;
  OwningOpRef<ModuleOp> source = program.module.get().clone();
  if (hasLargeData(program))
    object.weights = detachWeights(*source);
  if (Error error = runLLVM(program, *source, OutputKind::SharedLibrary)
                        .moveInto(object.parts))
    return error;
  return object;
}

/// Emits an output of `kind`, or the objects that it is made from.
static Expected<std::vector<OutputFile>>
emitParts(const Program &program, OutputKind kind, StringRef path) {
  OwningOpRef<ModuleOp> source;
  Weights weights;
  if (isObjectCode(kind) && hasLargeData(program)) {
    source = program.module.get().clone();
    weights = detachWeights(*source);
  }
  Expected<std::vector<std::string>> parts =
      source ? runLLVM(program, *source, kind, weights)
             : emitWhole(program, kind);
  if (!parts)
    return parts.takeError();
  std::vector<OutputFile> files;
  for (std::string &part : *parts)
    files.push_back({path.str(), std::move(part)});
  if (Error error = weights.empty() ? Error::success()
                                    : attachWeights(files.front(), weights))
    return error;
  return files;
}

Expected<OutputFile> fuse::emitFile(const Program &program, OutputKind kind,
                                    StringRef path) {
  Expected<std::vector<OutputFile>> parts = emitParts(program, kind, path);
  if (!parts)
    return parts.takeError();
  const llvm::Triple &triple = program.target.getTriple();
  if (kind == OutputKind::Archive)
    return makeArchive(std::move(parts->front()), program.signature.name,
                       triple);
  if (kind != OutputKind::SharedLibrary)
    return std::move(parts->front());
  program.options.onProgress("linking");
  return linkSharedLibrary(*parts, triple,
                           /*allowUndefined=*/!program.getOffloads().empty(),
                           program.needsOpenMP());
}

Expected<std::string> fuse::emit(const Program &program, OutputKind kind) {
  Expected<OutputFile> file = emitFile(program, kind, /*path=*/"");
  if (!file)
    return file.takeError();
  for (StringRef piece : file->tail)
    file->contents += piece;
  return std::move(file->contents);
}
