//===- WarpTile.cpp - The sums in a warp's registers ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Kernels/WarpTile.h"

#include "CodeGen/GPU/Schedule/GemmLoops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

/// One `mma.sync` takes 16 rows and 8 columns, and two chunks of each.
static constexpr int64_t kMatrixRows = 16, kMatrixColumns = 8;

WarpTile::WarpTile(ImplicitLocOpBuilder &b, GemmOp gemm, const Thread &thread)
    : b(b), gemm(gemm), schedule(gemm.getScheduleAttr()),
      sumType(gemm.getAccumulatorType()),
      isMatrix(schedule.getInstruction() == kMatrixInstruction),
      lane(thread.getLane()) {
  int64_t height = schedule.getTileM(), width = schedule.getTileN(),
          down = schedule.getBlockM() / height,
          across = schedule.getBlockN() / width;
  bool goesDown = schedule.getSplit() == Split::M;
  warpRow =
      (goesDown ? thread.getWarp() % down : thread.getWarp() / across) * height;
  warpColumn =
      (goesDown ? thread.getWarp() / down : thread.getWarp() % across) * width;

  // In a register tile, a thread has squares with the side of a chunk.
  runLength = isMatrix ? 2 : kChunkBytes / getElementBytes(sumType);
  lanesPerRow = isMatrix ? 4 : 8;
  int64_t rowsInRun = isMatrix ? 1 : runLength;
  firstRow = warpRow + lane / lanesPerRow * rowsInRun;
  firstColumn = warpColumn + lane % lanesPerRow * runLength;
  for (int64_t row = 0; row < height;
       row += kWarpSize / lanesPerRow * rowsInRun)
    llvm::append_range(rowOffsets, llvm::seq(row, row + rowsInRun));
  for (int64_t column = 0; column < width; column += lanesPerRow * runLength)
    runOffsets.push_back(column);
}

Values WarpTile::createZeros() const {
  return Values(rowOffsets.size() * runOffsets.size() * runLength,
                arith::ConstantOp::create(b, b.getZeroAttr(sumType)));
}

/// Four matrices of 8 lines by a chunk: two halves of 16 lines, and then those
/// of the next chunk.
Values WarpTile::loadMatrices(SharedBlock block, Index firstLine, int64_t line,
                              int64_t step) const {
  const SharedLayout &layout = block.layout;
  Index ownLine = lane / 8 % 2 * 8, ownStep = lane / 16 * layout.getPerChunk();
  Index &within = layout.isAlongSteps ? ownLine : ownStep;
  within = within + lane % 8;
  Value matrices = NVVM::LdMatrixOp::create(
      b,
      LLVM::LLVMStructType::getLiteral(b.getContext(),
                                       SmallVector<Type>(4, b.getI32Type())),
      layout.getPointer(b, block.slot, firstLine + ownLine, ownStep, line,
                        step),
      /*num=*/4,
      layout.isAlongSteps ? NVVM::MMALayout::row : NVVM::MMALayout::col,
      b.getAttr<NVVM::LdStMatrixShapeAttr>(8, 8), NVVM::LdStMatrixEltType::B16);
  return llvm::map_to_vector(
      llvm::seq<int64_t>(4), [&](int64_t index) -> Value {
        Value word = LLVM::ExtractValueOp::create(b, matrices, index);
        return layout.element.isF16()
                   ? LLVM::BitcastOp::create(
                         b, VectorType::get({2}, layout.element), word)
                   : word;
      });
}

