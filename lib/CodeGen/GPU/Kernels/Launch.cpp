//===- Launch.cpp - What every kernel is made of --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Kernels/Launch.h"

#include "CodeGen/Common/Globals.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

void cuda::emitLaunch(ImplicitLocOpBuilder &b, Index blocks, int64_t blockSize,
                      int64_t sharedBytes,
                      function_ref<void(const Thread &)> body) {
  if (blocks.is(0))
    return;
  Value one = Index(1).getValue(b), grid = blocks.getValue(b),
        threads = Index(blockSize).getValue(b);
  auto launch =
      gpu::LaunchOp::create(b, grid, one, one, threads, one, one,
                            arith::ConstantIntOp::create(b, sharedBytes, 32));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&launch.getBody().front());
  Thread thread{Index(b, launch.getBlockIds().x),
                Index(b, launch.getThreadIds().x), blockSize, nullptr};
  if (sharedBytes != 0) {
    Value memory = gpu::DynamicSharedMemoryOp::create(
        b, MemRefType::get(
               {ShapedType::kDynamic}, b.getI8Type(), AffineMap(),
               b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup)));
    Value address = arith::IndexCastOp::create(
        b, b.getI64Type(),
        memref::ExtractAlignedPointerAsIndexOp::create(b, memory));
    thread.shared = LLVM::IntToPtrOp::create(
        b,
        b.getType<LLVM::LLVMPointerType>(
            llvm::to_underlying(NVVM::NVVMMemorySpace::Shared)),
        address);
  }
  body(thread);
  gpu::TerminatorOp::create(b);
}

Value cuda::isLess(ImplicitLocOpBuilder &b, Index lhs, Index rhs) {
  Value left = lhs.getValue(b);
  return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt, left,
                                       rhs.getValue(b));
}

Values cuda::emitIfElse(ImplicitLocOpBuilder &b, Value condition,
                        TypeRange types, function_ref<Values()> yes,
                        function_ref<Values()> no) {
  if (std::optional<int64_t> known = getConstantIntValue(condition))
    return *known ? yes() : no();
  auto branch = scf::IfOp::create(b, types, condition, /*addThenBlock=*/true,
                                  /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, yes());
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, no());
  return branch.getResults();
}

Value cuda::advance(ImplicitLocOpBuilder &b, Value pointer, Index bytes) {
  if (bytes.is(0))
    return pointer;
  return LLVM::GEPOp::create(
      b, pointer.getType(), b.getI8Type(), pointer,
      b.createOrFold<arith::IndexCastOp>(b.getI64Type(), bytes.getValue(b)));
}

/// Integers take whole bytes in memory.
static Type getStoredType(Type element) {
  return isa<FloatType>(element)
             ? element
             : IntegerType::get(element.getContext(),
                                8 * getElementBytes(element));
}

static Value resize(ImplicitLocOpBuilder &b, Value number, Type type) {
  if (number.getType() == type)
    return number;
  if (number.getType().isIndex() || type.isIndex())
    return arith::IndexCastOp::create(b, type, number);
  if (number.getType().getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return arith::ExtUIOp::create(b, type, number);
  return arith::TruncIOp::create(b, type, number);
}

static unsigned getAlignment(Type element, int64_t count) {
  assert(llvm::isPowerOf2_64(count) && "an access is aligned to its size");
  return std::min(getElementBytes(element) * count, kChunkBytes);
}

Values cuda::loadAdjacent(ImplicitLocOpBuilder &b, Value pointer, Type element,
                          int64_t count) {
  Type stored = getStoredType(element);
  Value all = LLVM::LoadOp::create(
      b, count == 1 ? stored : VectorType::get({count}, stored), pointer,
      getAlignment(element, count));
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t index) {
    return resize(b,
                  count == 1 ? all : vector::ExtractOp::create(b, all, index),
                  element);
  });
}

void cuda::storeAdjacent(ImplicitLocOpBuilder &b, Value pointer,
                         ValueRange elements) {
  Type stored = getStoredType(elements.front().getType());
  int64_t count = llvm::size(elements);
  Values resized = llvm::map_to_vector(
      elements, [&](Value element) { return resize(b, element, stored); });
  LLVM::StoreOp::create(b,
                        count == 1
                            ? resized.front()
                            : vector::FromElementsOp::create(
                                  b, VectorType::get({count}, stored), resized),
                        pointer, getAlignment(stored, count));
}

/// The value of the lane whose number differs in the bit `distance`.
static Value exchange(ImplicitLocOpBuilder &b, Value value, int32_t distance) {
  Type type = value.getType();
  bool isFloat = isa<FloatType>(type);
  Type bits = isFloat ? b.getIntegerType(type.getIntOrFloatBitWidth()) : type;
  if (isFloat)
    value = arith::BitcastOp::create(b, bits, value);
  int64_t count = llvm::divideCeilSigned(getElementBytes(type), 4);
  Type whole = b.getIntegerType(32 * count),
       words = VectorType::get({count}, b.getI32Type());
  value = LLVM::BitcastOp::create(b, words, resize(b, value, whole));
  Values moved =
      llvm::map_to_vector(llvm::seq(count), [&](int64_t word) -> Value {
        return gpu::ShuffleOp::create(
                   b, vector::ExtractOp::create(b, value, word), distance,
                   kWarpSize, gpu::ShuffleMode::XOR)
            .getShuffleResult();
      });
  value = resize(b,
                 LLVM::BitcastOp::create(
                     b, whole, vector::FromElementsOp::create(b, words, moved)),
                 bits);
  return isFloat ? arith::BitcastOp::create(b, type, value) : value;
}

Value cuda::combineLanes(ImplicitLocOpBuilder &b, Value value,
                         const Combiner &combiner, int64_t lanes) {
  for (int32_t distance = 1; distance < lanes; distance *= 2)
    value = combiner.combine(b, value, exchange(b, value, distance));
  return value;
}
