//===- Model.cpp - Compiles and runs a model from C -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse-c/Model.h"

#include "CAPI/Options.h"
#include "Driver/ElementTypes.h"
#include "Driver/Emit/Statuses.h"
#include "Driver/Run/CodeImage.h"
#include "fuse/Driver/Executable.h"
#include "fuse/Driver/Registration.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::fuse;

static constexpr int kNotCompiled = -1;

struct FuseModel {
  MLIRContext context{MLIRContext::Threading::DISABLED};
  std::unique_ptr<llvm::MemoryBuffer> image;
  std::unique_ptr<Executable> executable;
  std::string errors;
  std::vector<std::vector<int64_t>> shapes;
  std::vector<FuseTensorType> types;
  std::vector<std::string> bufferNames, sizeNames;
};

using LoadFn =
    function_ref<llvm::Expected<OwningOpRef<ModuleOp>>(MLIRContext &)>;

namespace {
struct Pool {
  FuseParallelFor parallelFor = nullptr;
  void *context = nullptr;
};
} // namespace

/// The code holds one pool for all its callers, so each finds its own here.
static thread_local Pool activePool;

static void runInActivePool(void *, size_t count, void (*task)(void *, size_t),
                            void *data) {
  if (activePool.parallelFor)
    return activePool.parallelFor(activePool.context, count, task, data);
  for (size_t index : llvm::seq(count))
    task(data, index);
}

/// Makes `model` from its image.
static llvm::Error link(FuseModel &model) {
  if (llvm::Error error =
          Executable::loadSaved(model.image->getBuffer(), model.context)
              .moveInto(model.executable))
    return error;
  if (auto *setParallelFor = model.executable->getEntryPoints().setParallelFor)
    setParallelFor(runInActivePool, nullptr);

  const Signature &signature = model.executable->getSignature();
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

static llvm::Error build(FuseModel &model, MLIRContext &context, LoadFn load,
                         const CompileOptions &options) {
  llvm::Expected<OwningOpRef<ModuleOp>> module = load(context);
  if (!module)
    return module.takeError();
  llvm::Expected<Program> program = compile(std::move(*module), options);
  if (!program)
    return program.takeError();
  if (llvm::Error error = writeImage(*program).moveInto(model.image))
    return error;
  return link(model);
}

static FuseModel *createModel(LoadFn load, CompileOptions options) {
  auto model = std::make_unique<FuseModel>();
  DialectRegistry registry;
  registerEverything(registry);
  // It holds every form of the weights, and ends here.
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);

  llvm::raw_string_ostream errors(model->errors);
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return;
    if (auto place =
            diagnostic.getLocation()->findInstanceOf<FileLineColRange>())
      errors << place.getStartLine() << ":" << place.getStartColumn() << ": ";
    errors << diagnostic << "\n";
  });

  options.name = "model";
  if (llvm::Error error = build(*model, context, load, options))
    errors << llvm::toString(std::move(error));
  return model.release();
}

FuseModel *fuseModelCompile(const char *source, size_t length,
                            const char *entry) {
  auto load = [&](MLIRContext &context) {
    return parseModel(StringRef(source, length), "model", context);
  };
  CompileOptions options;
  options.entry = entry ? entry : "";
  return createModel(load, options);
}

FuseModel *fuseModelCompileOnnx(const char *bytes, size_t length,
                                const char *path) {
  auto load = [&](MLIRContext &context) {
    return parseOnnxModel(StringRef(bytes, length), path, context);
  };
  return createModel(load, {});
}

FuseModel *fuseModelCompileWithOptions(const char *bytes, size_t length,
                                       const char *path,
                                       const FuseOptions *options) {
  auto load = [&](MLIRContext &context) {
    StringRef contents(bytes, length);
    return isOnnxFile(path, contents) ? parseOnnxModel(contents, path, context)
                                      : parseModel(contents, path, context);
  };
  return createModel(load, options ? options->values : CompileOptions());
}

MlirStringRef fuseModelSave(const FuseModel *model) {
  return model->executable ? mlirStringRefCreate(model->image->getBufferStart(),
                                                 model->image->getBufferSize())
                           : mlirStringRefCreate("", 0);
}

FuseModel *fuseModelLoad(const char *bytes, size_t length) {
  auto model = std::make_unique<FuseModel>();
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      length, "", llvm::Align(kWorkspaceAlignment));
  if (!copy) {
    model->errors = "cannot allocate memory for the saved code";
    return model.release();
  }
  std::copy_n(bytes, length, copy->getBufferStart());
  model->image = std::move(copy);
  model->errors = llvm::toString(link(*model));
  return model.release();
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

int fuseModelGetSizes(const FuseModel *model, const int64_t *dims,
                      int64_t *sizes) {
  if (!model->executable)
    return kNotCompiled;
  const Signature &signature = model->executable->getSignature();
  SmallVector<const int64_t *> shapes;
  bool agree = true;
  for (RankedTensorType type : signature.inputs) {
    shapes.push_back(dims);
    for (int64_t size : type.getShape())
      agree &= size == *dims++ || ShapedType::isDynamic(size);
  }
  for (const InputSize &size : signature.sizes) {
    *sizes = shapes[size.uses.front().input][size.uses.front().dim];
    for (InputSize::Use use : size.uses)
      agree &= shapes[use.input][use.dim] == *sizes;
    ++sizes;
  }
  return llvm::to_underlying(agree ? Status::Success : Status::SizeMismatch);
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

int fuseModelRunInParallel(const FuseModel *model, void *const *buffers,
                           const int64_t *sizes, void *workspace,
                           FuseParallelFor parallelFor, void *context) {
  llvm::SaveAndRestore activate(activePool, Pool{parallelFor, context});
  return fuseModelRun(model, buffers, sizes, workspace);
}

const char *fuseStatusGetMessage(int status) {
  for (const StatusText &text : kStatusTexts)
    if (status == llvm::to_underlying(text.status))
      return text.meaning.data();
  return status == kNotCompiled ? "the model did not compile"
                                : "an unknown status";
}