void WarpTile::multiplyMatrices(ValueRange rows, ValueRange columns,
                                ArrayRef<Value *> sums) const {
  Type element = getMatrixType(gemm);
  auto getType = [&](unsigned factor) {
    if (isa<FloatType>(element))
      return element.isF16() ? NVVM::MMATypes::f16 : NVVM::MMATypes::bf16;
    return GemmOp(gemm).isUnsigned(factor) ? NVVM::MMATypes::u8
                                           : NVVM::MMATypes::s8;
  };
  Value result = NVVM::MmaOp::create(
      b,
      LLVM::LLVMStructType::getLiteral(b.getContext(),
                                       SmallVector<Type>(sums.size(), sumType)),
      rows, columns, Values(llvm::make_pointee_range(sums)),
      {kMatrixRows, kMatrixColumns, 2 * kChunkBytes / getElementBytes(element)},
      /*b1Op=*/std::nullopt,
      element.isInteger() ? std::optional(NVVM::MMAIntOverflow::wrapped)
                          : std::nullopt,
      std::array{getType(schedule.getSwap()), getType(!schedule.getSwap())},
      std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
  for (auto [index, sum] : llvm::enumerate(sums))
    *sum = LLVM::ExtractValueOp::create(b, result, static_cast<int64_t>(index));
}

Values WarpTile::multiplyOnTensorCores(SharedBlock rows, SharedBlock columns,
                                       Values sums) const {
  size_t pitch = runOffsets.size() * runLength;
  for (int64_t step = 0; step < schedule.getBlockK();
       step += 2 * rows.layout.getPerChunk()) {
    SmallVector<Values> across;
    for (int64_t column = 0; column < schedule.getTileN();
         column += 2 * kMatrixColumns) {
      Values both = loadMatrices(columns, warpColumn, column, step);
      across.append({{both[0], both[2]}, {both[1], both[3]}});
    }
    for (size_t row = 0; row < rowOffsets.size(); row += 2) {
      Values down = loadMatrices(rows, warpRow, rowOffsets[row], step);
      for (auto [run, words] : llvm::enumerate(across)) {
        Value *upper = &sums[row * pitch + run * runLength],
              *lower = upper + pitch;
        multiplyMatrices(down, words, {upper, upper + 1, lower, lower + 1});
      }
    }
  }
  return sums;
}

/// A chunk of steps for each line in `count` runs, which lie `distance` apart.
SmallVector<Values> WarpTile::loadLines(SharedBlock block, Index firstLine,
                                        int64_t count, int64_t distance,
                                        Index step) const {
  SmallVector<Values> lines(count * runLength, Values(runLength));
  bool isAlongSteps = block.layout.isAlongSteps;
  for (int64_t run : llvm::seq(count)) {
    for (int64_t outer : llvm::seq(runLength)) {
      Value pointer =
          block.layout.getPointer(b, block.slot, firstLine, step,
                                  run * distance + (isAlongSteps ? outer : 0),
                                  isAlongSteps ? 0 : outer);
      for (auto [inner, element] :
           llvm::enumerate(loadAdjacent(b, pointer, sumType, runLength)))
        (isAlongSteps ? lines[run * runLength + outer][inner]
                      : lines[run * runLength + inner][outer]) = element;
    }
  }
  return lines;
}

Values WarpTile::multiplyInRegisters(SharedBlock rows, SharedBlock columns,
                                     ValueRange sums) const {
  return emitLoop(
      b, 0, schedule.getBlockK(), runLength, sums,
      [&](Index step, Values values) {
        SmallVector<Values> down = loadLines(
                                rows, firstRow,
                                llvm::size(rowOffsets) / runLength,
                                kWarpSize / lanesPerRow * runLength, step),
                            across = loadLines(columns, firstColumn,
                                               llvm::size(runOffsets),
                                               lanesPerRow * runLength, step);
        for (int64_t offset : llvm::seq(runLength)) {
          for (auto [index, sum] : llvm::enumerate(values)) {
            Value lhs = down[index / across.size()][offset],
                  rhs = across[index % across.size()][offset];
            sum = isa<FloatType>(sumType)
                      ? Value(math::FmaOp::create(b, lhs, rhs, sum))
                      : arith::AddIOp::create(
                            b, sum, arith::MulIOp::create(b, lhs, rhs));
          }
        }
        return values;
      });
}

Values WarpTile::multiply(SharedBlock rows, SharedBlock columns,
                          Values sums) const {
  return isMatrix ? multiplyOnTensorCores(rows, columns, std::move(sums))
                  : multiplyInRegisters(rows, columns, sums);
}
