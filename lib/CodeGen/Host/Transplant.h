//===- Transplant.h - Moves compiled functions into a host's module -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_HOST_TRANSPLANT_H
#define FUSE_LIB_CODEGEN_HOST_TRANSPLANT_H

#include "Target/Architecture.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fuse {

/// The two functions that stand for an island.
struct PlannedFunctions {
  /// Takes the input sizes and the inputs of type `index`. Returns the bytes of
  /// workspace, and then every size of every result.
  func::FuncOp sizes;
  /// Takes the inputs, the results' buffers, the input sizes and a workspace.
  func::FuncOp body;
};

/// Gives a module whose memory is planned the form in which a host can lower it
/// by itself, and adds that to the host.
///
/// The kernels become LLVM functions, which no later pass can spoil. The
/// functions that call them stay on memrefs, with their `scf.forall`s.
class Transplant {
public:
  Transplant(ModuleOp planned, ModuleOp host)
      : planned(planned), plannedSymbols(planned), symbols(host) {}

  /// Prepares the entry function `name`, which had this `type` on tensors.
  PlannedFunctions adapt(StringAttr name, FunctionType type, bool hasOpenMP);

  /// Moves those functions, and all that they need. `lower` takes a module to
  /// the LLVM dialect. After a failure, the host is as it was.
  LogicalResult run(const Target &target,
                    function_ref<LogicalResult(ModuleOp)> lower);

private:
  ModuleOp planned;
  SymbolTable plannedSymbols, symbols;
  SmallVector<Operation *> roots;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_HOST_TRANSPLANT_H
