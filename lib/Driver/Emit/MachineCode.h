//===- MachineCode.h - Runs LLVM's back end -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_EMIT_MACHINECODE_H
#define FUSE_LIB_DRIVER_EMIT_MACHINECODE_H

#include "fuse/Driver/Compiler.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::fuse {

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const Target &target);

/// The code arrives tiled, vectorized and unrolled, so LLVM only tidies it:
/// first across functions, and then within each.
void optimizeCalls(llvm::Module &module, llvm::TargetMachine &machine);
void optimizeFunctions(llvm::Module &module, llvm::TargetMachine &machine);

llvm::Expected<std::string> generateCode(llvm::Module &module,
                                         llvm::TargetMachine &machine,
                                         llvm::CodeGenFileType type);

/// Cuts `module` into parts, and on all cores optimizes their functions and
/// generates an object for each. The parts do not depend on the number of
/// cores. `finishFirst` may add to the first one.
llvm::Expected<std::vector<std::string>>
generateObjects(llvm::Module &module, const Target &target,
                function_ref<void(llvm::Module &)> finishFirst);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_EMIT_MACHINECODE_H
