//===- ScalarProgram.h - An interpreter for scalar bodies -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_SCALARPROGRAM_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_SCALARPROGRAM_H

#include "Dialect/Fuse/Transforms/Constants/Batch.h"
#include "mlir/IR/Block.h"
#include "llvm/ADT/DenseMap.h"

#include <functional>
#include <vector>

namespace mlir::fuse {

/// Evaluates a block of scalar arith and math ops on many elements at a time.
class ScalarProgram {
public:
  /// Fails if `body` has an op or a type that the interpreter does not know, or
  /// uses a value from outside that is not a constant. The caller provides the
  /// values of `inputs`, which are arguments of `body` or results in it.
  static std::optional<ScalarProgram> compile(Block &body, ValueRange inputs);

  /// Where to put the input at `index` before each run.
  Batch &getInput(unsigned index) { return registers[index]; }
  /// The terminator's operand at `index` after a run.
  const Batch &getOutput(unsigned index) const {
    return registers[outputs[index]];
  }

  /// Evaluates the first `count` lanes.
  void run(size_t count);

  /// Computes the first `count` lanes of a result from those of the operands.
  using Kernel = std::function<void(
      Batch &result, ArrayRef<const Batch *> operands, size_t count)>;

private:
  struct Instruction {
    Kernel kernel;
    Type type;
    unsigned result;
    SmallVector<unsigned, 3> operands;
  };

  unsigned addRegister(Value value);
  LogicalResult appendOperands(Operation &op, SmallVectorImpl<unsigned> &into);
  LogicalResult appendInstruction(Operation &op);

  DenseMap<Value, unsigned> registerOf;
  std::vector<Batch> registers;
  std::vector<Instruction> instructions;
  SmallVector<unsigned> outputs;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_SCALARPROGRAM_H
