//===- LoopNest.cpp - Any linalg op as loops over vectors -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Vector/LoopNest.h"

#include "Analysis/KernelView.h"
#include "CodeGen/CPU/Vector/Reduction.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/Math/Library.h"
#include "Support/SubBytes.h"
#include "llvm/Support/DebugLog.h"

#include <cmath>

#define DEBUG_TYPE "fuse-vectorize"

using namespace mlir;
using namespace mlir::fuse;

/// Whether vectors can load the elements of `value`, if it is in memory.
static bool isLoadable(Value value) {
  auto memref = dyn_cast<MemRefType>(value.getType());
  if (!memref)
    return true;
  Type element = memref.getElementType();
  return memref.isStrided() &&
         (element.isIndex() || element.isInteger(1) || isSubByte(element) ||
          (element.isIntOrFloat() &&
           element.getIntOrFloatBitWidth() == 8 * getElementBytes(element)));
}

/// Whether `op` is a single reduction whose steps cannot be reordered, such as
/// a scan.
static bool isSequential(linalg::LinalgOp op) {
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  for (auto [kind, size] : llvm::zip_equal(op.getIteratorTypesArray(), sizes))
    if (kind == utils::IteratorType::parallel && size != 1)
      return false;
  return llvm::any_of(sizes, [](int64_t size) { return size != 1; }) &&
         !isSearch(op) &&
         llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
           return op.payloadUsesValueFromOperand(&init) &&
                  !Combiner::match(op, init);
         });
}

std::optional<std::string> mlir::fuse::findVectorObstacle(linalg::LinalgOp op) {
  for (Operation &inner : *op.getBlock())
    if (!isVectorizable(inner))
      return ("its body holds '" + inner.getName().getStringRef() +
              "', which has no vector form")
          .str();
  Values buffers(op->getOperands());
  for (memref::LoadOp load : op.getBlock()->getOps<memref::LoadOp>()) {
    if (llvm::is_contained(op.getDpsInits(), load.getMemRef()))
      return "its body loads from a buffer that it writes";
    buffers.push_back(load.getMemRef());
  }
  if (!llvm::all_of(buffers, isLoadable))
    return "one of its operands has a layout or element type that vectors "
           "cannot load";
  for (AffineMap map : op.getIndexingMapsArray())
    if (!getLinearResults(map))
      return "one of its indexing maps divides or takes a remainder";
  if (isSequential(op))
    return "it reduces a single row, in an order that must be kept";
  return std::nullopt;
}

namespace {
class LoopNestEmitter {
public:
  LoopNestEmitter(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                  const Machine &machine)
      : b(b), op(op), machine(machine), vectorized(b, op, machine),
        sizes(vectorized.getSizes()), streams(vectorized.getStreams()),
        cost(estimateCost(*op.getBlock())), width(chooseWidth()),
        callsLibrary(needsLibrary(op)) {
    assert(!(callsLibrary && machine.loopUnit->mode) &&
           "a function in a mode calls no library");
  }

  void run();

private:
  using Stream = VectorizedOp::Stream;
  using Place = VectorizedOp::Place;

  int64_t chooseWidth() const;
  bool isTransposed(const Stream &stream, unsigned along,
                    unsigned across) const;
  std::optional<unsigned> findCrossLoop(unsigned along) const;
  double estimateCycles(unsigned along) const;
  int64_t countVectors(unsigned along) const;
  bool isStrided(unsigned along) const {
    return llvm::any_of(
        streams, [&](const Stream &stream) { return stream.isStrided(along); });
  }
  /// Only fixed vectors can be transposed by shuffles, or taken apart to call a
  /// library for each lane.
  bool isScalable(unsigned along) const {
    return machine.loopUnit->mode ||
           (machine.loopUnit->isScalable && !isStrided(along) && !callsLibrary);
  }
  /// The side of the squares that are transposed in registers.
  int64_t getDepth(unsigned across) const {
    return std::min<int64_t>(sizes[across].is(2) ? 2 : 4, width);
  }

