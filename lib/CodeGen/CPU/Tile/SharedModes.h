//===- SharedModes.h - One stay in a mode for a whole loop ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_TILE_SHAREDMODES_H
#define FUSE_LIB_CODEGEN_CPU_TILE_SHAREDMODES_H

#include "CodeGen/CPU/Machine.h"

namespace mlir::fuse {

/// Makes one kernel of each loop around kernels that enter a `Mode`, if all
/// else in it can run in that mode.
///
///   scf.for %head ... { fuse.kernel { <SME> }  <softmax>  fuse.kernel { <SME>
///   } }
///
/// becomes
///
///   fuse.kernel { scf.for %head ... { <SME>  <softmax>  <SME> } }
void shareModes(Operation *root, const Machine &machine);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_TILE_SHAREDMODES_H
