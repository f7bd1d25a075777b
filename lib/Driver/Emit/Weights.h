//===- Weights.h - Keeps large weights out of LLVM ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_EMIT_WEIGHTS_H
#define FUSE_LIB_DRIVER_EMIT_WEIGHTS_H

#include "fuse/Driver/Files.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::fuse {

/// LLVM would copy each constant several times, and address it by a 32-bit
/// offset. So a large model's code finds its weights through this table of
/// pointers, and their bytes go straight from memory to the output file.
constexpr llvm::StringLiteral kWeightTableName = "fuse.weight_table";

/// The section that holds them. Linkers for x86-64 put it out of the way.
constexpr llvm::StringLiteral kWeightSectionName = ".lrodata";

/// The bytes of each weight, in the order of the table. The context owns them.
using Weights = std::vector<StringRef>;

/// The bytes of all the weights of a module in the LLVM dialect.
uint64_t countWeightBytes(ModuleOp module);

/// Erases the weights of a module in the LLVM dialect, and makes it load their
/// addresses from the table, which it declares.
Weights detachWeights(ModuleOp module);

/// Defines the table, with pointers into a section that is still to be filled.
void defineWeightTable(llvm::Module &module, const Weights &weights);

/// Fills that section, in the ELF object that `file` holds.
llvm::Error attachWeights(OutputFile &file, const Weights &weights);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_EMIT_WEIGHTS_H
