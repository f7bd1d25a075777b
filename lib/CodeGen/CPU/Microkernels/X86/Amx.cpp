//===- Amx.cpp - Intel's tile registers -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Machine.h"
#include "CodeGen/CPU/Tile/TileViews.h"
#include "CodeGen/CPU/Vector/Access.h"
#include "CodeGen/Common/Globals.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;

// Upstream's dialect has only static shapes, and LLVM gives each register one
// shape for a whole function. Tails need both to change, so the registers are
// numbered and configured here.

/// A register has up to so many rows, of so many words of four bytes.
static constexpr int64_t kSide = 16, kWordBytes = 4;
/// Four registers hold a square of sums, two its rows, and two its columns.
static constexpr int64_t kFirstRows = 4, kFirstColumns = 6;
static constexpr int64_t kConfigWords = 8;

static void call(ImplicitLocOpBuilder &b, const Twine &name,
                 ValueRange operands) {
  LLVM::CallIntrinsicOp::create(b, b.getStringAttr("llvm.x86." + name),
                                operands);
}

static Value createWord(ImplicitLocOpBuilder &b, Index number) {
  return b.createOrFold<arith::IndexCastOp>(b.getI64Type(), number.getValue(b));
}

static Value createRegister(ImplicitLocOpBuilder &b, int64_t number) {
  return arith::ConstantIntOp::create(b, number, 8);
}

static Value getPointer(ImplicitLocOpBuilder &b, const StridedView &view,
                        Index at) {
  Index base(
      b,
      memref::ExtractAlignedPointerAsIndexOp::create(b, view.base).getResult());
  return LLVM::IntToPtrOp::create(
      b, LLVM::LLVMPointerType::get(b.getContext()),
      createWord(b, base + (view.offset + at) *
                               getElementBytes(view.getElementType())));
}

static StridedView allocateOnStack(ImplicitLocOpBuilder &b,
                                   ArrayRef<Index> sizes, Type element) {
  auto atEntry = ImplicitLocOpBuilder::atBlockBegin(
      b.getLoc(),
      &b.getBlock()->getParent()->getParentOfType<func::FuncOp>().front());
  int64_t count = 1;
  for (Index size : sizes)
    count *= size.getStatic();
  return StridedView::contiguous(
      memref::AllocaOp::create(atEntry, MemRefType::get({count}, element),
                               b.getI64IntegerAttr(kSide * kWordBytes)),
      sizes);
}

static StridedView saveConfig(ImplicitLocOpBuilder &b) {
  StridedView config = allocateOnStack(b, Index(kConfigWords), b.getI64Type());
  call(b, "sttilecfg", getPointer(b, config, 0));
  return config;
}

/// Other libraries configure a thread once, and count on that to last.
static void keepCallersConfig(func::FuncOp function) {
  auto b =
      ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  StridedView config = saveConfig(b);
  for (func::ReturnOp exit : function.getOps<func::ReturnOp>()) {
    b.setInsertionPoint(exit);
    call(b, "ldtilecfg", getPointer(b, config, 0));
  }
}

/// The groups for each instruction. A few more instructions are cheaper than a
/// tail.
static int64_t chooseDepth(Index groups) {
  if (!groups.isConstant() || groups.is(0))
    return kSide;
  int64_t count = groups.getStatic(),
          fewest = llvm::divideCeilSigned(count, kSide);
  for (int64_t trips : llvm::seq(fewest, fewest + 3))
    if (count % trips == 0)
      return count / trips;
  return kSide;
}

namespace {
class AmxTileEmitter {
public:
  AmxTileEmitter(ImplicitLocOpBuilder &b, TileOp tile, const Machine &machine)
      : b(b), tile(tile), machine(machine), views(b, tile),
        height(views.sums.dims[0].size),
        width(views.sums.dims[1].size.getStatic()),
        across(llvm::divideCeilSigned(width, kSide)),
        depth(chooseDepth(views.getGroups())) {}

  void run();

private:
  using Step = TileViews::Step;

  void configure();
  void move(StringRef name, int64_t number, const StridedView &view, Index at,
            unsigned dim);
  std::string getMultiplication();
  void multiply(int64_t down, const TileViews &from, Step step);
  void prefetch(Step step);
  TileViews padTail(Step step, Index groups);
  void emitSquares(int64_t down);

