//===- DestinationEffects.h - The effects of an op that fills its inits ---===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_IR_DESTINATIONEFFECTS_H
#define FUSE_LIB_DIALECT_FUSE_IR_DESTINATIONEFFECTS_H

#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::fuse {

/// On memrefs, the inputs are read and the inits only written.
inline void
getDestinationEffects(DestinationStyleOpInterface op,
                      SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (op.hasPureTensorSemantics())
    return;
  for (OpOperand &operand : op->getOpOperands()) {
    if (op.isDpsInit(&operand))
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
    else
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
  }
}

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_IR_DESTINATIONEFFECTS_H
