//===- MultiVectorTile.cpp - A tile with SME2's groups of vectors ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Machine.h"
#include "CodeGen/CPU/Microkernels/Sme/Groups.h"
#include "CodeGen/CPU/Microkernels/Sme/Sme.h"
#include "CodeGen/CPU/Tile/TileViews.h"
#include "CodeGen/CPU/Vector/VectorizedOp.h"
#include "CodeGen/Common/Combiner.h"
#include "CodeGen/Common/Globals.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::sme;

namespace {
/// Groups of rows are read by a tile's number, so this numbers ZA's four tiles
/// itself: row-major in their square.
class MultiVectorTileEmitter {
public:
  MultiVectorTileEmitter(ImplicitLocOpBuilder &b, TileOp tile,
                         const Machine &machine)
      : b(b), tile(tile), views(b, tile), groups(b),
        epilogue(b, cast<linalg::LinalgOp>(tile.getFinish()), machine),
        group(views.rows.dims.back().size.getStatic()),
        whole(4, /*isScalable=*/true),
        sumsType(whole.getType(views.sums.getElementType())),
        length(whole.getLength(b)), height(views.sums.dims[0].size),
        width(views.sums.dims[1].size) {}

  void run();

private:
  using Step = TileViews::Step;

  SmallVector<Values> loadSteps(const StridedView &view, Index at,
                                int64_t count, Index line, int64_t vectors,
                                bool isDense);
  SmallVector<Values> loadColumns(Step step, int64_t count, Index column,
                                  int64_t vectors, bool isDense);
  void addOuterProduct(int number, Value rows, Value columns);
  void contract(Index row, Index column, bool isDense);
  SmallVector<Values> loadSharedByRows(Index column, int64_t vectors);
  void finishRows(ArrayRef<Values> sums, Index row, Index column,
                  ArrayRef<Values> shared);
  void emitSquares();
  void emitFewRows(int64_t count);

  ImplicitLocOpBuilder &b;
  TileOp tile;
  TileViews views;
  Groups groups;
  VectorizedOp epilogue;
  int64_t group;
  Lanes whole;
  VectorType sumsType;
  Index length, height, width;
};
} // namespace

/// For each of `count` groups of steps, the `vectors` from `line` on. If those
/// are the whole panel, it `isDense`, and one load takes two groups.
SmallVector<Values> MultiVectorTileEmitter::loadSteps(const StridedView &view,
                                                      Index at, int64_t count,
                                                      Index line,
                                                      int64_t vectors,
                                                      bool isDense) {
  SmallVector<Values> steps;
  for (int64_t step = 0; step < count; step = llvm::size(steps)) {
    Index start = at + view.dims[views.getGroupsDim()].stride * step;
    if (!isDense) {
      steps.push_back(groups.load(view, start + line * group, vectors,
                                  (view.dims[0].size - line) * group));
      continue;
    }
    Values all =
        groups.load(view, start, std::min<int64_t>(count - step, 2) * vectors,
                    std::nullopt);
    for (ArrayRef<Value> rest = all; !rest.empty();
         rest = rest.drop_front(vectors))
      steps.emplace_back(rest.take_front(vectors));
  }
  return steps;
}

SmallVector<Values>
MultiVectorTileEmitter::loadColumns(Step step, int64_t count, Index column,
                                    int64_t vectors, bool isDense) {
  SmallVector<Values> stored =
      loadSteps(views.columns, step.columns, count / views.planes, column,
                vectors, isDense);
  if (views.planes == 1)
    return stored;
  SmallVector<Values> steps(count);
  for (auto [index, bytes] : llvm::enumerate(stored))
    for (Value vector : bytes)
      for (auto [plane, half] : llvm::enumerate(groups.unpackNibbles(vector)))
        steps[2 * index + plane].push_back(half);
  return steps;
}

void MultiVectorTileEmitter::addOuterProduct(int number, Value rows,
                                             Value columns) {
  Value all = arith::ConstantOp::create(
      b, b.getOneAttr(cast<VectorType>(rows.getType()).clone(b.getI1Type())));
  auto create = [&](auto kind) {
    decltype(kind)::create(b, b.getI32IntegerAttr(number), all, all, rows,
                           columns);
  };
  if (sumsType.getElementType().isFloat())
    return group == 1 ? create(arm_sme::aarch64_sme_mopa())
                      : create(arm_sme::aarch64_sme_mopa_wide());
  if (tile.getRowsUnsigned())
    return tile.getColumnsUnsigned()
               ? create(arm_sme::aarch64_sme_umopa_wide())
               : create(arm_sme::aarch64_sme_usmopa_wide());
  return tile.getColumnsUnsigned() ? create(arm_sme::aarch64_sme_sumopa_wide())
                                   : create(arm_sme::aarch64_sme_smopa_wide());
}

