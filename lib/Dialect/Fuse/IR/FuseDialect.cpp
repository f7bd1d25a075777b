//===- FuseDialect.cpp - The fuse dialect ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace mlir::fuse;

#include "fuse/Dialect/Fuse/IR/FuseDialect.cpp.inc"

static constexpr StringLiteral kDecoderKeywords[] = {"decode_lhs",
                                                     "decode_rhs"};

static ParseResult
parseDecoders(OpAsmParser &parser,
              SmallVectorImpl<std::unique_ptr<Region>> &decoders) {
  for (StringRef keyword : kDecoderKeywords) {
    Region &decoder = *decoders.emplace_back(std::make_unique<Region>());
    if (succeeded(parser.parseOptionalKeyword(keyword)) &&
        parser.parseRegion(decoder))
      return failure();
  }
  if (decoders[0]->empty() && decoders[1]->empty())
    decoders.clear();
  return success();
}

static void printDecoders(OpAsmPrinter &printer, Operation *,
                          MutableArrayRef<Region> decoders) {
  for (auto [keyword, decoder] : llvm::zip(kDecoderKeywords, decoders)) {
    if (decoder.empty())
      continue;
    printer << ' ' << keyword << ' ';
    printer.printRegion(decoder);
  }
}

#define GET_OP_CLASSES
#include "fuse/Dialect/Fuse/IR/FuseOps.cpp.inc"

namespace {
struct FuseInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

/// Rises when an older release could misread stored IR. Version 2 gave
/// `fuse.gemm` its decoders. A gemm of version 1 is one without any, so its
/// upgrade changes nothing.
constexpr uint64_t kBytecodeVersion = 2;

struct FuseVersion : DialectVersion {};

struct FuseBytecodeInterface : BytecodeDialectInterface {
  explicit FuseBytecodeInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kBytecodeVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version > kBytecodeVersion) {
      reader.emitError()
          << "this file has version " << version
          << " of the fuse dialect, but this release reads only up to "
          << kBytecodeVersion;
      return nullptr;
    }
    return std::make_unique<FuseVersion>();
  }
};
} // namespace

void FuseDialect::initialize() {
  registerAttributes();
  addOperations<
#define GET_OP_LIST
#include "fuse/Dialect/Fuse/IR/FuseOps.cpp.inc"
      >();
  addInterfaces<FuseBytecodeInterface, FuseInlinerInterface>();
}
