//===- Machine.cpp - The table of CPUs ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Machine.h"

#include "llvm/ADT/StringExtras.h"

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
  /// How many times the table's cost it pays for `dpbf16ps`. On Intel's cores,
  /// widening for fused multiply-adds is faster.
  double bf16DotFactor = 4;
};
} // namespace

// clang-format off
static constexpr Core kCores[] = {
    // name            L1    L2  multiply load bf16
    {"znver1",         32,  512,  256,  256},
    {"znver2",         32,  512,  512,  512},
    {"znver3",         32,  512,  512,  512},
    {"znver4",         32, 1024,  512,  512, 1},
    {"znver",          48, 1024, 1024, 1024, 1},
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
    {"apple-m",       128, 4096,  512,  384},
    {"neoverse-n",     64, 1024,  256,  256},
    {"neoverse-v",     64, 1024,  512,  384},
};

static constexpr Instruction kX86Instructions[] = {
    // name            features               operands            bits group cost temporaries
    {"fma",            "fma",                 Operands::Floats,       0, 1, 1.0, 0},
    {"dpbf16ps",       "avx512bf16,avx512vl", Operands::BrainHalves, 16, 2, 1.0, 0},
    {"fma_pairs",      "fma",                 Operands::BrainHalves, 16, 2, 2.6, 4},
    {"pmaddwd",        "sse2",                Operands::Bytes,       16, 2, 1.2, 1},
    {"mul_add",        "",                    Operands::Any,          0, 1, 2.0, 1},
    {"pdpbusd",        "vnni",                Operands::MixedBytes,   8, 4, 1.0, 0},
    {"offset_pdpbusd", "vnni",                Operands::LikeBytes,    8, 4, 1.1, 1, Unit::Fixed, 1, true},
};

static constexpr Instruction kAArch64Instructions[] = {
    {"fma",         "neon",       Operands::Floats,       0, 1, 1.0, 1},
    {"mul_add",     "",           Operands::Any,          0, 1, 2.0, 1},
    {"dot",         "dotprod",    Operands::LikeBytes,    8, 4, 1.0, 1},
    {"split_dot",   "dotprod",    Operands::MixedBytes,   8, 4, 3.0, 6},
    {"usdot",       "i8mm",       Operands::MixedBytes,   8, 4, 1.0, 1},
    {"mmla",        "i8mm",       Operands::OrderedBytes, 8, 8, 1.0, 1, Unit::Fixed, 2},
    {"sve_fma",     "sve",        Operands::Floats,       0, 1, 1.0, 1, Unit::Scalable},
    {"sve_mul_add", "sve",        Operands::Any,          0, 1, 2.0, 1, Unit::Scalable},
    {"sve_dot",     "sve",        Operands::LikeBytes,    8, 4, 1.0, 1, Unit::Scalable},
    {"sve_usdot",   "sve,i8mm",   Operands::MixedBytes,   8, 4, 1.0, 1, Unit::Scalable},
    {"mopa_4way",   "sme",        Operands::Bytes,        8, 4, 1.0, 0, Unit::Matrix},
    {"fmopa_2way",  "sme",        Operands::Halves,      16, 2, 1.0, 0, Unit::Matrix},
    {"fmopa",       "sme",        Operands::Singles,      0, 1, 1.0, 0, Unit::Matrix},
    {"fmopa_f64",   "sme-f64f64", Operands::Doubles,      0, 1, 1.0, 0, Unit::Matrix},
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
  machine.hasLaneOperands = !isX86;
  machine.loopUnit = target.has("sve") ? Unit::Scalable : Unit::Fixed;

  Core core = findCore(target.getCpu(), machine.vectorBits);
  machine.l1Bytes = core.l1KiB * 1024;
  machine.l2Bytes = core.l2KiB * 1024;
  // Narrower vectors do not give an x86 core more ports.
  double ports = isX86 ? 2 : 4;
  machine.multipliesPerCycle =
      std::min(ports, double(core.multiplyBits) / machine.vectorBits);
  machine.loadsPerCycle =
      std::min(ports, double(core.loadBits) / machine.vectorBits);

  bool hasVnni = (target.has("avx512vnni") && target.has("avx512vl")) ||
                 (target.has("avxvnni") && !hasAvx512);
  for (const Instruction &instruction :
       isX86 ? ArrayRef(kX86Instructions) : ArrayRef(kAArch64Instructions))
    if (all_of(split(instruction.features, ','), [&](StringRef feature) {
          return feature.empty() ||
                 (feature == "vnni" ? hasVnni : target.has(feature));
        }))
      machine.instructions.push_back(instruction);
  for (Instruction &instruction : machine.instructions)
    if (instruction.name == "dpbf16ps")
      instruction.cost *= core.bf16DotFactor;
  return machine;
}

const Instruction *Machine::findInstruction(StringRef name) const {
  const Instruction *found =
      find_if(instructions,
              [&](const Instruction &known) { return known.name == name; });
  return found == instructions.end() ? nullptr : found;
}
