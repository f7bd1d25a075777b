//===- Reduction.cpp - Reductions that stay in registers ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Vector/Reduction.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

using Stream = VectorizedOp::Stream;

/// The terms that a lane adds in a row. With so many, rows of ordinary length
/// are one block, and longer ones do not feel the cost of ending a block.
constexpr int64_t kBlockSteps = 128;

bool fuse::isSearch(linalg::LinalgOp op) {
  Block &body = *op.getBlock();
  return llvm::all_of(body, [](Operation &inner) { return isPure(&inner); }) &&
         llvm::all_of(body.getTerminator()->getOperands(), [](Value result) {
           return isa_and_present<
               arith::SelectOp, arith::MaximumFOp, arith::MinimumFOp,
               arith::MaxNumFOp, arith::MinNumFOp, arith::MaxSIOp,
               arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp>(
               result.getDefiningOp());
         });
}

ReductionEmitter::ReductionEmitter(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                                   VectorizedOp &vectorized)
    : b(b), vectorized(vectorized) {
  for (unsigned loop : llvm::seq<unsigned>(vectorized.getSizes().size()))
    if (!vectorized.getSizes()[loop].is(1) &&
        llvm::any_of(vectorized.getResults(), [&](const Stream &result) {
          return result.getStride(loop).is(0);
        }))
      loops.push_back(loop);

  for (unsigned index : llvm::seq<unsigned>(vectorized.getStreams().size())) {
    const Stream &stream = vectorized.getStreams()[index];
    size_t stillLoops = llvm::count_if(
        loops, [&](unsigned loop) { return stream.getStride(loop).is(0); });
    if (!stream.isWritten || stillLoops == 0)
      continue;
    if (stillLoops == loops.size() && stream.isRead)
      carried.push_back({index, Combiner::match(op, *stream.operand)});
    else
      hasPartialResult = true;
  }
  isSearchable =
      carried.size() == vectorized.getResults().size() && isSearch(op);
}

bool ReductionEmitter::canReorder(bool isScalable) const {
  return !hasPartialResult && llvm::all_of(carried, [&](const Carried &result) {
    return result.combiner &&
           (!isScalable || result.combiner->worksOnScalableVectors());
  });
}

PairwiseSums ReductionEmitter::getSums() const {
  auto isSum = [](const Carried &result) {
    return result.combiner && result.combiner->isFloatSum();
  };
  return {b, llvm::map_to_vector(carried, isSum), kBlockSteps};
}

/// Walks the reduced loops, but for the one that the vectors lie along.
Values ReductionEmitter::forEachPosition(
    Place place, ValueRange inits,
    function_ref<Values(const Place &, ValueRange)> body) {
  SmallVector<unsigned> walked = llvm::filter_to_vector(
      loops, [&](unsigned loop) { return loop != place.loop; });
  SmallVector<Index> sizes = llvm::map_to_vector(
      walked, [&](unsigned loop) { return vectorized.getSizes()[loop]; });
  return getSums().emitLoopNest(
      sizes, inits, [&](ArrayRef<Index> positions, ValueRange values) {
        for (auto [loop, position] : llvm::zip_equal(walked, positions))
          place.positions[loop] = position;
        return body(place, values);
      });
}

/// Runs the body once, stores the results that are not carried, and returns the
/// others.
Values ReductionEmitter::emitStep(const Place &place, ValueRange partials) {
  ArrayRef<Stream> streams = vectorized.getStreams();
  Values elements(streams.size());
  for (auto [result, partial] : llvm::zip_equal(carried, partials))
    elements[result.stream] = partial;
  for (auto [stream, element] : llvm::zip_equal(streams, elements))
    if (!element)
      element = vectorized.load(stream, place);

  Values results = vectorized.compute(elements, place), next;
  for (auto [index, vector] : llvm::zip_equal(
           llvm::seq(streams.size() - results.size(), streams.size()),
           results)) {
    if (next.size() < carried.size() && carried[next.size()].stream == index)
      next.push_back(vector);
    else
      vectorized.store(streams[index], vector, place);
  }
  return next;
}

void ReductionEmitter::emitAcross(const Place &place) {
  Values inits = llvm::map_to_vector(carried, [&](const Carried &result) {
    return vectorized.load(vectorized.getStreams()[result.stream], place);
  });
  Values totals =
      forEachPosition(place, inits, [&](const Place &at, ValueRange partials) {
        return emitStep(at, partials);
      });
  for (auto [result, total] : llvm::zip_equal(carried, totals))
    vectorized.store(vectorized.getStreams()[result.stream], total, place);
}

Values ReductionEmitter::createNeutrals(const Lanes &lanes) {
  return llvm::map_to_vector(carried, [&](const Carried &result) {
    return result.combiner->createNeutral(b, lanes);
  });
}