void MultiVectorTileEmitter::contract(Index row, Index column, bool isDense) {
  views.forEachGroup(
      b, tile.getSchedule().getUnroll(), {},
      [&](Step first, int64_t count, const Values &) {
        // As many steps as one load takes, so that the registers suffice.
        for (int64_t offset = 0, atOnce = 2 * views.planes; offset < count;
             offset += atOnce) {
          Step step = views.advance(first, views.getGroupsDim(), offset);
          int64_t steps = std::min(atOnce, count - offset);
          SmallVector<Values> rows =
              loadSteps(views.rows, step.rows, steps, row, kSide, isDense);
          for (auto [down, across] : llvm::zip_equal(
                   rows, loadColumns(step, steps, column, kSide, isDense)))
            for (int number : llvm::seq<int>(kSide * kSide))
              addOuterProduct(number, down[number / kSide],
                              across[number % kSide]);
        }
        return Values();
      });
}

/// For each vector of a row, the elements of the epilogue's inputs that all
/// rows share, such as a bias.
SmallVector<Values> MultiVectorTileEmitter::loadSharedByRows(Index column,
                                                             int64_t vectors) {
  return llvm::map_to_vector(llvm::seq(vectors), [&](int64_t index) {
    Index left = column + length * index;
    return llvm::map_to_vector(
        epilogue.getStreams(), [&](const VectorizedOp::Stream &stream) {
          return stream.isWritten || !stream.getStride(0).is(0)
                     ? Value()
                     : epilogue.load(stream, {{0, left, 0},
                                              /*loop=*/1,
                                              whole.limitTo(width - left)});
        });
  });
}

/// Runs the epilogue on the rows from `row` on, of which each has the `sums`
/// from `column` on.
void MultiVectorTileEmitter::finishRows(ArrayRef<Values> sums, Index row,
                                        Index column, ArrayRef<Values> shared) {
  ArrayRef<VectorizedOp::Stream> streams = epilogue.getStreams();
  SmallVector<VectorizedOp::Place> places;
  SmallVector<Values> results(epilogue.getResults().size());
  for (auto [down, vectors] : llvm::enumerate(sums)) {
    for (auto [across, sum] : llvm::enumerate(vectors)) {
      Index left = column + length * static_cast<int64_t>(across);
      places.push_back({{row + static_cast<int64_t>(down), left, 0},
                        /*loop=*/1,
                        whole.limitTo(width - left)});
      Values elements = shared[across];
      for (auto [stream, element] : llvm::zip_equal(streams, elements))
        element = stream.operand->getOperandNumber() == 0 ? sum
                  : element ? element
                            : epilogue.load(stream, places.back());
      for (auto [all, result] :
           llvm::zip_equal(results, epilogue.compute(elements, places.back())))
        all.push_back(result);
    }
  }
  size_t count = shared.size();
  for (auto [stream, all] : llvm::zip_equal(epilogue.getResults(), results)) {
    groups.clampTogether(all);
    bool storesGroups = stream.getStride(1).is(1) &&
                        getElementBytes(stream.view.getElementType()) == 4;
    for (auto [index, place] : llvm::enumerate(places))
      if (!storesGroups)
        epilogue.store(stream, all[index], place);
      else if (index % count == 0)
        groups.store(ArrayRef(all).slice(index, count), stream.view,
                     stream.view.getDistance(place.positions), width - column);
  }
}

