//===- FuseAttrs.td - Attributes of the fuse dialect ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_FUSEATTRS_TD
#define FUSE_DIALECT_FUSE_IR_FUSEATTRS_TD

include "fuse/Dialect/Fuse/IR/FuseDialect.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"

class Fuse_Attr<string name, string attrMnemonic>
    : AttrDef<Fuse_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

class Fuse_Enum<string name, string summary, list<I32EnumCase> cases>
    : I32Enum<name, summary, cases> {
  let cppNamespace = Fuse_Dialect.cppNamespace;
}

class Fuse_EnumParameter<EnumInfo info, string default> : EnumParameter<info> {
  let defaultValue = default;
}

def Fuse_Predicate : Fuse_Enum<"Predicate", "a relation between two numbers", [
  I32EnumCase<"Equal", 0, "eq">,
  I32EnumCase<"NotEqual", 1, "ne">,
  I32EnumCase<"Less", 2, "lt">,
  I32EnumCase<"LessOrEqual", 3, "le">,
  I32EnumCase<"Greater", 4, "gt">,
  I32EnumCase<"GreaterOrEqual", 5, "ge">
]>;

def Fuse_PredicateAttr : EnumAttr<Fuse_Dialect, Fuse_Predicate, "predicate">;

def Fuse_TileForm : Fuse_Enum<"TileForm", "what a register tile's lanes hold", [
  I32EnumCase<"Outer", 0, "outer">,
  I32EnumCase<"Dot", 1, "dot">,
  I32EnumCase<"Lanes", 2, "lanes">
]>;

def Fuse_Packing : Fuse_Enum<"Packing", "how an operand is laid out", [
  I32EnumCase<"InPlace", 0, "in_place">,
  I32EnumCase<"Rows", 1, "rows">,
  I32EnumCase<"Panels", 2, "panels">,
  I32EnumCase<"Decoded", 3, "decoded">,
  I32EnumCase<"Joined", 4, "joined">
]>;

def Fuse_LoopOrder : Fuse_Enum<"LoopOrder", "the order of a block's tiles", [
  I32EnumCase<"ByColumns", 0, "by_columns">,
  I32EnumCase<"ByRows", 1, "by_rows">
]>;

def Fuse_Split : Fuse_Enum<"Split", "how threads share a gemm", [
  I32EnumCase<"None", 0, "none">,
  I32EnumCase<"M", 1, "m">,
  I32EnumCase<"N", 2, "n">
]>;

def Fuse_ScheduleAttr : Fuse_Attr<"Schedule", "schedule"> {
  let summary = "How a `fuse.gemm` becomes loops and vector code";
  let description = [{
    One operand gives the rows of a register tile and the other its columns:
    the left and the right one, or the reverse with `swap`.

    | parameter | meaning |
    |---|---|
    | `instruction` | the multiply-accumulate instruction, by its name in the target's table |
    | `form` | `outer`: a vector holds columns; `dot`: it holds steps of the sum; `lanes`: it holds independent products of a batch |
    | `tile_m`, `tile_n` | the rows and columns of a register tile |
    | `block_m`, `block_n`, `block_k` | the sizes of a cache block |
    | `pack_m`, `pack_n` | how the row and the column operand are laid out. Quantized weights and narrow floats stay as they are in `panels`; with `decoded`, a few panels at a time are expanded. `joined` reads a small image in place as one long row, so that tiles span its rows |
    | `unroll` | steps of the sum in one pass of the inner loop |
    | `prefetch` | whether a tile prefetches the next panel of columns, or with `stages` the next bytes of its own |
    | `order` | `by_columns`: a panel of columns meets all rows of the block before the next one starts; `by_rows`: the reverse |
    | `split` | what threads divide first, after the batch: `m`, `n`, or `none` for one thread |
    | `stages` | on a CPU, the blocks of columns that are read in turns; on a GPU, the blocks of the sum that shared memory holds at once |
    | `split_k` | the parts of the sum that run side by side, and are then added in order |

    On a GPU, a tile is a warp's and a block is a thread block's. `split` says
    along which side consecutive warps lie.
  }];
  let parameters = (ins
    StringRefParameter<>:$instruction,
    Fuse_EnumParameter<Fuse_TileForm, "TileForm::Outer">:$form,
    DefaultValuedParameter<"bool", "false">:$swap,
    "int64_t":$tile_m,
    "int64_t":$tile_n,
    "int64_t":$block_m,
    "int64_t":$block_n,
    "int64_t":$block_k,
    Fuse_EnumParameter<Fuse_Packing, "Packing::InPlace">:$pack_m,
    Fuse_EnumParameter<Fuse_Packing, "Packing::Panels">:$pack_n,
    DefaultValuedParameter<"int64_t", "1">:$unroll,
    DefaultValuedParameter<"bool", "false">:$prefetch,
    Fuse_EnumParameter<Fuse_LoopOrder, "LoopOrder::ByColumns">:$order,
    Fuse_EnumParameter<Fuse_Split, "Split::N">:$split,
    DefaultValuedParameter<"int64_t", "1">:$stages,
    DefaultValuedParameter<"int64_t", "1">:$split_k
  );
  let builders = [
    AttrBuilder<(ins "StringRef":$instruction, "TileForm":$form, "bool":$swap,
                     "int64_t":$tileM, "int64_t":$tileN, "int64_t":$blockM,
                     "int64_t":$blockN, "int64_t":$blockK, "Packing":$packM,
                     "Packing":$packN, "int64_t":$unroll, "bool":$prefetch,
                     "LoopOrder":$order, "Split":$split), [{
      return $_get($_ctxt, instruction, form, swap, tileM, tileN, blockM,
                   blockN, blockK, packM, packN, unroll, prefetch, order, split,
                   int64_t(1), int64_t(1));
    }]>
  ];
  let genVerifyDecl = 1;
}

def Fuse_TargetAttr : Fuse_Attr<"Target", "target"> {
  let summary = "The machine that a module is compiled for";
  let description = [{
    It stands on a module as `fuse.target`. A module without one is compiled
    for the machine that runs the compiler.
  }];
  let parameters = (ins
    StringRefParameter<>:$triple,
    StringRefParameter<>:$cpu,
    StringRefParameter<>:$features
  );
}

#endif // FUSE_DIALECT_FUSE_IR_FUSEATTRS_TD
