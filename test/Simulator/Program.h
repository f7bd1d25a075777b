//===- Program.h - A module of PTX, parsed --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_SIMULATOR_PROGRAM_H
#define FUSE_TEST_SIMULATOR_PROGRAM_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <vector>

namespace mlir::fuse::simulator {

constexpr unsigned kLanes = 32;
/// Has a bit for each lane of a warp.
using Mask = uint32_t;
struct Warp;

/// Registers, literals and symbols all get a slot, with 64 bits for each lane.
/// An instruction ignores the bits above its type.
using Slot = unsigned;

struct Operand {
  /// Several if it is a list in braces, or `p|q`.
  SmallVector<Slot, 4> slots;
  /// What an address adds.
  int64_t offset = 0;
};

struct ScalarType {
  bool isFloat() const { return kind == 'f' || kind == 'h'; }

  /// 'b', 'u', 's', 'f', or 'h' for bf16.
  char kind;
  unsigned bits;
  /// 2 for a packed pair.
  unsigned count = 1;
};

/// An instruction as it is written. Decoding takes its modifiers away, and one
/// that is left makes it unknown.
struct Statement {
  bool take(StringRef modifier);
  /// The first of `choices` that it has, or "".
  StringRef takeAny(ArrayRef<StringRef> choices);
  /// The first type that is left.
  std::optional<ScalarType> takeType();
  /// The only slot of an operand, or one that holds 0 if there is none.
  Slot operator[](size_t index) const {
    return index < operands.size() ? operands[index].slots.front() : 0;
  }

  StringRef name;
  SmallVector<StringRef> modifiers;
  SmallVector<Operand, 4> operands;
};

/// Empty for an instruction that is not known.
using Action = std::function<void(Warp &, Mask)>;

struct Instruction {
  /// A collective one waits for all lanes of its warp, and a barrier also for
  /// the other warps.
  enum Kind { Plain, Collective, Barrier, Branch, Exit };

  Kind kind = Plain;
  Action action;
  std::optional<Slot> guard;
  bool isGuardNegated = false;
  /// Holds the number of the instruction that a branch goes to.
  Slot target = 0;
  std::string text;
};

struct Kernel {
  std::string name;
  /// The bytes of each. Each starts a word of 8 bytes.
  SmallVector<unsigned> parameters;
  unsigned maxThreads = 1024, localBytes = 0, staticSharedBytes = 0;
  /// What a launch may ask for, until `cuFuncSetAttribute` raises it.
  unsigned maxSharedBytes = 48 * 1024;
  std::vector<Instruction> code;
  llvm::StringMap<Slot> slots;
  std::vector<uint64_t> firstValues = {0};
};

/// Fails on anything that the simulator does not know.
llvm::Expected<std::vector<Kernel>> parse(StringRef ptx);

// Each decodes a family of instructions.
Action decodeArithmetic(Statement &statement);
Action decodeAccess(Statement &statement);
Action decodeCollective(Statement &statement);

} // namespace mlir::fuse::simulator

#endif // FUSE_TEST_SIMULATOR_PROGRAM_H