void MultiVectorTileEmitter::emitSquares() {
  Index side = length * kSide,
        panel = views.rows.dims[views.getGroupsDim()].stride / group;
  bool mayBeDense =
      panel.isConstant() &&
      panel.isSame(views.columns.dims[views.getGroupsDim()].stride / group);
  emitLoop(b, 0, height, side, [&](Index row) {
    emitLoop(b, 0, width, side, [&](Index column) {
      groups.zeroZA();
      Index excess = mayBeDense ? max(side - panel, panel - side) : 1;
      emitIfLess(b, excess, 1,
                 [&] { contract(row, column, /*isDense=*/true); });
      emitIfLess(b, 0, excess,
                 [&] { contract(row, column, /*isDense=*/false); });

      SmallVector<Values> shared = loadSharedByRows(column, kSide);
      for (int down : llvm::seq<int>(kSide)) {
        Index top = row + length * down,
              count = max(min(length, height - top), 0);
        auto finish = [&](Index begin, Index end, int64_t atOnce) {
          emitLoop(b, begin, end, atOnce, [&](Index slice) {
            SmallVector<Values> sums(atOnce);
            for (int across : llvm::seq<int>(kSide))
              for (auto [own, vector] : llvm::zip_equal(
                       sums, groups.readRows(sumsType, down * kSide + across,
                                             slice, atOnce)))
                own.push_back(vector);
            finishRows(sums, top + slice, column, shared);
          });
        };
        // A long epilogue gains nothing from four copies.
        constexpr int64_t kMaxCost = 12, kRows = 4;
        Index grouped =
            estimateCost(
                *cast<linalg::LinalgOp>(tile.getFinish()).getBlock()) <=
                    kMaxCost
                ? roundDown(count, kRows)
                : 0;
        finish(0, grouped, kRows);
        finish(grouped, count, 1);
      }
    });
  });
}

/// Each row has a group of ZA's vectors, or several that take turns, so that no
/// sum waits for the one before.
void MultiVectorTileEmitter::emitFewRows(int64_t count) {
  constexpr int64_t kGroupsOfZA = 4;
  int64_t sets = kGroupsOfZA / count,
          vectors = tile.getSchedule().getTileN() > 16 * kSide ? 4 : 2;

  Type element = views.rows.getElementType();
  emitLoop(b, 0, width, length * vectors, [&](Index column) {
    groups.zeroZA();
    views.forEachGroup(
        b, tile.getSchedule().getUnroll(), {},
        [&](Step first, int64_t steps, const Values &) {
          for (int64_t offset = 0; offset < steps; offset += views.planes) {
            for (auto [plane, columns] : llvm::enumerate(loadColumns(
                     views.advance(first, views.getGroupsDim(), offset),
                     views.planes, column, vectors, /*isDense=*/false))) {
              int64_t position = offset + static_cast<int64_t>(plane);
              for (int64_t row : llvm::seq(count)) {
                Index at =
                    views.advance(first, views.getGroupsDim(), position).rows +
                    views.rows.getDistance(Index(row));
                Value word = groups.loadWord(views.rows, at);
                groups.addToVectors(
                    static_cast<int>(position % sets * count + row), columns,
                    vector::BitCastOp::create(b, getRegisterType(element),
                                              whole.spread(b, word)),
                    tile.getColumnsUnsigned(), tile.getRowsUnsigned());
              }
            }
          }
          return Values();
        });
    SmallVector<Values> shared = loadSharedByRows(column, vectors);
    Combiner adder = Combiner::getSum(sumsType.getElementType());
    for (int64_t row : llvm::seq(count)) {
      Values sums =
          groups.readVectors(sumsType, static_cast<int>(row), vectors);
      for (int64_t set : llvm::seq<int64_t>(1, sets))
        for (auto [sum, more] : llvm::zip_equal(
                 sums, groups.readVectors(sumsType,
                                          static_cast<int>(set * count + row),
                                          vectors)))
          sum = adder.combine(b, sum, more);
      finishRows(sums, row, column, shared);
    }
  });
}

void MultiVectorTileEmitter::run() {
  if (views.planes != 1)
    groups.loadNibbleTable();
  if (height.isConstant() && height.getStatic() <= 4)
    return emitFewRows(height.getStatic());
  emitIfLess(b, height, 2, [&] { emitFewRows(1); });
  emitIfLess(b, 1, height, [&] { emitSquares(); });
}

void sme::emitMultiVectorTile(ImplicitLocOpBuilder &b, TileOp tile,
                              const Machine &machine) {
  // Groups are loaded as they are, into sums of 32 bits.
  Type element = tile.getRows().getType().getElementType();
  if (getElementBytes(tile.getSums().getType().getElementType()) != 4 ||
      element != tile.getColumns().getType().getElementType() ||
      getElementBytes(element) * tile.getRows().getType().getShape().back() !=
          4)
    return emitTile(b, tile, machine);
  MultiVectorTileEmitter(b, tile, machine).run();
}