Values ReductionEmitter::emitRow(Place place, int64_t registers,
                                 Values partials) {
  Lanes single = place.lanes;
  Index size = vectorized.getSizes()[place.loop], done = 0;
  int64_t mostLeft = size.getStatic();
  auto emitWhole = [&](const Lanes &lanes, ValueRange inits) {
    Index length = lanes.getLength(b), begin = done;
    done = roundDown(size - begin, length) + begin;
    place.lanes = lanes;
    int64_t maxSteps =
        ShapedType::isDynamic(mostLeft) ? mostLeft : mostLeft / lanes.count;
    return getSums().emitLoop(begin, done, length, maxSteps, inits,
                              [&](Index position, ValueRange values) {
                                place.positions[place.loop] = position;
                                return emitStep(place, values);
                              });
  };
  if (registers > 1) {
    Lanes wide = single.times(registers);
    Values totals = emitWhole(wide, createNeutrals(wide));
    assert(!wide.isScalable && "scalable rows take one register at a time");
    mostLeft = wide.count - 1;
    for (auto [result, partial, total] :
         llvm::zip_equal(carried, partials, totals))
      partial = result.combiner->combine(
          b, partial, result.combiner->narrow(b, total, single.count));
  }
  partials = emitWhole(single, partials);
  return emitIfLess(b, done, size, partials, [&] {
    place.positions[place.loop] = done;
    place.lanes = single.limitTo(size - done);
    Values next = emitStep(place, partials);
    for (auto [value, partial] : llvm::zip_equal(next, partials))
      value =
          arith::SelectOp::create(b, place.lanes.createMask(b), value, partial);
    return next;
  });
}

/// Runs the steps from `begin` to `end` of the place's loop one by one.
Values ReductionEmitter::emitSingleSteps(Place place, Index begin, Index end,
                                         ValueRange scalars) {
  place.lanes = Lanes(1);
  return emitLoop(
      b, begin, end, 1, scalars, [&](Index position, ValueRange values) {
        place.positions[place.loop] = position;
        return llvm::map_to_vector(emitStep(place, values), [&](Value vector) {
          return b.createOrFold<vector::ExtractOp>(vector, 0);
        });
      });
}

/// Whether some lane of some vector differs, in any bit, from its scalar.
static Value hasChanged(ImplicitLocOpBuilder &b, ValueRange vectors,
                        ValueRange scalars, const Lanes &lanes) {
  auto getBits = [&](Value value) -> Value {
    value = lanes.spread(b, value);
    auto real = dyn_cast<FloatType>(getElementTypeOrSelf(value));
    if (!real)
      return value;
    return arith::BitcastOp::create(
        b, lanes.getType(b.getIntegerType(real.getWidth())), value);
  };
  Value changed;
  for (auto [vector, scalar] : llvm::zip_equal(vectors, scalars)) {
    Value bits = getBits(vector);
    Value differs = arith::CmpIOp::create(b, arith::CmpIPredicate::ne, bits,
                                          getBits(scalar));
    changed = changed ? arith::OrIOp::create(b, changed, differs) : differs;
  }
  return vector::ReductionOp::create(b, vector::CombiningKind::OR, changed);
}

/// Tries a vector of steps on the same results. If none of them changes those,
/// they would not in a row either.
Values ReductionEmitter::searchRow(Place place, ValueRange scalars) {
  Index size = vectorized.getSizes()[place.loop],
        length = place.lanes.getLength(b), whole = roundDown(size, length);
  Values found = emitLoop(
      b, 0, whole, length, scalars,
      [&](Index position, ValueRange values) -> Values {
        place.positions[place.loop] = position;
        Value changed =
            hasChanged(b, emitStep(place, values), values, place.lanes);
        return scf::IfOp::create(
                   b, changed,
                   [&](OpBuilder &, Location) {
                     scf::YieldOp::create(b, emitSingleSteps(place, position,
                                                             position + length,
                                                             values));
                   },
                   [&](OpBuilder &, Location) {
                     scf::YieldOp::create(b, values);
                   })
            .getResults();
      });
  return emitSingleSteps(place, whole, size, found);
}

void ReductionEmitter::emitSearch(const Place &place) {
  ArrayRef<Stream> results = vectorized.getResults();
  Values inits = llvm::map_to_vector(results, [&](const Stream &result) {
    return result.access.loadScalar(result.view.getDistance(place.positions));
  });
  Values found =
      forEachPosition(place, inits, [&](const Place &at, ValueRange scalars) {
        return searchRow(at, scalars);
      });
  for (auto [result, scalar] : llvm::zip_equal(results, found))
    result.access.storeScalar(scalar, result.view.getDistance(place.positions));
}

void ReductionEmitter::emitAlong(const Place &place, int64_t registers) {
  if (!canReorder(place.lanes.isScalable))
    return emitSearch(place);
  Values totals =
      forEachPosition(place, createNeutrals(place.lanes),
                      [&](const Place &at, ValueRange partials) {
                        auto row = [&](ValueRange inits) {
                          return emitRow(at, registers, inits);
                        };
                        return loops.size() == 1
                                   ? row(partials)
                                   : getSums().emitAsOneTerm(partials, row);
                      });
  for (auto [result, total] : llvm::zip_equal(carried, totals)) {
    const Stream &stream = vectorized.getStreams()[result.stream];
    Index at = stream.view.getDistance(place.positions);
    Value init = stream.access.loadScalar(at);
    stream.access.storeScalar(
        result.combiner->combine(b, init,
                                 result.combiner->reduceLanes(b, total)),
        at);
  }
}
