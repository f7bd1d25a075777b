//===- RowBranch.cpp - A schedule for some numbers of rows ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/RowBranch.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fuse;

void fuse::branchOnRows(GemmOp gemm, Value rows, RowRange range,
                        ScheduleAttr schedule) {
  ImplicitLocOpBuilder b(gemm.getLoc(), gemm);
  auto compare = [&](arith::CmpIPredicate predicate, int64_t bound) -> Value {
    return arith::CmpIOp::create(b, predicate, rows,
                                 arith::ConstantIndexOp::create(b, bound));
  };
  Value isAbove = compare(arith::CmpIPredicate::sge, range.first);
  Value isBelow = compare(arith::CmpIPredicate::sle, range.last);
  auto branch = scf::IfOp::create(b, gemm.getResultTypes(),
                                  arith::AndIOp::create(b, isAbove, isBelow),
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  gemm->replaceAllUsesWith(branch);
  b.setInsertionPointToEnd(branch.thenBlock());
  auto copy = cast<GemmOp>(b.clone(*gemm));
  copy.setScheduleAttr(schedule);
  scf::YieldOp::create(b, copy.getResults());
  b.setInsertionPointToEnd(branch.elseBlock());
  gemm->moveBefore(scf::YieldOp::create(b, gemm.getResults()));
}

std::string RowRange::describe() const {
  if (last == kNoEnd)
    return llvm::formatv("M from {0}", first);
  return llvm::formatv("M from {0} to {1}", first, last);
}
