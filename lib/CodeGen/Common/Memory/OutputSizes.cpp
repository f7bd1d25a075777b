//===- OutputSizes.cpp - The outputs' sizes as formulas -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Memory/OutputSizes.h"

#include "Dialect/Fuse/IR/Markers.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fuse;

/// A formula with more levels is of no use to a reader.
static constexpr unsigned kMaxDepth = 6;
static constexpr llvm::StringLiteral kUnknown = "?";

static std::string combine(StringRef lhs, StringRef operation, StringRef rhs) {
  if (lhs == kUnknown || rhs == kUnknown)
    return kUnknown.str();
  if (llvm::isAlpha(operation.front()))
    return llvm::formatv("{0}({1}, {2})", operation, lhs, rhs);
  if (operation == "+" && !rhs.contains(' ') && rhs.consume_front("-"))
    operation = "-";
  auto enclose = [](StringRef text, bool isNeeded) {
    return isNeeded && text.contains(' ') ? "(" + text.str() + ")" : text.str();
  };
  return llvm::formatv("{0} {1} {2}",
                       enclose(lhs, operation == "*" || operation == "/"),
                       operation, enclose(rhs, operation != "+"));
}

static std::string spell(AffineExpr expr, ArrayRef<std::string> operands,
                         unsigned numDims) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return std::to_string(constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return operands[numDims + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  AffineExprKind kind = expr.getKind();
  if (kind == AffineExprKind::Mod || kind == AffineExprKind::CeilDiv)
    return kUnknown.str();
  return combine(spell(binary.getLHS(), operands, numDims),
                 kind == AffineExprKind::Add   ? "+"
                 : kind == AffineExprKind::Mul ? "*"
                                               : "/",
                 spell(binary.getRHS(), operands, numDims));
}

static std::string spell(Value value, ValueRange sizes, unsigned depth) {
  if (auto found = llvm::find(sizes, value); found != sizes.end())
    return "$" + std::to_string(found - sizes.begin());
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return std::to_string(*constant);
  Operation *op = value.getDefiningOp();
  if (!op || depth == kMaxDepth)
    return kUnknown.str();
  SmallVector<std::string> operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) {
        return spell(operand, sizes, depth + 1);
      });
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return spell(apply.getMap().getResult(0), operands,
                 apply.getMap().getNumDims());
  StringRef operation =
      llvm::TypeSwitch<Operation *, StringRef>(op)
          .Case([](arith::AddIOp) { return "+"; })
          .Case([](arith::SubIOp) { return "-"; })
          .Case([](arith::MulIOp) { return "*"; })
          .Case<arith::DivUIOp, arith::FloorDivSIOp>([](auto) { return "/"; })
          .Case([](arith::MinSIOp) { return "min"; })
          .Case([](arith::MaxSIOp) { return "max"; })
          .Default(StringRef());
  return operation.empty() ? kUnknown.str()
                           : combine(operands[0], operation, operands[1]);
}

void fuse::recordOutputSizes(func::FuncOp entry, ValueRange results,
                             ValueRange sizes) {
  Builder b(entry);
  Operation *module = entry->getParentOp();
  NamedAttrList all(
      module->getAttrOfType<DictionaryAttr>(kOutputSizesAttrName));
  all.set(
      entry.getSymName(),
      b.getArrayAttr(llvm::map_to_vector(results, [&](Value size) -> Attribute {
        return b.getStringAttr(spell(size, sizes, 0));
      })));
  module->setAttr(kOutputSizesAttrName, all.getDictionary(b.getContext()));
}
