//===- ScalarBody.h - Runs a linalg body on vectors -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_VECTOR_SCALARBODY_H
#define FUSE_LIB_CODEGEN_CPU_VECTOR_SCALARBODY_H

#include "CodeGen/CPU/Vector/Table.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::fuse {

/// Whether a `ScalarBody` can run `op` on vectors.
bool isVectorizable(Operation &op);

/// The rough number of instructions that `body` takes.
int64_t estimateCost(Block &body);

/// Copies the ops of a linalg body so that they work on vectors. A mapping
/// gives the body's arguments and the result of each `linalg.index`, as vectors
/// or, where all lanes agree, as scalars.
///
/// A failed assertion leaves no loop. It skips the rest of the body and clears
/// a flag, which `emitVerdict` reports.
class ScalarBody {
public:
  ScalarBody(ImplicitLocOpBuilder &b, Block &body, const Machine &machine);

  bool hasAssertions() const { return !flags.empty(); }
  /// The `Table::getStride` of each load.
  SmallVector<std::optional<Index>> getLoadStrides(const Steps &steps) const;

  /// Returns what the body yields.
  Values emit(IRMapping &mapping, const Steps &steps, const Lanes &lanes);
  /// Emits the ops whose operands `mapping` has, which must all be scalars. If
  /// their assertions hold, `row` runs, in which `emit` leaves those ops out.
  void hoist(IRMapping &mapping, const Steps &steps, function_ref<void()> row);
  /// Asserts, after the loops, that no assertion failed in them.
  void emitVerdict();

private:
  Values emitOps(ArrayRef<Operation *> ops, IRMapping &mapping,
                 const Steps &steps, const Lanes &lanes, TypeRange types,
                 function_ref<Values()> finish);
  Values emitGuarded(cf::AssertOp check, Value holds, TypeRange types,
                     function_ref<Values()> rest);

  ImplicitLocOpBuilder &b;
  Block &body;
  /// The ops that `emit` copies.
  SmallVector<Operation *> pending;
  llvm::MapVector<Operation *, Table> tables;
  /// For each assertion, a buffer that says whether it has always held.
  llvm::MapVector<Operation *, Value> flags;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_VECTOR_SCALARBODY_H