  void emitOuterLoops(Place place, unsigned loop);
  int64_t countRowsAtOnce(const Place &place, unsigned loop) const;
  void emitInterleaved(Place place, unsigned loop, int64_t rows);
  void emitRow(const Place &place);
  void emitSquares(const Place &place);
  void emitSquare(const Place &place, int64_t depth);
  void forEachVector(Place place, int64_t registers,
                     function_ref<void(const Place &)> body);
  void emitSteps(Index begin, Index end, Index step,
                 function_ref<void(Index)> body);

  ImplicitLocOpBuilder &b;
  linalg::LinalgOp op;
  const Machine &machine;
  VectorizedOp vectorized;
  ArrayRef<Index> sizes;
  ArrayRef<Stream> streams;
  int64_t cost, width;
  bool callsLibrary;

  /// The loop along which operands that lie across the vectors are contiguous.
  std::optional<unsigned> crossLoop;
  std::optional<ReductionEmitter> reduction;
  /// Whether there are no loops at all, so that a register tile's sums never
  /// leave the registers.
  bool isUnrolled = false;
};
} // namespace

/// The widest element fills one register.
int64_t LoopNestEmitter::chooseWidth() const {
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
  if (!stream.isStrided(along) || !stream.getStride(across).is(1))
    return false;
  if (stream.isWritten)
    return stream.getStride(along).is(getDepth(across)) && !stream.isRead;
  return !machine.loopUnit->mode;
}

std::optional<unsigned> LoopNestEmitter::findCrossLoop(unsigned along) const {
  if (reduction)
    return std::nullopt;
  for (unsigned across : llvm::seq<unsigned>(sizes.size())) {
    if (across == along || (sizes[across].isConstant() &&
                            sizes[across].getStatic() < getDepth(across)))
      continue;
    if (llvm::any_of(streams, [&](const Stream &stream) {
          return isTransposed(stream, along, across);
        }))
      return across;
  }
  return std::nullopt;
}

/// How much of a search runs step by step. In unordered data, the nth vector
/// holds a new best with a chance of 1 in n.
static double estimateShareOfSingleSteps(SizeRange size, int64_t width) {
  double vectors = double(size.likely) / width;
  return vectors <= 1 ? 1 : (1 + std::log(vectors)) / vectors;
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
  if (reduction && reduction->reduces(along)) {
    constexpr double kReduceLanesCycles = 8;
    if (!reduction->canReorder(isScalable(along))) {
      if (!reduction->canSearch(along))
        return std::numeric_limits<double>::infinity();
      cycles += cost * estimateShareOfSingleSteps(
                           KernelView(op).getLoopRange(along), width);
    }
    cycles += sizes[along].isConstant()
                  ? kReduceLanesCycles / sizes[along].getStatic()
                  : 0;
  }
  for (const Stream &stream : streams) {
    if (!stream.isStrided(along))
      cycles += 1 / filled;
    else if (across && isTransposed(stream, along, *across))
      cycles += 0.5;
    else
      cycles += stream.isWritten ? 2.5 : 2;
  }
  for (std::optional<Index> stride : vectorized.getLoadStrides(along))
    cycles += stride && (stride->is(0) || stride->is(1)) ? 1 / filled : 2;
  return cycles;
}

/// The number of vectors in the whole op, saturated.
int64_t LoopNestEmitter::countVectors(unsigned along) const {
  constexpr int64_t kMany = 1 << 16;
  int64_t count = 1;
  for (auto [loop, size] : llvm::enumerate(sizes)) {
    if (!size.isConstant())
      return kMany;
    count = std::min(
        kMany,
        count * std::min(kMany,
                         ceilDiv(size, loop == along ? width : 1).getStatic()));
  }
  return count;
}

void LoopNestEmitter::emitSteps(Index begin, Index end, Index step,
                                function_ref<void(Index)> body) {
  if (!isUnrolled)
    return emitLoop(b, begin, end, step, body);
  for (int64_t position = begin.getStatic(); position < end.getStatic();
       position += step.getStatic())
    body(position);
}

