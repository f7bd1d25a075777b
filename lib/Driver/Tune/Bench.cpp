//===- Bench.cpp - Runs one gemm of a model on its own --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Tune/Bench.h"

#include "Analysis/KernelView.h"
#include "CodeGen/Common/StridedView.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "Driver/Compile/Lowering.h"
#include "Driver/ElementTypes.h"
#include "Support/Errors.h"
#include "Support/SubBytes.h"
#include "fuse/CodeGen/Runtime.h"
#include "fuse/Driver/Timing.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"

#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::fuse;

static constexpr StringLiteral kEntryName = "bench";

static llvm::SetVector<Value> getCapturedValues(GemmOp gemm) {
  llvm::SetVector<Value> values;
  getUsedValuesDefinedAbove(gemm.getEpilogue(), values);
  return values;
}

bool Bench::canRun(GemmOp gemm) {
  return gemm.hasPureBufferSemantics() &&
         llvm::all_of(gemm->getOpOperands(),
                      [](OpOperand &operand) {
                        Type type = getElementTypeOrSelf(operand.get());
                        return lookUpElementType(type) &&
                               (!isSubByte(type) || isConstant(operand));
                      }) &&
         llvm::all_of(getCapturedValues(gemm), [](Value value) {
           return value.getType().isIntOrIndexOrFloat();
         });
}

SmallVector<SizeHint> Bench::chooseSizes(GemmOp gemm, int64_t rows) {
  GemmShape shape(gemm, /*swap=*/false, /*hasLanes=*/false);
  KernelView view(gemm);
  SmallVector<SizeHint> sizes;
  for (unsigned loop : llvm::seq(view.getNumLoops())) {
    SizeRange range = view.getLoopRange(loop);
    bool isMain = loop == shape.n.main || loop == shape.k.main;
    if (ShapedType::isDynamic(view.getLoopSizes()[loop]))
      sizes.push_back({loop, loop == shape.m.main ? std::min(rows, range.most)
                             : isMain             ? range.likely
                                                  : range.fewest});
  }
  return sizes;
}

SmallVector<int64_t> Bench::getSizeArguments(int64_t rows) const {
  return llvm::map_to_vector(chooseSizes(gemm, rows),
                             [](SizeHint hint) { return hint.size; });
}

/// The size of each loop, given those of the dynamic ones.
static SmallVector<Index> getLoopSizes(GemmOp gemm,
                                       ArrayRef<Index> dynamicSizes) {
  return llvm::map_to_vector(gemm.getStaticLoopRanges(), [&](int64_t range) {
    return ShapedType::isStatic(range) ? Index(range)
                                       : dynamicSizes.consume_front();
  });
}

/// A view of `base` with the strides of `operand`, and dense where those are
/// dynamic.
static StridedView layOut(OpOperand &operand, ArrayRef<Index> loopSizes,
                          Value base) {
  AffineMap map =
      cast<GemmOp>(operand.getOwner()).getMatchingIndexingMap(&operand);
  SmallVector<int64_t> strides =
      cast<MemRefType>(operand.get().getType()).getStridesAndOffset().first;
  StridedView view{base, 0, SmallVector<StridedView::Dim>(strides.size())};
  Index dense = 1;
  for (unsigned dim : llvm::reverse(llvm::seq<unsigned>(strides.size()))) {
    auto loop = dyn_cast<AffineDimExpr>(map.getResult(dim));
    Index size = loop ? loopSizes[loop.getPosition()] : 1;
    Index stride = ShapedType::isStatic(strides[dim])
                       ? Index(std::abs(strides[dim]))
                       : dense;
    view.dims[dim] = {size, stride};
    dense = max(dense, size * stride);
  }
  return view;
}

/// Floats become sixteenths of at most 1/2. The integers of an epilogue may be
/// divisors, and are positive.
static void makeUpData(Tensor &tensor, unsigned seed, bool isFactor) {
  // A prime, so that no two rows or columns nearby are equal.
  constexpr int64_t kPeriod = 8191;
  Tensor pattern = llvm::cantFail(
      Tensor::allocate(tensor.getType().clone(ArrayRef<int64_t>(kPeriod))));
  pattern.fillRandomly(seed);
  Type type = tensor.getType().getElementType();
  for (int64_t index : llvm::seq(kPeriod)) {
    if (type.isFloat())
      pattern.set(index, std::round(pattern.get(index) * 8) / 16);
    else if (!isFactor && !type.isInteger(1))
      pattern.set(index, 1 + (static_cast<int64_t>(pattern.get(index)) & 7));
  }
  for (MutableArrayRef<char> rest = tensor.getBytes(); !rest.empty();) {
    ArrayRef<char> piece = pattern.getBytes().take_front(rest.size());
    std::memcpy(rest.data(), piece.data(), piece.size());
    rest = rest.drop_front(piece.size());
  }
}

