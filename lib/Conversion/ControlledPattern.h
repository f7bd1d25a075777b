//===- ControlledPattern.h - Conversions that a caller can veto -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CONVERSION_CONTROLLEDPATTERN_H
#define FUSE_LIB_CONVERSION_CONTROLLEDPATTERN_H

#include "fuse/Conversion/Passes.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::fuse {

/// Applies `convert` to each op that `control` does not veto.
template <typename OpT, typename Base = OpRewritePattern<OpT>>
class ControlledPattern : public Base {
public:
  using ConvertFn = std::function<LogicalResult(OpT, PatternRewriter &)>;

  ControlledPattern(MLIRContext *context, ControlConversionFn control,
                    ConvertFn convert)
      : Base(context), control(std::move(control)),
        convert(std::move(convert)) {}

  LogicalResult matchAndRewrite(OpT op,
                                PatternRewriter &rewriter) const override {
    if (control && !control(op))
      return rewriter.notifyMatchFailure(op, "vetoed by the caller");
    return convert(op, rewriter);
  }

private:
  ControlConversionFn control;
  ConvertFn convert;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CONVERSION_CONTROLLEDPATTERN_H
