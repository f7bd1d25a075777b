//===- TileOps.td - The ops of a tiled gemm -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_TILEOPS_TD
#define FUSE_DIALECT_FUSE_IR_TILEOPS_TD

include "fuse/Dialect/Fuse/IR/GemmOps.td"

def Fuse_KernelOp : Fuse_Op<"kernel", [
    AutomaticAllocationScope, NoRegionArguments, NoTerminator,
    RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Ops on memrefs that become one function";
  let description = [{
    Runs its body once. `--fuse-outline-kernels` makes a function of it, which
    equal kernels share, and no pass divides it among threads.

    ```mlir
    fuse.kernel {
      scf.for %row = %c0 to %c64 step %c8 {
        fuse.tile ...
      }
    }
    ```
  }];
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$region attr-dict";
}

class Fuse_TileOperand<Pred rank, string summary> : Type<
    And<[StridedMemRefOf<[Fuse_GemmElement]>.predicate, rank]>,
    "strided memref of " # summary, "::mlir::MemRefType">;

def Fuse_TileOp : Fuse_Op<"tile", [
    AttrSizedOperandSegments, IndexingMapOpInterface, NoRegionArguments,
    NoTerminator, RecursiveMemoryEffects, SingleBlock]> {
  let summary = "The part of a gemm whose sums stay in registers";
  let description = [{
    Adds `rows` times `columns` to `sums`, which has an element for each row
    and column. With `from`, the sums start at that value and not at what
    `sums` holds.

    The first dimension of `rows` and of `columns` counts the rows and the
    columns. The others are the steps of the sum: any outer ones, then groups,
    then the steps in a group, which one instruction takes at once. In the
    schedule's `lanes` form, the last dimension of `rows` counts the columns.
    The operands widen to the type of the sums, as those of `fuse.gemm` do.

    With `column_bits`, each byte of `columns` holds unsigned elements of that
    width from consecutive groups, low bits first. `zeros` has an element for
    each column, which is taken off its elements once they are widened.

    `prefetch` has an element for each group. The tile fetches these into the
    cache as it goes, and does not use their values.

    The `epilogue` runs on the finished sums. Its only effect is a last op,
    such as a `linalg.generic`, whose first input is those sums. A tile with an
    epilogue may keep them in registers, and leave `sums` with any content.

    ```mlir
    fuse.tile ins(%rows, %columns : memref<8x64x1xf32>, memref<32x64x1xf32>)
        outs(%sums : memref<8x32xf32>) from(%zero : f32)
        schedule <instruction = "fma", ...> epilogue {
      linalg.exp ins(%sums : memref<8x32xf32>) outs(%y : memref<8x32xf32>)
    }
    ```
  }];

  defvar factor = Fuse_TileOperand<HasRankGreaterOrEqualPred<3>, "rank 3 or more">;
  let arguments = (ins
    Arg<factor, "", [MemRead]>:$rows,
    Arg<factor, "", [MemRead]>:$columns,
    Arg<Fuse_TileOperand<HasAnyRankOfPred<[2]>, "rank 2">, "",
        [MemRead, MemWrite]>:$sums,
    Optional<Fuse_GemmElement>:$first,
    Optional<StridedMemRefOf<[Fuse_GemmElement]>>:$prefetch,
    Arg<Optional<Fuse_TileOperand<HasAnyRankOfPred<[1]>, "rank 1">>, "",
        [MemRead]>:$zeros,
    Fuse_ScheduleAttr:$schedule,
    UnitAttr:$rows_unsigned,
    UnitAttr:$columns_unsigned,
    OptionalAttr<ConfinedAttr<I64Attr, [IntPowerOf2, IntMinValue<2>, IntMaxValue<4>]>>:$column_bits
  );
  let regions = (region MaxSizedRegion<1>:$epilogue);

  let assemblyFormat = [{
    `ins` `(` $rows `,` $columns `:` type($rows) `,` type($columns) `)`
    `outs` `(` $sums `:` type($sums) `)`
    (`from` `(` $first^ `:` type($first) `)`)?
    (`prefetch` `(` $prefetch^ `:` type($prefetch) `)`)?
    (`zeros` `(` $zeros^ `:` type($zeros) `)`)?
    `schedule` $schedule attr-dict (`epilogue` $epilogue^)?
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;

  let extraClassDeclaration = [{
    /// The loops are the rows, the columns, and then the steps of the sum.
    ArrayAttr getIndexingMaps();
    ArrayRef<int64_t> getShape(OpOperand *operand) {
      auto type = dyn_cast<ShapedType>(operand->get().getType());
      return type ? type.getShape() : ArrayRef<int64_t>();
    }

    /// How many groups share a byte of `columns`.
    int64_t getPlanes() { return 8 / getColumnBits().value_or(8); }

    /// The last op of the epilogue; null if there is nothing to do.
    Operation *getFinish();
    /// Whether the first operand of `op` views the buffer of the sums.
    bool startsWithSums(Operation *op);
  }];
}

#endif // FUSE_DIALECT_FUSE_IR_TILEOPS_TD
