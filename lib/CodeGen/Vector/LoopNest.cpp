//===- LoopNest.cpp - Any linalg op as loops over vectors -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Vector/LoopNest.h"

#include "CodeGen/Support/Globals.h"
#include "CodeGen/Vector/ScalarBody.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;

std::optional<std::string> mlir::fuse::findVectorObstacle(linalg::LinalgOp op) {
  for (Operation &inner : *op.getBlock())
    if (!isVectorizable(inner))
      return ("its body holds '" + inner.getName().getStringRef() +
              "', which has no vector form")
          .str();
  for (OpOperand &operand : op->getOpOperands()) {
    if (!getLinearResults(op.getMatchingIndexingMap(&operand)))
      return "one of its indexing maps divides or takes a remainder";
    auto memref = dyn_cast<MemRefType>(operand.get().getType());
    Type element = getElementTypeOrSelf(operand.get());
    bool isWholeBytes =
        element.isIndex() || element.isInteger(1) ||
        (element.isIntOrFloat() &&
         element.getIntOrFloatBitWidth() == 8 * getElementBytes(element));
    if (memref && (!memref.isStrided() || !isWholeBytes))
      return "one of its operands has a layout or element type that vectors "
             "cannot load";
  }
  return std::nullopt;
}

namespace {
/// An operand that is in memory.
struct Stream {
  OpOperand *operand;
  /// Has a dimension for each loop.
  StridedView view;
  bool isRead, isWritten;
  std::optional<Access> access;

  Index getStride(unsigned loop) const { return view.dims[loop].stride; }
};

using Positions = SmallVector<Index>;

class LoopNestEmitter {
public:
  LoopNestEmitter(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                  const Machine &machine)
      : b(b), op(op), machine(machine), cost(estimateCost(*op.getBlock())) {}

  void run();

private:
  void collectStreams();
  void mergeContiguousLoops();
  int64_t chooseLanes() const;
  bool isTransposed(const Stream &stream, unsigned along,
                    unsigned across) const;
  std::optional<unsigned> findCrossLoop(unsigned along) const;
  double estimateCycles(unsigned along) const;
  int64_t countVectors() const;

  void emitOuterLoops(Positions positions, unsigned loop);
  void emitRow(Positions positions);
  void emitSquares(Positions positions);
  void emitVectors(Positions positions, const Lanes &lanes, int64_t depth = 1);
  Values emitBody(ValueRange elements, ArrayRef<Index> positions,
                  const Lanes &lanes);
  void emitSteps(Index begin, Index end, int64_t step,
                 function_ref<void(Index)> body);

  /// The side of the squares that are transposed in registers.
  int64_t getDepth(unsigned across) const {
    return std::min<int64_t>({sizes[across].is(2) ? 2 : 4, width});
  }

  ImplicitLocOpBuilder &b;
  linalg::LinalgOp op;
  const Machine &machine;
  int64_t cost;

  /// The op's loops and one of size 1, so that there is always one to
  /// vectorize.
  SmallVector<Index> sizes;
  SmallVector<Stream> streams;
  int64_t width = 0;
  unsigned vectorLoop = 0;
  /// The loop along which operands that lie across the vectors are contiguous.
  std::optional<unsigned> crossLoop;
  /// Whether there are no loops at all, so that a register tile's sums never
  /// leave the registers.
  bool isUnrolled = false;
};
} // namespace

void LoopNestEmitter::collectStreams() {
  sizes.resize(op.getNumLoops());
  SmallVector<bool> isSized(op.getNumLoops());
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    StridedView view = StridedView::of(b, operand.get());
    for (auto [expr, dim] : llvm::zip_equal(
             op.getMatchingIndexingMap(&operand).getResults(), view.dims)) {
      auto loop = dyn_cast<AffineDimExpr>(expr);
      if (loop && (!isSized[loop.getPosition()] || dim.size.isConstant())) {
        sizes[loop.getPosition()] = dim.size;
        isSized[loop.getPosition()] = true;
      }
    }
    bool isRead = op.payloadUsesValueFromOperand(&operand);
    if (isRead || op.isDpsInit(&operand))
      streams.push_back(
          {&operand, view, isRead, op.isDpsInit(&operand), std::nullopt});
  }
  for (Stream &stream : streams) {
    stream.view = stream.view.alongLoops(
        op.getMatchingIndexingMap(stream.operand), sizes);
    stream.view.dims.push_back({1, 1});
  }
  sizes.push_back(1);
}

void LoopNestEmitter::mergeContiguousLoops() {
  if (op.hasIndexSemantics())
    return;
  std::optional<unsigned> outer;
  for (unsigned inner : llvm::seq<unsigned>(sizes.size())) {
    if (sizes[inner].is(1))
      continue;
    if (outer && llvm::all_of(streams, [&](const Stream &stream) {
          return stream.getStride(*outer).isSame(stream.getStride(inner) *
                                                 sizes[inner]);
        }))
      sizes[inner] = sizes[inner] * std::exchange(sizes[*outer], 1);
    outer = inner;
  }
}

