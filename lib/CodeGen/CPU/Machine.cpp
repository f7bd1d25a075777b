//===- Machine.cpp - The figures from which schedules are chosen ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Machine.h"

using namespace mlir;
using namespace mlir::fuse;

Machine::Machine(const TargetAnalysis &analysis)
    : target(analysis.target), threads(analysis.threads) {
  for (auto *describe : {addX86, addAmx, addNeon, addSve, addSme, addGeneric})
    describe(*this);
}

void Machine::setCore(ArrayRef<Core> cores, double ports) {
  const Core *known = llvm::find_if(cores, [&](const Core &core) {
    return target.getCpu().starts_with(core.prefix);
  });
  Core core = known != cores.end()
                  ? *known
                  : Core{"", 32, 512, 2 * vectorBits, 2 * vectorBits};
  if (core.scalableMultiplyBits != 0)
    scalableGain = double(core.scalableMultiplyBits) / core.multiplyBits;
  l1Bytes = core.l1KiB * 1024;
  l2Bytes = core.l2KiB * 1024;
  multipliesPerCycle = std::min(ports, double(core.multiplyBits) / vectorBits);
  loadsPerCycle = std::min(ports, double(core.loadBits) / vectorBits);
}

const Microkernel *Machine::findMicrokernel(StringRef name) const {
  const Microkernel *found =
      llvm::find_if(microkernels, [&](const Microkernel &known) {
        return known.name == name;
      });
  return found == microkernels.end() ? nullptr : found;
}

const SumArray *Machine::findSumArray(const Products &products) const {
  for (const Microkernel &microkernel : microkernels)
    if (microkernel.unit->array && microkernel.accepts(products))
      return microkernel.unit->array;
  return nullptr;
}