/// Walks the place's loop by vectors of several registers, then of one, then a
/// tail.
void LoopNestEmitter::forEachVector(Place place, int64_t registers,
                                    function_ref<void(const Place &)> body) {
  Lanes single = place.lanes;
  Index size = sizes[place.loop], done = 0;
  auto emitWhole = [&](const Lanes &lanes) {
    Index length = lanes.getLength(b),
          end = roundDown(size - done, length) + done;
    place.lanes = lanes;
    emitSteps(done, end, length, [&](Index position) {
      place.positions[place.loop] = position;
      body(place);
    });
    done = end;
  };
  if (registers > 1)
    emitWhole(single.times(registers));
  emitWhole(single);
  emitIfLess(b, done, size, [&] {
    place.positions[place.loop] = done;
    place.lanes = single.limitTo(size - done);
    body(place);
  });
}

void LoopNestEmitter::emitRow(const Place &place) {
  // Several registers at once hide the latency of a long body.
  int64_t registers =
      isUnrolled || place.lanes.isScalable || isStrided(place.loop)
          ? 1
          : machine.vectorRegisters / 8;
  Index size = sizes[place.loop];
  if (size.isConstant() && size.getStatic() / width < 2 * registers - 1)
    registers = size.getStatic() / width;
  // LLVM takes a vector of any other length apart to carry it between blocks.
  if (reduction || vectorized.hasAssertions())
    registers = llvm::bit_floor<uint64_t>(registers);
  if (!reduction)
    vectorized.emitCheckedRow(place, [&] {
      forEachVector(place, registers,
                    [&](const Place &vector) { vectorized.emit(vector); });
    });
  else if (reduction->reduces(place.loop))
    reduction->emitAlong(place, registers);
  else
    forEachVector(place, registers,
                  [&](const Place &vector) { reduction->emitAcross(vector); });
}

/// Emits `depth` vectors that follow each other along the cross loop.
void LoopNestEmitter::emitSquare(const Place &place, int64_t depth) {
  SmallVector<Place> places(depth, place);
  for (auto [level, next] : llvm::enumerate(places))
    next.positions[*crossLoop] = place.positions[*crossLoop] + level;

  SmallVector<Values> elements(depth);
  for (const Stream &stream : streams) {
    Values square;
    if (stream.isRead && isTransposed(stream, place.loop, *crossLoop))
      square = stream.access.loadTransposed(
          stream.view.getDistance(place.positions),
          stream.getStride(place.loop), width,
          place.lanes.active.value_or(width).getStatic(), depth);
    for (int64_t level : llvm::seq(depth))
      elements[level].push_back(square.empty()
                                    ? vectorized.load(stream, places[level])
                                    : square[level]);
  }

  SmallVector<Values> results(op.getNumDpsInits());
  for (int64_t level : llvm::seq(depth))
    for (auto [vectors, result] : llvm::zip_equal(
             results, vectorized.compute(elements[level], places[level])))
      vectors.push_back(result);

  for (auto [stream, vectors] :
       llvm::zip_equal(vectorized.getResults(), results)) {
    if (isTransposed(stream, place.loop, *crossLoop))
      stream.access.storeInterleaved(
          vectors, stream.view.getDistance(place.positions), place.lanes);
    else
      for (auto [vector, next] : llvm::zip_equal(vectors, places))
        vectorized.store(stream, vector, next);
  }
}

void LoopNestEmitter::emitSquares(const Place &place) {
  forEachVector(place, 1, [&](Place vector) {
    int64_t depth = getDepth(*crossLoop);
    Index size = sizes[*crossLoop];
    // Loads can transpose a tail of a known length, but stores cannot.
    std::optional<Index> tail =
        vector.lanes.isScalable ? std::nullopt : vector.lanes.active;
    bool hasSquares =
        !tail ||
        (tail->getStatic() >= depth &&
         llvm::none_of(vectorized.getResults(), [&](const Stream &stream) {
           return isTransposed(stream, vector.loop, *crossLoop);
         }));
    Index whole = hasSquares ? roundDown(size, depth) : 0;
    emitLoop(b, 0, whole, depth, [&](Index position) {
      vector.positions[*crossLoop] = position;
      emitSquare(vector, depth);
    });
    emitLoop(b, whole, size, 1, [&](Index position) {
      vector.positions[*crossLoop] = position;
      vectorized.emit(vector);
    });
  });
}

