//===- CreateEntryPoints.cpp - The functions that C programs call ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Entry/CpuCheck.h"
#include "CodeGen/Common/Entry/EntryPointBuilder.h"
#include "CodeGen/Common/TargetAnalysis.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_CREATEENTRYPOINTS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// `cpuCheck` is null if there is nothing to check.
static FailureOr<func::FuncOp> createMain(EntryPointBuilder &entry,
                                          func::FuncOp cpuCheck) {
  ImplicitLocOpBuilder &b = entry.b;
  Operation *module = entry.body->getParentOp();
  FailureOr<LLVM::LLVMFuncOp> alignedAlloc =
      LLVM::lookupOrCreateAlignedAllocFn(b, module, b.getI64Type());
  FailureOr<LLVM::LLVMFuncOp> free = LLVM::lookupOrCreateFreeFn(b, module);
  if (failed(alignedAlloc) || failed(free))
    return failure();
  auto require = [&](Value condition, Status status) {
    entry.returnUnless(condition,
                       entry.createInteger(llvm::to_underlying(status), 32));
  };

  func::FuncOp main =
      entry.addFunction("", entry.getParameterTypes(), b.getI32Type());
  Values parameters(main.getArguments());
  if (cpuCheck)
    require(func::CallOp::create(b, cpuCheck).getResult(0),
            Status::UnsupportedCpu);
  Value bytes = entry.checkSizes(parameters), given = parameters.back();
  auto isLacking = [&](Value workspace) -> Value {
    Value isNull =
        LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, workspace,
                             LLVM::ZeroOp::create(b, entry.pointerType));
    return arith::AndIOp::create(
        b, isNull,
        arith::CmpIOp::create(b, arith::CmpIPredicate::ne, bytes,
                              entry.createInteger(0)));
  };

  Value allocates = isLacking(given);
  Value workspace =
      scf::IfOp::create(
          b, allocates,
          [&](OpBuilder &, Location) {
            Value arguments[] = {entry.createInteger(kWorkspaceAlignment),
                                 bytes};
            scf::YieldOp::create(
                b,
                LLVM::CallOp::create(b, *alignedAlloc, arguments).getResult());
          },
          [&](OpBuilder &, Location) { scf::YieldOp::create(b, given); })
          .getResult(0);
  Value isMissing = isLacking(workspace);
  require(arith::XOrIOp::create(b, isMissing, entry.createInteger(1, 1)),
          Status::OutOfMemory);

  parameters.back() = workspace;
  Value status = entry.callBody(parameters);
  scf::IfOp::create(b, allocates, [&](OpBuilder &, Location) {
    LLVM::CallOp::create(b, *free, workspace);
    scf::YieldOp::create(b);
  });
  func::ReturnOp::create(b, status);
  return main;
}

namespace {
///   func.func private @f(...) attributes {fuse.entry = {sizes = @f.sizes,
///   ...}}
///
/// becomes
///
///   func.func private @f.body(...)
///   func.func @f(%in: !llvm.ptr, %out: !llvm.ptr, %size: i64, ...) -> i32
///   func.func @f_workspace_size, @f_output_shapes, @f_invoke
struct CreateEntryPointsPass
    : TargetPass<fuse::impl::CreateEntryPointsBase<CreateEntryPointsPass>> {
  void runFor(const TargetAnalysis &analysis) override {
    SmallVector<CpuProbe> probes =
        Architecture::of(analysis.target).getProbes(analysis.target);
    probes.append(findRequests(getOperation(), analysis.target));
    FailureOr<func::FuncOp> cpuCheck = func::FuncOp();
    SymbolTable symbols(getOperation());
    if (failed(EntryPointBuilder::wrapAll(
            symbols, [&](EntryPointBuilder &entry) -> FailureOr<func::FuncOp> {
              if (!probes.empty() && !*cpuCheck)
                cpuCheck = createCpuCheck(probes, symbols);
              return failed(cpuCheck) ? cpuCheck : createMain(entry, *cpuCheck);
            })))
      signalPassFailure();
  }
};
} // namespace