  ImplicitLocOpBuilder &b;
  TileOp tile;
  const Machine &machine;
  TileViews views;
  Index height;
  int64_t width, across, depth;
};
} // namespace

/// Loading a configuration takes ten times as long as looking at it.
void AmxTileEmitter::configure() {
  // Even an unused register needs a valid shape.
  auto getPart = [](Index size, int64_t half) {
    return max(min(size - half * kSide, kSide), 1);
  };
  constexpr int64_t kPalette = 0, kLengths = 2, kHeights = 6;
  Index words[kConfigWords];
  words[kPalette] = 1;
  auto setShape = [&](int64_t number, Index rows, Index length) {
    Index &lengths = words[kLengths + number / 4];
    lengths = lengths + length * kWordBytes * (int64_t(1) << (number % 4 * 16));
    words[kHeights] = words[kHeights] + rows * (int64_t(1) << (number * 8));
  };
  for (int64_t half : {0, 1}) {
    setShape(kFirstRows + half, getPart(height, half), depth);
    setShape(kFirstColumns + half, depth, getPart(width, half));
    for (int64_t other : {0, 1})
      setShape(2 * half + other, getPart(height, half), getPart(width, other));
  }
  Lanes lanes(kConfigWords);
  Value wanted = b.createOrFold<vector::FromElementsOp>(
      lanes.getType(b.getI64Type()),
      llvm::map_to_vector(words,
                          [&](Index word) { return createWord(b, word); }));

  StridedView config = saveConfig(b);
  Access access(b, config, machine);
  Value differs = vector::ReductionOp::create(
      b, vector::CombiningKind::OR,
      arith::CmpIOp::create(b, arith::CmpIPredicate::ne, wanted,
                            access.load(0, 1, lanes)));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(scf::IfOp::create(b, differs).thenBlock());
  access.store(wanted, 0, 1, lanes);
  call(b, "ldtilecfg", getPointer(b, config, 0));
}

/// Loads or stores a register, whose rows lie along `dim` of `view`.
void AmxTileEmitter::move(StringRef name, int64_t number,
                          const StridedView &view, Index at, unsigned dim) {
  call(b, name,
       {createRegister(b, number), getPointer(b, view, at),
        createWord(b, view.dims[dim].stride *
                          getElementBytes(view.getElementType()))});
}

std::string AmxTileEmitter::getMultiplication() {
  if (views.sums.getElementType().isF32())
    return "tdpbf16ps";
  return std::string("tdpb") + (tile.getRowsUnsigned() ? 'u' : 's') +
         (tile.getColumnsUnsigned() ? 'u' : 's') + 'd';
}

/// The rows pass by with a hint that leaves L1 to the panel.
void AmxTileEmitter::multiply(int64_t down, const TileViews &from, Step step) {
  for (int64_t row : llvm::seq(down)) {
    move("tileloaddt164", kFirstRows + row, from.rows,
         step.rows + from.rows.getDistance(Index(row * kSide)), 0);
    for (int64_t column : llvm::seq(across)) {
      if (row == 0)
        move("tileloadd64", kFirstColumns + column, from.columns,
             step.columns + from.columns.getDistance(Index(column * kSide)),
             from.getGroupsDim());
      call(b, getMultiplication(),
           {createRegister(b, 2 * row + column),
            createRegister(b, kFirstRows + row),
            createRegister(b, kFirstColumns + column)});
    }
  }
}

void AmxTileEmitter::prefetch(Step step) {
  if (views.prefetch)
    Access(b, *views.prefetch, machine)
        .prefetch(step.prefetch,
                  depth * views.prefetch->dims.back().stride.getStatic());
}

