//===- Device.cpp - What an architecture has ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Device.h"

#include "CodeGen/Common/TargetAnalysis.h"
#include "Support/Errors.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

// clang-format off
// block_m, block_n, bytes of block_k, tile_m, tile_n, stages
static constexpr Tiling kMatrixTilings[] = {
    {128, 256, 128, 64, 64, 3},
    {128, 128, 128, 64, 64, 3},
    {128, 128,  64, 64, 64, 4},
    {128,  64,  64, 64, 32, 4},
    { 64, 128,  64, 32, 64, 4},
    { 64,  64, 128, 32, 32, 3},
    { 32,  64, 128, 16, 32, 4},
    { 16,  64, 128, 16, 16, 4},
    { 64,  16, 128, 16, 16, 4}};
static constexpr Tiling kScalarTilings[] = {
    {128, 128,  64, 32, 64, 3},
    { 64,  64,  64, 32, 32, 3},
    {128,  32,  64, 32, 32, 3},
    { 32,  64,  64, 16, 32, 3},
    { 16,  64,  64, 16, 32, 3}};

static constexpr int64_t kSmall = 99 * 1024, kLarge = 227 * 1024;
// The first two entries need more shared memory, or leave too few blocks on
// a multiprocessor.
static constexpr ArrayRef<Tiling> kSmallTilings(kMatrixTilings + 2, std::size(kMatrixTilings) - 2);

// PTX also runs on later architectures, of which some have little shared
// memory. Those after sm_90 get code of their own for that reason.
static constexpr Device kDevices[] = {
    {"sm_80",  "+ptx78", kSmall, 108, kSmallTilings,  kScalarTilings},
    {"sm_86",  "+ptx78", kSmall,  82, kSmallTilings,  kScalarTilings},
    {"sm_87",  "+ptx78", kSmall,  16, kSmallTilings,  kScalarTilings},
    {"sm_89",  "+ptx78", kSmall, 128, kSmallTilings,  kScalarTilings},
    {"sm_90",  "+ptx78", kLarge, 132, kMatrixTilings, kScalarTilings},
    {"sm_100", "+ptx86", kLarge, 148, kMatrixTilings, kScalarTilings},
    {"sm_103", "+ptx88", kLarge, 148, kMatrixTilings, kScalarTilings},
    {"sm_120", "+ptx87", kSmall, 170, kSmallTilings,  kScalarTilings},
    {"sm_121", "+ptx88", kSmall,  48, kSmallTilings,  kScalarTilings}};
// clang-format on

llvm::Expected<const Device &> Device::find(StringRef name) {
  for (const Device &device : kDevices)
    if (device.name == name)
      return device;
  return makeError(
      "unknown GPU '{0}'; Fuse compiles for {1}", name,
      llvm::join(llvm::map_range(kDevices,
                                 [](const Device &device) -> StringRef {
                                   return device.name;
                                 }),
                 ", "));
}

const Device *Device::of(Operation *op) {
  llvm::Expected<const Device &> device = find(TargetAnalysis(op).gpu);
  if (device)
    return &*device;
  emitError(op->getLoc(), llvm::toString(device.takeError()));
  return nullptr;
}
