//===- PackedConstants.h - Weights, each stored once ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_TILE_PACKEDCONSTANTS_H
#define FUSE_LIB_CODEGEN_CPU_TILE_PACKEDCONSTANTS_H

#include "CodeGen/CPU/Tile/Packing.h"
#include "CodeGen/Common/Globals.h"

namespace mlir::fuse {

/// Packs a module's constants, and remembers where their elements went.
class PackedConstants {
public:
  explicit PackedConstants(ModuleOp module) : module(module), globals(module) {}

  /// A flat memref of the whole constant `memref` in `layout`, or null if its
  /// data is not there. `view` and `numOuter` are as `packConstant` takes them.
  Value pack(ImplicitLocOpBuilder &b, Value memref, const StridedView &view,
             unsigned numOuter, const PackedLayout &layout);

  /// Makes gathers read the packed copy of their table, so that the table
  /// itself can go. One of 2 or 4 bits that has none gets one.
  void redirectGathers();

private:
  struct Copy {
    StringAttr name;
    MemRefType type;
    StridedView view;
    unsigned numOuter;
    PackedLayout layout;
  };

  Value load(ImplicitLocOpBuilder &b, Value packed, const Copy &copy,
             Index position, Type type);

  ModuleOp module;
  GlobalPool globals;
  /// By the address of the original's bytes.
  DenseMap<const char *, Copy> copies;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_TILE_PACKEDCONSTANTS_H
