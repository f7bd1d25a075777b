//===- Machine.cpp - The table of CPUs ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/Machine.h"

using namespace llvm;
using namespace mlir::fuse;

namespace {
struct Core {
  /// The start of LLVM's names for it.
  StringLiteral prefix;
  int64_t l1KiB;
  int64_t l2KiB;
  /// The vector bits that it multiplies, and loads, in a cycle.
  unsigned multiplyBits;
  unsigned loadBits;
};
} // namespace

// clang-format off
static constexpr Core kCores[] = {
    // name            L1    L2  multiply load
    {"znver1",         32,  512,  256,  256},
    {"znver2",         32,  512,  512,  512},
    {"znver3",         32,  512,  512,  512},
    {"znver4",         32, 1024,  512,  512},
    {"znver",          48, 1024, 1024, 1024},
    {"skylake-avx512", 32, 1024, 1024, 1024},
    {"cascadelake",    32, 1024, 1024, 1024},
    {"cooperlake",     32, 1024, 1024, 1024},
    {"icelake-server", 48, 1280, 1024, 1024},
    {"sapphirerapids", 48, 2048, 1024, 1024},
    {"emeraldrapids",  48, 2048, 1024, 1024},
    {"graniterapids",  48, 2048, 1024, 1024},
    {"alderlake",      48, 1280,  512,  768},
    {"raptorlake",     48, 2048,  512,  768},
    {"haswell",        32,  256,  512,  512},
    {"broadwell",      32,  256,  512,  512},
    {"skylake",        32,  256,  512,  512},
};

static constexpr Instruction kX86Instructions[] = {
    // name     feature operands     bits group cost temporaries
    {"fma",     "fma",  Operands::Floats,  0, 1, 1.0, 0},
    {"pmaddwd", "sse2", Operands::Bytes,  16, 2, 1.2, 1},
    {"mul_add", "",     Operands::Any,     0, 1, 2.0, 1},
};

static constexpr Instruction kAArch64Instructions[] = {
    {"fma",     "neon", Operands::Floats,  0, 1, 1.0, 0},
    {"mul_add", "",     Operands::Any,     0, 1, 2.0, 0},
};
// clang-format on

static Core findCore(StringRef cpu, unsigned vectorBits) {
  for (const Core &core : kCores)
    if (cpu.starts_with(core.prefix))
      return core;
  return {"", 32, 512, 2 * vectorBits, 2 * vectorBits};
}

Machine Machine::get(const Target &target) {
  Machine machine;
  bool isX86 = target.getTriple().isX86();
  bool hasAvx512 = target.has("avx512bw") && target.has("avx512vl");
  machine.vectorBits = hasAvx512 ? 512 : target.has("avx2") ? 256 : 128;
  machine.vectorRegisters = isX86 && !hasAvx512 ? 16 : 32;
  machine.hasCheapMasks = hasAvx512;

  Core core = findCore(target.getCpu(), machine.vectorBits);
  machine.l1Bytes = core.l1KiB * 1024;
  machine.l2Bytes = core.l2KiB * 1024;
  // Narrower vectors do not give an x86 core more ports.
  double ports = isX86 ? 2 : 4;
  machine.multipliesPerCycle =
      std::min(ports, double(core.multiplyBits) / machine.vectorBits);
  machine.loadsPerCycle =
      std::min(ports, double(core.loadBits) / machine.vectorBits);

  for (const Instruction &instruction :
       isX86 ? ArrayRef(kX86Instructions) : ArrayRef(kAArch64Instructions))
    if (instruction.feature.empty() || target.has(instruction.feature))
      machine.instructions.push_back(instruction);
  return machine;
}

const Instruction *Machine::findInstruction(StringRef name) const {
  const Instruction *found =
      find_if(instructions,
              [&](const Instruction &known) { return known.name == name; });
  return found == instructions.end() ? nullptr : found;
}
