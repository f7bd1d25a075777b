//===- Device.h - What an architecture has --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_DEVICE_H
#define FUSE_LIB_CODEGEN_GPU_DEVICE_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/Error.h"

namespace mlir::fuse::cuda {

/// An entry of the table of schedules. Sizes are for sums of up to four bytes.
struct Tiling {
  int64_t blockM, blockN, blockBytes, tileM, tileN, stages;
};

struct Device {
  /// Fails, and lists those that there are, if `name` is none.
  static llvm::Expected<const Device &> find(StringRef name);
  /// The one in the `fuse.gpu` around `op`, or else null and an error.
  static const Device *of(Operation *op);

  StringLiteral name, ptx;
  /// The most that a block may have, on every GPU that runs such code.
  int64_t sharedBytes;
  /// Of a typical GPU.
  int64_t multiprocessors;
  /// For tensor cores, and for register tiles.
  ArrayRef<Tiling> matrixTilings, scalarTilings;
};

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_DEVICE_H
