//===- FuseAttrs.cpp - Attributes of the fuse dialect ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fuse;

#include "fuse/Dialect/Fuse/IR/FuseEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "fuse/Dialect/Fuse/IR/FuseAttrs.cpp.inc"

void FuseDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "fuse/Dialect/Fuse/IR/FuseAttrs.cpp.inc"
      >();
}

LogicalResult ScheduleAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   StringRef instruction, TileForm form,
                                   bool swap, int64_t tileM, int64_t tileN,
                                   int64_t blockM, int64_t blockN,
                                   int64_t blockK, Packing packM, Packing packN,
                                   int64_t unroll, bool prefetch,
                                   LoopOrder order, Split split, int64_t stages,
                                   int64_t splitK) {
  constexpr int64_t kMaxSize = 1 << 24;
  const std::pair<StringRef, int64_t> sizes[] = {
      {"tile_m", tileM},   {"tile_n", tileN},   {"block_m", blockM},
      {"block_n", blockN}, {"block_k", blockK}, {"unroll", unroll},
      {"stages", stages},  {"split_k", splitK}};
  for (auto [name, size] : sizes)
    if (size < 1 || size > kMaxSize)
      return emitError() << name << " is " << size << ", but must be from 1 to "
                         << kMaxSize;
  if (blockM % tileM != 0)
    return emitError() << "block_m (" << blockM
                       << ") must be a multiple of tile_m (" << tileM << ")";
  if (blockN % tileN != 0)
    return emitError() << "block_n (" << blockN
                       << ") must be a multiple of tile_n (" << tileN << ")";
  if (prefetch && order == LoopOrder::ByRows)
    return emitError() << "prefetch needs order = by_columns, in which a panel "
                          "is in use while the next one arrives";
  return success();
}