/// The widest element fills one register.
int64_t LoopNestEmitter::chooseLanes() const {
  int64_t bytes = 1;
  auto include = [&](Type type) {
    if (!type.isIndex())
      bytes = std::max(bytes, getElementBytes(type));
  };
  llvm::for_each(op->getRegion(0).getArgumentTypes(), include);
  for (Operation &inner : op->getRegion(0).getOps())
    llvm::for_each(inner.getResultTypes(), include);
  return std::clamp<int64_t>(machine.vectorBits / 8 / bytes, 2, 32);
}

bool LoopNestEmitter::isTransposed(const Stream &stream, unsigned along,
                                   unsigned across) const {
  Index stride = stream.getStride(along);
  if (stride.is(0) || stride.is(1) || !stream.getStride(across).is(1))
    return false;
  return !stream.isWritten || (stride.is(getDepth(across)) && !stream.isRead);
}

std::optional<unsigned> LoopNestEmitter::findCrossLoop(unsigned along) const {
  for (unsigned across : llvm::seq<unsigned>(sizes.size())) {
    if (across == along || (sizes[across].isConstant() &&
                            sizes[across].getStatic() < getDepth(across)))
      continue;
    if (llvm::none_of(streams,
                      [&](const Stream &stream) {
                        return stream.isWritten &&
                               stream.getStride(across).is(0);
                      }) &&
        llvm::any_of(streams, [&](const Stream &stream) {
          return isTransposed(stream, along, across);
        }))
      return across;
  }
  return std::nullopt;
}

/// The cost of an element, if vectors lie along this loop.
double LoopNestEmitter::estimateCycles(unsigned along) const {
  double filled = width;
  if (sizes[along].isConstant())
    filled = double(sizes[along].getStatic()) /
             llvm::divideCeil(sizes[along].getStatic(), width);
  bool hasSquares =
      !sizes[along].isConstant() || sizes[along].getStatic() >= width;
  std::optional<unsigned> across =
      hasSquares ? findCrossLoop(along) : std::nullopt;

  double cycles = cost / filled;
  for (const Stream &stream : streams) {
    Index stride = stream.getStride(along);
    if (stream.isWritten && stride.is(0))
      return std::numeric_limits<double>::infinity();
    if (stride.is(0) || stride.is(1))
      cycles += 1 / filled;
    else if (across && isTransposed(stream, along, *across))
      cycles += 0.5;
    else
      cycles += stream.isWritten ? 2.5 : 2;
  }
  return cycles;
}

/// The number of vectors in the whole op, saturated.
int64_t LoopNestEmitter::countVectors() const {
  constexpr int64_t kMany = 1 << 16;
  int64_t count = 1;
  for (auto [loop, size] : llvm::enumerate(sizes)) {
    if (!size.isConstant())
      return kMany;
    count = std::min(
        kMany,
        count * std::min(
                    kMany,
                    ceilDiv(size, loop == vectorLoop ? width : 1).getStatic()));
  }
  return count;
}

void LoopNestEmitter::emitSteps(Index begin, Index end, int64_t step,
                                function_ref<void(Index)> body) {
  if (!isUnrolled)
    return emitLoop(b, begin, end, step, body);
  for (int64_t position = begin.getStatic(); position < end.getStatic();
       position += step)
    body(position);
}

Values LoopNestEmitter::emitBody(ValueRange elements, ArrayRef<Index> positions,
                                 const Lanes &lanes) {
  IRMapping mapping;
  for (OpOperand *input : op.getDpsInputOperands())
    if (!isa<MemRefType>(input->get().getType()))
      mapping.map(op.getMatchingBlockArgument(input), input->get());
  for (auto [stream, element] : llvm::zip_equal(streams, elements))
    if (stream.isRead)
      mapping.map(op.getMatchingBlockArgument(stream.operand), element);
  for (linalg::IndexOp index : op.getBlock()->getOps<linalg::IndexOp>()) {
    Value position = positions[index.getDim()].getValue(b);
    if (index.getDim() == vectorLoop) {
      Value steps = vector::StepOp::create(b, lanes.getType(b.getIndexType()));
      position = arith::AddIOp::create(b, lanes.spread(b, position), steps);
    }
    mapping.map(index.getResult(), position);
  }
  return vectorizeBody(b, *op.getBlock(), mapping, lanes);
}