/// Copies the last few groups to where zeros follow them.
TileViews AmxTileEmitter::padTail(Step step, Index groups) {
  Index group = views.rows.dims.back().size;
  Lanes whole = Lanes(kSide).times(group.getStatic());
  TileViews padded;
  padded.rows = allocateOnStack(b, {2 * kSide, kSide, group},
                                views.rows.getElementType());
  padded.columns = allocateOnStack(b, {kSide, 2 * kSide, group},
                                   views.columns.getElementType())
                       .select({1, 0, 2});
  auto copy = [&](const StridedView &source, Index from, Index count,
                  const StridedView &target, Index to) {
    Access(b, target, machine)
        .store(Access(b, source, machine)
                   .load(from, 1, whole.limitTo(count * group)),
               to, 1, whole);
  };
  emitLoop(b, 0, height, 1, [&](Index row) {
    copy(views.rows, step.rows + views.rows.getDistance(row), groups,
         padded.rows, padded.rows.getDistance(row));
  });
  emitLoop(b, 0, kSide, 1, [&](Index position) {
    Index at = views.advance(step, views.getGroupsDim(), position).columns;
    for (int64_t first = 0; first < width; first += kSide)
      copy(views.columns, at + views.columns.getDistance(Index(first)),
           min(max(groups - position, 0), 1) * (width - first), padded.columns,
           padded.columns.getDistance({first, position}));
  });
  return padded;
}

void AmxTileEmitter::emitSquares(int64_t down) {
  auto forEachSquare = [&](function_ref<void(int64_t, Index)> body) {
    for (int64_t row : llvm::seq(down))
      for (int64_t column : llvm::seq(across))
        body(2 * row + column,
             views.sums.getDistance({row * kSide, column * kSide}));
  };
  forEachSquare([&](int64_t number, Index at) {
    if (tile.getFirst())
      return call(b, "tilezero", createRegister(b, number));
    move("tileloadd64", number, views.sums, at, 0);
  });
  Index groups = views.getGroups(), whole = roundDown(groups, depth);
  views.forEachOuterStep(b, {}, [&](Step start, ValueRange) {
    emitLoop(b, 0, whole, depth, [&](Index position) {
      Step step = views.advance(start, views.getGroupsDim(), position);
      multiply(down, views, step);
      prefetch(step);
    });
    emitIfLess(b, whole, groups, [&] {
      multiply(down,
               padTail(views.advance(start, views.getGroupsDim(), whole),
                       groups - whole),
               {});
    });
    return Values();
  });
  forEachSquare([&](int64_t number, Index at) {
    move("tilestored64", number, views.sums, at, 0);
  });
}

void AmxTileEmitter::run() {
  if (width == 0)
    return;
  emitIfLess(b, 0, height, [&] {
    configure();
    emitIfLess(b, height, kSide + 1, [&] { emitSquares(1); });
    emitIfLess(b, kSide, height, [&] { emitSquares(2); });
  });
}

static void emitTile(ImplicitLocOpBuilder &b, TileOp tile,
                     const Machine &machine) {
  AmxTileEmitter(b, tile, machine).run();
}

/// A multiplication takes a cycle for each row. A register cannot be loaded
/// while it is in use, so loads are only partly hidden.
static double estimateTile(int64_t rows, int64_t columns, double trips) {
  constexpr double kLoadCycles = 22, kTileCycles = 100;
  return trips * double(llvm::divideCeilSigned(columns, kSide)) *
             (double(std::max(rows, kSide)) + kLoadCycles) +
         kTileCycles;
}

// clang-format off
static constexpr SumArray kRegisters = {/*side=*/2, /*maxTileSide=*/2, /*minLines=*/3, /*unroll=*/kSide, /*rowStep=*/32,
                                        /*movesSquares=*/true, emitTile, keepCallersConfig, estimateTile};
static constexpr Unit kAmx = {"AMX", /*isScalable=*/false, &kRegisters};

void fuse::addAmx(Machine &machine) {
  // A process must ask for the registers, and only Linux's way is known here.
  const Target &target = machine.target;
  if (!target.has("amx-tile") || !target.getTriple().isOSLinux() || machine.vectorBits != 512)
    return;
  machine.units.push_back(&kAmx);
  // name, unit, types, bits, group, cost, temporaries, emitter
  if (target.has("amx-int8"))
    machine.add({"tdpb",      &kAmx, areBytes,        8, 4, 1.0, 0, nullptr});
  if (target.has("amx-bf16"))
    machine.add({"tdpbf16ps", &kAmx, areBrainHalves, 16, 2, 1.0, 0, nullptr});
}
// clang-format on
