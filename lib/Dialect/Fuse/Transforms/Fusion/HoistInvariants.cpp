//===- HoistInvariants.cpp - Computes once what a loop repeats ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/KernelBuilder.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// Finds the scalars of a body that stay the same along some loop.
class Invariants {
public:
  explicit Invariants(const Kernel &kernel);

  bool contains(Value scalar) const { return facts.contains(scalar); }
  bool readsTensor(Value scalar) const {
    return facts.lookup(scalar).readsTensor;
  }
  /// Whether it takes a division or a math function.
  bool isDear(Value scalar) const { return facts.lookup(scalar).isDear; }
  /// The loops along which `scalar` varies.
  const llvm::SmallBitVector &getLoops(Value scalar) const {
    return facts.at(scalar).loops;
  }

private:
  struct Facts {
    llvm::SmallBitVector loops;
    bool readsTensor = false;
    bool isDear = false;
  };

  void visit(Operation &op);
  void record(Value scalar, Facts known);

  llvm::SmallBitVector varyingLoops;
  DenseMap<Value, Facts> facts;
};
} // namespace

static llvm::SmallBitVector getLoopSet(const Kernel &kernel, AffineMap map) {
  llvm::SmallBitVector loops(kernel.getNumLoops());
  for (unsigned loop : kernel.getVaryingLoops(map))
    loops.set(loop);
  return loops;
}

Invariants::Invariants(const Kernel &kernel)
    : varyingLoops(getLoopSet(kernel, kernel.getIdentityMap())) {
  for (OpOperand &input : kernel.getInputs())
    record(kernel.getArgument(input), {getLoopSet(kernel, kernel.getMap(input)),
                                       isa<TensorType>(input.get().getType())});
  for (Operation &op : kernel.getBody().without_terminator())
    visit(op);
}

void Invariants::record(Value scalar, Facts known) {
  if (known.loops != varyingLoops)
    facts[scalar] = std::move(known);
}

void Invariants::visit(Operation &op) {
  if (op.getNumResults() != 1 || !isPure(&op) ||
      (!op.hasTrait<OpTrait::Elementwise>() &&
       !op.hasTrait<OpTrait::ConstantLike>()))
    return;
  Facts known{llvm::SmallBitVector(varyingLoops.size())};
  known.isDear =
      isa<arith::DivFOp>(op) || isa<math::MathDialect>(op.getDialect());
  for (Value operand : op.getOperands()) {
    if (operand.getParentBlock() != op.getBlock())
      continue;
    auto found = facts.find(operand);
    if (found == facts.end())
      return;
    known.loops |= found->second.loops;
    known.readsTensor |= found->second.readsTensor;
    known.isDear |= found->second.isDear;
  }
  record(op.getResult(0), std::move(known));
}

/// An empty tensor with a dimension for each of `loops`.
static IndexedValue createEmptyOver(OpBuilder &builder, const Kernel &kernel,
                                    const llvm::SmallBitVector &loops,
                                    Type element) {
  Sizes sizes;
  SmallVector<AffineExpr> exprs;
  for (unsigned loop : loops.set_bits()) {
    sizes.push_back(kernel.getLoopSize(loop));
    exprs.push_back(builder.getAffineDimExpr(loop));
  }
  Location loc = kernel->getLoc();
  return {tensor::EmptyOp::create(
              builder, loc, materializeSizes(builder, loc, sizes), element),
          AffineMap::get(kernel.getNumLoops(), 0, exprs, builder.getContext())};
}

/// Creates a kernel that computes `scalar` along just `loops`.
static IndexedValue createInvariantKernel(OpBuilder &rewriter,
                                          const Kernel &kernel, Value scalar,
                                          const llvm::SmallBitVector &loops) {
  KernelBuilder builder(kernel);
  IRMapping mapping;
  for (OpOperand &input : kernel.getInputs())
    mapping.map(kernel.getArgument(input),
                builder.read(kernel.getAccess(input)));
  IndexedValue init =
      createEmptyOver(rewriter, kernel, loops, scalar.getType());
  builder.write(builder.inlineScalar(kernel, scalar, mapping), init);
  return {builder.create(rewriter, scalar.getLoc())->getResult(0), init.map};
}

/// Whether `tensor` comes from a sum through a few elementwise kernels.
static bool isMadeFromSums(Value tensor, unsigned steps = 4) {
  FailureOr<Kernel> kernel = Kernel::get(skipReshapes(tensor).getDefiningOp());
  if (failed(kernel) || !kernel->isElementwise())
    return succeeded(kernel) && kernel->isReduction();
  return steps > 0 && llvm::any_of(kernel->getInputs(), [&](OpOperand &input) {
           return isMadeFromSums(input.get(), steps - 1);
         });
}

/// Whether `scalar` is an element of a tensor of roots of sums.
static bool isNorm(const Kernel &kernel, Value scalar) {
  std::optional<IndexedValue> read = matchRead(kernel, scalar);
  if (!read)
    return false;
  auto roots = dyn_cast<OpResult>(skipReshapes(read->value));
  FailureOr<Kernel> producer = Kernel::get(roots ? roots.getOwner() : nullptr);
  return succeeded(producer) &&
         skipFloatCasts(producer->getYielded()[roots.getResultNumber()])
             .getDefiningOp<math::SqrtOp>() &&
         isMadeFromSums(roots);
}