Expected<Bench> Bench::create(const Program &model, GemmOp gemm,
                              int64_t maxRows) {
  Bench bench(model, gemm, maxRows);
  SmallVector<Index> loopSizes = ::getLoopSizes(
      gemm, llvm::to_vector_of<Index>(bench.getSizeArguments(maxRows)));
  for (OpOperand &operand : gemm->getOpOperands()) {
    int64_t count = 1;
    for (const StridedView::Dim &dim : layOut(operand, loopSizes, nullptr).dims)
      count += (dim.size.getStatic() - 1) * dim.stride.getStatic();
    auto add = [&](std::vector<Tensor> &tensors) -> Error {
      // In a kernel's buffers, narrower integers take a byte each.
      Type element = getElementTypeOrSelf(operand.get());
      Expected<Tensor> tensor = Tensor::allocate(RankedTensorType::get(
          {count}, isSubByte(element)
                       ? IntegerType::get(element.getContext(), 8)
                       : element));
      if (!tensor)
        return tensor.takeError();
      unsigned position = operand.getOperandNumber();
      makeUpData(*tensor, position, /*isFactor=*/position < 2);
      if (isSubByte(element))
        for (char &byte : tensor->getBytes())
          byte = static_cast<char>(
              byte & llvm::maxUIntN(element.getIntOrFloatBitWidth()));
      tensors.push_back(std::move(*tensor));
      return Error::success();
    };
    if (Error error =
            gemm.isDpsInit(&operand)
                ? llvm::joinErrors(add(bench.outputs), add(bench.wantedOutputs))
                : add(bench.inputs))
      return error;
  }
  return bench;
}

/// Only a constant factor changes the code.
bool Bench::isConstant(OpOperand &operand) {
  return operand.getOperandNumber() <
             cast<GemmOp>(operand.getOwner()).getNumSummedOperands() &&
         isWholeConstant(operand.get());
}

/// Constants are copied, and other scalars become 1.
static void makeUpScalars(ImplicitLocOpBuilder &b, GemmOp gemm,
                          IRMapping &mapping) {
  for (Value value : getCapturedValues(gemm)) {
    auto constant = value.getDefiningOp<arith::ConstantOp>();
    mapping.map(value, arith::ConstantOp::create(
                           b, constant ? constant.getValue()
                                       : b.getOneAttr(value.getType())));
  }
}

/// The entry point's first input is never read: its shape brings the dynamic
/// sizes. The others are `inputs`.
OwningOpRef<ModuleOp> Bench::createModule(ScheduleAttr schedule) {
  ImplicitLocOpBuilder b(gemm.getLoc(), gemm.getContext());
  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  module.get()->setAttr(kTargetAttrName,
                        model->module.get()->getAttr(kTargetAttrName));

  TargetAnalysis analysis(*model->module);
  if (!analysis.gpu.empty())
    module.get()->setAttr(kGpuAttrName, b.getStringAttr(analysis.gpu));
  module.get()->setAttr(
      kThreadsAttrName,
      b.getStringAttr(KernelKey::get(gemm, analysis).threads));

  auto getFlatType = [](const Tensor &tensor) {
    return MemRefType::get(tensor.getType().getShape(),
                           tensor.getType().getElementType());
  };
  SmallVector<SizeHint> dynamicLoops = chooseSizes(gemm, maxRows);
  SmallVector<Type> arguments = {MemRefType::get(
                        SmallVector<int64_t>(dynamicLoops.size(),
                                             ShapedType::kDynamic),
                        b.getI8Type())},
                    results;
  llvm::append_range(arguments, llvm::map_range(inputs, getFlatType));
  llvm::append_range(results, llvm::map_range(outputs, getFlatType));
  b.setInsertionPointToStart(module->getBody());
  auto entry = func::FuncOp::create(b, kEntryName,
                                    b.getFunctionType(arguments, results));
  entry->setAttr(kEntryAttrName, b.getUnitAttr());
  b.setInsertionPointToStart(entry.addEntryBlock());

  SmallVector<Index> sizes =
      StridedView::of(b, entry.getArgument(0)).getSizes();
  for (auto [size, hint] : llvm::zip_equal(sizes, dynamicLoops))
    if (int64_t most = KernelView(gemm).getLoopRange(hint.loop).most;
        most < SizeRange::kUnbounded)
      size = min(size, most);
  sizes = ::getLoopSizes(gemm, sizes);

  GlobalPool globals(*module);
  SmallVector<Value> operands, returned;
  for (auto [position, operand] : llvm::enumerate(gemm->getOpOperands())) {
    if (isConstant(operand)) {
      StringAttr name =
          globals.add("constant",
                      UnmanagedAsmResourceBlob::allocateInferAlign(
                          ArrayRef<char>(inputs[position].getBytes())),
                      b.getLoc());
      operands.push_back(globals.createView(
          b, name,
          MemRefType::get(cast<MemRefType>(operand.get().getType()).getShape(),
                          getElementTypeOrSelf(operand.get()))));
      continue;
    }
    if (gemm.isDpsInit(&operand))
      returned.push_back(
          memref::AllocOp::create(b, getFlatType(outputs[returned.size()])));
    Value base = gemm.isDpsInit(&operand)
                     ? returned.back()
                     : Value(entry.getArgument(1 + position));
    operands.push_back(layOut(operand, sizes, base).materialize(b));
  }
  IRMapping mapping;
  makeUpScalars(b, gemm, mapping);
  auto copy = cast<GemmOp>(b.clone(*gemm, mapping));
  copy->setOperands(operands);
  copy.setScheduleAttr(schedule);
  func::ReturnOp::create(b, returned);
  return module;
}