/// Emits `depth` vectors that follow each other along the cross loop.
void LoopNestEmitter::emitVectors(Positions positions, const Lanes &lanes,
                                  int64_t depth) {
  SmallVector<Positions> places(depth, positions);
  for (int64_t level : llvm::seq<int64_t>(1, depth))
    places[level][*crossLoop] = positions[*crossLoop] + level;
  auto movesSquares = [&](const Stream &stream) {
    return depth > 1 && isTransposed(stream, vectorLoop, *crossLoop);
  };

  SmallVector<Values> elements(depth, Values(streams.size()));
  for (auto [index, stream] : llvm::enumerate(streams)) {
    if (!stream.isRead)
      continue;
    Index stride = stream.getStride(vectorLoop);
    Values square;
    if (movesSquares(stream))
      square = stream.access->loadTransposed(stream.view.getDistance(positions),
                                             stride, lanes.count, depth);
    for (int64_t level : llvm::seq(depth)) {
      Index at = stream.view.getDistance(places[level]);
      elements[level][index] = !square.empty() ? square[level]
                               : stride.is(0)
                                   ? stream.access->loadScalar(at)
                                   : stream.access->load(at, stride, lanes);
    }
  }

  SmallVector<Values> results(op.getNumDpsInits());
  for (int64_t level : llvm::seq(depth))
    for (auto [vectors, result] : llvm::zip_equal(
             results, emitBody(elements[level], places[level], lanes)))
      vectors.push_back(result);

  for (auto [stream, vectors] :
       llvm::zip_equal(ArrayRef(streams).take_back(results.size()), results)) {
    if (movesSquares(stream)) {
      stream.access->storeInterleaved(vectors,
                                      stream.view.getDistance(positions));
      continue;
    }
    for (auto [vector, place] : llvm::zip_equal(vectors, places))
      stream.access->store(vector, stream.view.getDistance(place),
                           stream.getStride(vectorLoop), lanes);
  }
}

void LoopNestEmitter::emitRow(Positions positions) {
  Index size = sizes[vectorLoop], done = 0;
  auto emitWhole = [&](int64_t count) {
    Index end = roundDown(size - done, count) + done;
    emitSteps(done, end, count, [&](Index position) {
      positions[vectorLoop] = position;
      emitVectors(positions, Lanes(count));
    });
    done = end;
  };
  // Several registers at once hide the latency of a long body.
  if (!isUnrolled && llvm::all_of(streams, [&](const Stream &stream) {
        return stream.getStride(vectorLoop).is(0) ||
               stream.getStride(vectorLoop).is(1);
      })) {
    int64_t registers = machine.vectorRegisters / 8;
    if (size.isConstant() && size.getStatic() / width < 2 * registers - 1)
      registers = std::max<int64_t>(size.getStatic() / width, 1);
    emitWhole(registers * width);
  }
  emitWhole(width);
  emitIfLess(b, done, size, [&] {
    positions[vectorLoop] = done;
    emitVectors(positions, Lanes(width, size - done));
  });
}

void LoopNestEmitter::emitSquares(Positions positions) {
  Index size = sizes[vectorLoop], whole = roundDown(size, width);
  auto emitAcross = [&](Index begin, Index end, const Lanes &lanes,
                        int64_t depth) {
    emitLoop(b, begin, end, depth, [&](Index position) {
      positions[*crossLoop] = position;
      emitVectors(positions, lanes, depth);
    });
  };
  int64_t depth = getDepth(*crossLoop);
  Index crossSize = sizes[*crossLoop],
        wholeAcross = roundDown(crossSize, depth);
  emitLoop(b, 0, whole, width, [&](Index position) {
    positions[vectorLoop] = position;
    emitAcross(0, wholeAcross, Lanes(width), depth);
    emitAcross(wholeAcross, crossSize, Lanes(width), 1);
  });
  emitIfLess(b, whole, size, [&] {
    positions[vectorLoop] = whole;
    emitAcross(0, crossSize, Lanes(width, size - whole), 1);
  });
}

void LoopNestEmitter::emitOuterLoops(Positions positions, unsigned loop) {
  if (loop == sizes.size())
    return crossLoop ? emitSquares(positions) : emitRow(positions);
  if (loop == vectorLoop || loop == crossLoop)
    return emitOuterLoops(positions, loop + 1);
  emitSteps(0, sizes[loop], 1, [&](Index position) {
    positions[loop] = position;
    emitOuterLoops(positions, loop + 1);
  });
}

void LoopNestEmitter::run() {
  collectStreams();
  if (llvm::any_of(sizes, [](Index size) { return size.is(0); }))
    return;
  for (Stream &stream : streams)
    stream.access.emplace(b, stream.view, machine);
  mergeContiguousLoops();

  width = chooseLanes();
  SmallVector<double> cycles =
      llvm::map_to_vector(llvm::seq<unsigned>(sizes.size()),
                          [&](unsigned loop) { return estimateCycles(loop); });
  vectorLoop = cycles.rend() - llvm::min_element(llvm::reverse(cycles)) - 1;
  crossLoop = findCrossLoop(vectorLoop);

  constexpr int64_t kUnrollBudget = 256;
  isUnrolled = !crossLoop && countVectors() <= machine.vectorRegisters &&
               countVectors() * cost <= kUnrollBudget;
  emitOuterLoops(Positions(sizes.size(), 0), 0);
}

void mlir::fuse::emitVectorLoops(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                                 const Machine &machine) {
  LoopNestEmitter(b, op, machine).run();
}