/// Rows that are too short to hide the latency of a long body do so together.
int64_t LoopNestEmitter::countRowsAtOnce(const Place &place,
                                         unsigned loop) const {
  constexpr int64_t kLongBody = 8;
  Index length = sizes[place.loop];
  if (isUnrolled || reduction || crossLoop || vectorized.hasAssertions() ||
      cost < kLongBody || callsLibrary || place.lanes.isScalable ||
      !length.isConstant() || isStrided(place.loop) ||
      llvm::any_of(
          llvm::seq<unsigned>(loop + 1, sizes.size()),
          [&](unsigned inner) {
            return inner != place.loop && !sizes[inner].is(1);
          }))
    return 1;
  return std::max<int64_t>(1, machine.vectorRegisters / 4 /
                                  ceilDiv(length, width).getStatic());
}

/// Emits `rows` rows from the place on, an op of each in turn. The processor
/// looks too few instructions ahead to do that itself.
void LoopNestEmitter::emitInterleaved(Place place, unsigned loop,
                                      int64_t rows) {
  std::vector<Block> blocks(rows);
  Index first = place.positions[loop];
  for (auto [row, block] : llvm::enumerate(blocks)) {
    place.positions[loop] = first + row;
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(&block);
    emitRow(place);
  }
  while (!llvm::all_of(blocks, std::mem_fn(&Block::empty)))
    for (Block &block : blocks)
      if (!block.empty())
        block.front().moveBefore(b.getBlock(), b.getInsertionPoint());
}

void LoopNestEmitter::emitOuterLoops(Place place, unsigned loop) {
  if (loop == sizes.size())
    return crossLoop ? emitSquares(place) : emitRow(place);
  if (loop == place.loop || loop == crossLoop ||
      (reduction && reduction->reduces(loop)))
    return emitOuterLoops(place, loop + 1);
  int64_t rows = countRowsAtOnce(place, loop);
  Index whole = rows == 1 ? 0 : roundDown(sizes[loop], rows);
  emitLoop(b, 0, whole, rows, [&](Index position) {
    place.positions[loop] = position;
    emitInterleaved(place, loop, rows);
  });
  emitSteps(whole, sizes[loop], 1, [&](Index position) {
    place.positions[loop] = position;
    emitOuterLoops(place, loop + 1);
  });
}

void LoopNestEmitter::run() {
  if (llvm::any_of(sizes, [](Index size) { return size.is(0); }))
    return;
  vectorized.mergeContiguousLoops();
  if (reduction.emplace(b, op, vectorized).getLoops().empty())
    reduction.reset();

  SmallVector<double> cycles =
      llvm::map_to_vector(llvm::seq<unsigned>(sizes.size()),
                          [&](unsigned loop) { return estimateCycles(loop); });
  unsigned along = cycles.rend() - llvm::min_element(llvm::reverse(cycles)) - 1;
  crossLoop = findCrossLoop(along);

  constexpr int64_t kUnrollBudget = 256;
  int64_t vectors = countVectors(along);
  isUnrolled = !isScalable(along) && !crossLoop && !reduction &&
               vectors <= machine.vectorRegisters &&
               vectors * cost <= kUnrollBudget;
  LDBG() << op.getLoc() << ": " << width << " lanes along loop " << along
         << ", at " << cycles[along] << " cycles an element"
         << (isUnrolled ? ", unrolled" : "");
  emitOuterLoops({SmallVector<Index>(sizes.size(), 0), along,
                  Lanes(width, isScalable(along))},
                 0);
  vectorized.emitVerdict();
}

void mlir::fuse::emitVectorLoops(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                                 const Machine &machine) {
  LoopNestEmitter(b, op, machine).run();
}