/// The context would keep each build's packed weights.
Bench::Build::~Build() {
  executable.reset();
  program.module->walk([](Operation *op) {
    for (NamedAttribute attr : op->getAttrDictionary())
      if (auto resource = dyn_cast<DenseResourceElementsAttr>(attr.getValue()))
        resource.getRawHandle().getResource()->setBlob(AsmResourceBlob());
  });
}

Expected<std::unique_ptr<Bench::Build>> Bench::build(ScheduleAttr schedule) {
  SmallVector<int64_t> sizes = getSizeArguments(maxRows);
  Signature signature;
  signature.name = kEntryName;
  signature.sizes.resize(sizes.size());
  CompileOptions options;

  options.largeDataThreshold = 0;
  options.gpu = model->options.gpu;
  std::unique_ptr<Build> build(new Build{
      {createModule(schedule), signature, model->target, options}, nullptr});
  if (failed(lower(*build->program.module, options, buildFromKernelsPipeline)))
    return makeError("it does not compile");
  if (Error error =
          Executable::load(build->program).moveInto(build->executable))
    return error;
  size_t bytes =
      build->executable->getEntryPoints().getWorkspaceSize(sizes.data());
  if (build->executable->runsOnGpu()) {
    if (Error error = build->device.allocate(bytes).moveInto(build->workspace))
      return error;
    return build;
  }
  build->ownWorkspace = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      bytes, "", llvm::Align(kWorkspaceAlignment));
  if (!build->ownWorkspace)
    return makeError("cannot allocate {0} bytes of workspace", bytes);
  build->workspace = build->ownWorkspace->getBufferStart();
  return build;
}

Expected<SmallVector<void *>> Bench::getBuffers(MutableArrayRef<Tensor> results,
                                                DeviceMemory &device) {
  SmallVector<void *> buffers = {inputs.front().getBytes().data()};
  for (MutableArrayRef<Tensor> tensors :
       {MutableArrayRef<Tensor>(inputs), results}) {
    for (Tensor &tensor : tensors) {
      buffers.push_back(tensor.getBytes().data());
      if (!model->options.gpu.empty())
        if (Error error =
                device.upload(tensor.getBytes()).moveInto(buffers.back()))
          return error;
    }
  }
  return buffers;
}

static int invoke(const Bench::Build &build, ArrayRef<void *> buffers,
                  ArrayRef<int64_t> sizes) {
  return build.executable->getEntryPoints().invoke(buffers.data(), sizes.data(),
                                                   build.workspace);
}

Error Bench::check(const Build &candidate, const Build &reference,
                   int64_t rows) {
  auto compute = [&](const Build &build,
                     MutableArrayRef<Tensor> results) -> Error {
    // An element that is left out must not hold an earlier run's result.
    for (Tensor &result : results)
      std::memset(result.getBytes().data(), 1, result.getBytes().size());
    DeviceMemory device;
    Expected<SmallVector<void *>> buffers = getBuffers(results, device);
    if (!buffers)
      return buffers.takeError();
    if (int status = invoke(build, *buffers, getSizeArguments(rows)))
      return makeError("it returns the status {0}", status);
    if (build.executable->runsOnGpu())
      for (auto [buffer, result] : llvm::zip_equal(
               ArrayRef(*buffers).take_back(results.size()), results))
        if (Error error = DeviceMemory::download(buffer, result.getBytes()))
          return error;
    return Error::success();
  };
  if (Error error = compute(reference, wantedOutputs))
    return error;
  if (Error error = compute(candidate, outputs))
    return error;
  for (auto [got, wanted] : llvm::zip_equal(outputs, wantedOutputs))
    if (std::memcmp(got.getBytes().data(), wanted.getBytes().data(),
                    got.getBytes().size()) != 0)
      if (Error error =
              compare(got, wanted, getTolerance(got.getType().getElementType()))
                  .takeError())
        return error;
  return Error::success();
}

double Bench::race(const Build &first, const Build &second, int64_t rows,
                   double seconds, double quantile) {
  DeviceMemory device;
  SmallVector<void *> buffers;
  if (llvm::errorToBool(getBuffers(outputs, device).moveInto(buffers)))
    return 1;
  SmallVector<int64_t> sizes = getSizeArguments(rows);
  std::vector<std::vector<double>> times =
      timeInTurns({[&] { invoke(first, buffers, sizes); },
                   [&] { invoke(second, buffers, sizes); }},
                  seconds);
  std::vector<double> ratios;
  for (auto [own, other] : llvm::zip_equal(times[0], times[1]))
    ratios.push_back(other / own);
  // Another process may interrupt the same side in most rounds, so a gain must
  // show in the quiet rounds too.
  constexpr double kQuiet = 0.1;
  return std::min(getQuantile(ratios, quantile),
                  getQuantile(times[1], kQuiet) /
                      getQuantile(times[0], kQuiet));
}