/// Moves what some loop would only repeat into a kernel without that loop, if
/// it is dear, or if that leaves a mere broadcast, which folds into its
/// readers.
///
///   %y = linalg.generic ins(%x[i, j], %s[i]) { %x * sqrt(%s) }
///
/// becomes
///
///   %roots = linalg.generic ins(%s[i]) { sqrt(%s) }
///   %y = linalg.generic ins(%x[i, j], %roots[i]) { %x * %root }
///
/// Lowers: the number of scalar ops that run.
static LogicalResult hoistInvariantScalar(const Kernel &kernel,
                                          PatternRewriter &rewriter,
                                          Decline decline) {
  if (kernel.isGemm() || !kernel.isRebuildable())
    return decline("it is neither elementwise nor a reduction");
  Invariants invariants(kernel);
  for (Operation &op : llvm::reverse(kernel.getBody().without_terminator())) {
    if (op.getNumResults() != 1 || op.use_empty() ||
        !invariants.readsTensor(op.getResult(0)))
      continue;
    Value scalar = op.getResult(0);
    bool isWholeKernel = kernel.isElementwise() &&
                         llvm::equal(kernel.getYielded(), op.getResults());
    if (!isWholeKernel && !invariants.isDear(scalar))
      continue;
    IndexedValue hoisted = createInvariantKernel(rewriter, kernel, scalar,
                                                 invariants.getLoops(scalar));
    rewriter.replaceOp(&op, appendInput(rewriter, kernel.getOp(), hoisted));
    return success();
  }
  return decline("no loop repeats what is worth a kernel of its own");
}

/// Multiplies a row by the reciprocal of its norm. A root's reciprocal neither
/// overflows nor underflows, and its rounding is no larger than the sum's.
///
///   linalg.generic ins(%x[i, j], %norms[i]) { %x / %norm }
///
/// becomes
///
///   linalg.generic ins(%x[i, j], %norms[i]) { %x * (1 / %norm) }
///
/// Lowers: the number of divisions that every loop changes.
static LogicalResult multiplyByInverseNorm(const Kernel &kernel,
                                           PatternRewriter &rewriter,
                                           Decline decline) {
  if (kernel.isGemm() || !kernel.isRebuildable())
    return decline("it is neither elementwise nor a reduction");
  Invariants invariants(kernel);
  for (arith::DivFOp division : kernel.getBody().getOps<arith::DivFOp>()) {
    Value norm = division.getRhs();
    if (invariants.contains(division) || !invariants.contains(norm) ||
        norm.getType().getIntOrFloatBitWidth() < 32 || !isNorm(kernel, norm))
      continue;
    ImplicitLocOpBuilder b(division.getLoc(), division, rewriter.getListener());
    Value one = arith::ConstantOp::create(b, b.getFloatAttr(norm.getType(), 1));
    Value product = arith::MulFOp::create(b, division.getLhs(),
                                          arith::DivFOp::create(b, one, norm));
    rewriter.modifyOpInPlace(kernel.getOp(),
                             [&] { rewriter.replaceOp(division, product); });
    return success();
  }
  return decline("it divides no row by a norm");
}

/// Scales the sums, and not a factor that would be copied only for that.
///
///   %keys = tensor.concat %old, %new
///   %scaled = linalg.generic ins(%keys) { %key * 0.35 }
///   %y = fuse.gemm ins(%q, %scaled) { %sum }
///
/// becomes
///
///   %y = fuse.gemm ins(%q, %keys) { %sum * 0.35 }
///
/// Lowers: the number of scalar ops that run.
static LogicalResult scaleSums(const Kernel &kernel, PatternRewriter &rewriter,
                               Decline decline) {
  for (OpOperand &factor : kernel.getFactors()) {
    FailureOr<Kernel> scaling =
        Kernel::get(skipReshapes(factor.get()).getDefiningOp());
    if (!kernel.isPlainFactor(factor) || failed(scaling) ||
        !scaling->isElementwise() || !(*scaling)->hasOneUse() ||
        !llvm::all_of(getReshapeChain(factor.get()),
                      std::mem_fn(&Operation::hasOneUse)))
      continue;
    BlockArgument sum = kernel.getBody().getArgument(0);
    auto product = scaling->getYielded().front().getDefiningOp<arith::MulFOp>();
    if (!product || product.getType() != sum.getType() ||
        scaling->getInits().size() != 1)
      continue;
    for (auto [element, other] :
         {std::pair(product.getLhs(), product.getRhs()),
          std::pair(product.getRhs(), product.getLhs())}) {
      FloatAttr scale;
      std::optional<IndexedValue> read = matchRead(*scaling, element);
      if (!read || !matchPattern(other, m_Constant(&scale)) ||
          !scale.getValue().isNormal() ||
          !isa_and_present<tensor::ConcatOp, tensor::ExtractSliceOp>(
              skipReshapes(read->value).getDefiningOp()))
        continue;
      rewriter.modifyOpInPlace(scaling->getOp(), [&, element = element] {
        rewriter.replaceOp(product, element);
      });
      rewriter.modifyOpInPlace(kernel.getOp(), [&] {
        rewriter.setInsertionPointToStart(&kernel.getBody());
        Location loc = (*scaling)->getLoc();
        auto scaled = arith::MulFOp::create(
            rewriter, loc, sum,
            arith::ConstantOp::create(rewriter, loc, scale));
        rewriter.replaceAllUsesExcept(sum, scaled, scaled);
      });
      return success();
    }
  }
  return decline("no factor is a stored tensor times a constant");
}

void fuse::populateHoistInvariantPatterns(RewritePatternSet &patterns,
                                          const ControlOpFn &control) {
  addPattern(patterns, "hoistInvariantScalar", hoistInvariantScalar,
             kRelayoutBenefit, control);
  addPattern(patterns, "scaleSums", scaleSums, kRelayoutBenefit, control);
  addPattern(patterns, "multiplyByInverseNorm", multiplyByInverseNorm,
             kRelayoutBenefit, control);
}
