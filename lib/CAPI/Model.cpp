//===- Model.cpp - Compiles and runs a model from C -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse-c/Model.h"

#include "Driver/ElementTypes.h"
#include "Driver/Emit/Statuses.h"
#include "fuse/Driver/Executable.h"
#include "fuse/Driver/Registration.h"

#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace mlir::fuse;

static constexpr int kNotCompiled = -1;

struct FuseModel {
  MLIRContext context{MLIRContext::Threading::DISABLED};
  std::unique_ptr<Executable> executable;
  std::string errors;
  std::vector<std::vector<int64_t>> shapes;
  std::vector<FuseTensorType> types;
  std::vector<std::string> bufferNames, sizeNames;
};

using LoadFn =
    function_ref<llvm::Expected<OwningOpRef<ModuleOp>>(MLIRContext &)>;

static llvm::Error build(FuseModel &model, LoadFn load,
                         const CompileOptions &options) {
  llvm::Expected<OwningOpRef<ModuleOp>> module = load(model.context);
  if (!module)
    return module.takeError();
  llvm::Expected<Program> program = compile(std::move(*module), options);
  if (!program)
    return program.takeError();
  if (llvm::Error error = Executable::load(*program).moveInto(model.executable))
    return error;

  const Signature &signature = program->signature;
  for (RankedTensorType type : llvm::concat<const RankedTensorType>(
           signature.inputs, signature.outputs)) {
    std::vector<int64_t> &sizes =
        model.shapes.emplace_back(type.getShape().vec());
    llvm::replace(sizes, ShapedType::kDynamic, int64_t(-1));
    model.types.push_back(
        {lookUpElementType(type.getElementType())->mlirName.data(),
         type.getRank(), sizes.data()});
  }
  llvm::append_range(model.bufferNames, signature.inputNames);
  llvm::append_range(model.bufferNames, signature.outputNames);
  for (const InputSize &size : signature.sizes)
    model.sizeNames.push_back(size.name);
  return llvm::Error::success();
}

static FuseModel *createModel(LoadFn load, StringRef entry) {
  auto model = std::make_unique<FuseModel>();
  DialectRegistry registry;
  registerEverything(registry);
  model->context.appendDialectRegistry(registry);
  model->context.printOpOnDiagnostic(false);

  llvm::raw_string_ostream errors(model->errors);
  ScopedDiagnosticHandler handler(&model->context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return;
    if (auto place =
            diagnostic.getLocation()->findInstanceOf<FileLineColRange>())
      errors << place.getStartLine() << ":" << place.getStartColumn() << ": ";
    errors << diagnostic << "\n";
  });
  CompileOptions options;
  options.entry = entry;
  options.name = "model";
  if (llvm::Error error = build(*model, load, options))
    errors << llvm::toString(std::move(error));
  return model.release();
}

FuseModel *fuseModelCompile(const char *source, size_t length,
                            const char *entry) {
  auto load = [&](MLIRContext &context) {
    return parseModel(StringRef(source, length), "model", context);
  };
  return createModel(load, entry ? entry : "");
}

FuseModel *fuseModelCompileOnnx(const char *bytes, size_t length,
                                const char *path) {
  auto load = [&](MLIRContext &context) {
    return parseOnnxModel(StringRef(bytes, length), path, context);
  };
  return createModel(load, /*entry=*/"");
}

void fuseModelDestroy(FuseModel *model) { delete model; }

const char *fuseModelGetError(const FuseModel *model) {
  return model->executable ? nullptr : model->errors.c_str();
}

intptr_t fuseModelGetNumInputs(const FuseModel *model) {
  return model->executable ? model->executable->getSignature().inputs.size()
                           : 0;
}

intptr_t fuseModelGetNumOutputs(const FuseModel *model) {
  return model->types.size() - fuseModelGetNumInputs(model);
}

const FuseTensorType *fuseModelGetBufferType(const FuseModel *model,
                                             intptr_t index) {
  return static_cast<size_t>(index) < model->types.size() ? &model->types[index]
                                                          : nullptr;
}

static const char *getName(ArrayRef<std::string> names, intptr_t index) {
  return static_cast<size_t>(index) < names.size() ? names[index].c_str()
                                                   : nullptr;
}

const char *fuseModelGetBufferName(const FuseModel *model, intptr_t index) {
  return getName(model->bufferNames, index);
}

intptr_t fuseModelGetNumSizes(const FuseModel *model) {
  return model->sizeNames.size();
}

const char *fuseModelGetSizeName(const FuseModel *model, intptr_t index) {
  return getName(model->sizeNames, index);
}

size_t fuseModelGetWorkspaceSize(const FuseModel *model, const int64_t *sizes) {
  return model->executable
             ? model->executable->getEntryPoints().getWorkspaceSize(sizes)
             : SIZE_MAX;
}

int fuseModelGetOutputShapes(const FuseModel *model, const int64_t *sizes,
                             int64_t *dims) {
  return model->executable
             ? model->executable->getEntryPoints().getOutputShapes(sizes, dims)
             : kNotCompiled;
}

int fuseModelRun(const FuseModel *model, void *const *buffers,
                 const int64_t *sizes, void *workspace) {
  return model->executable ? model->executable->getEntryPoints().invoke(
                                 buffers, sizes, workspace)
                           : kNotCompiled;
}

const char *fuseStatusGetMessage(int status) {
  for (const StatusText &text : kStatusTexts)
    if (status == llvm::to_underlying(text.status))
      return text.meaning.data();
  return status == kNotCompiled ? "the model did not compile"
                                : "an unknown status";
}
