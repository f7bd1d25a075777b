//===- Weights.h - Reads a model's tensors --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_MODEL_WEIGHTS_H
#define FUSE_LIB_IMPORT_ONNX_MODEL_WEIGHTS_H

#include "Import/Onnx/Symbolic/Tensor.h"
#include "mlir/IR/AsmState.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace onnx {
class ModelProto;
class TensorProto;
} // namespace onnx

namespace mlir::fuse::importer {

/// Turns the tensors of a model into values. A large one becomes a resource
/// that points into the parsed model, or into the mapping of an external file,
/// and keeps that alive.
class Weights {
public:
  Weights(std::shared_ptr<const onnx::ModelProto> model, StringRef modelPath,
          MLIRContext &context);

  llvm::Expected<Tensor> read(const onnx::TensorProto &proto);

private:
  /// Elements as the little-endian bytes of their type.
  struct Bytes {
    StringRef data;
    std::shared_ptr<const void> owner;
  };

  llvm::Expected<Bytes> getBytes(const onnx::TensorProto &proto,
                                 Type elementType);
  llvm::Expected<Bytes> getExternalBytes(const onnx::TensorProto &proto);
  llvm::Expected<std::shared_ptr<llvm::MemoryBuffer>>
  openDataFile(StringRef location);
  ElementsAttr createAttr(RankedTensorType type, StringRef name, Bytes bytes);

  std::shared_ptr<const onnx::ModelProto> model;
  /// Where external data may lie: the model's folder, and the one that the
  /// model resolves to. Symbolic links in these paths are resolved.
  SmallVector<std::string, 2> folders;
  MLIRContext &context;
  llvm::StringMap<std::shared_ptr<llvm::MemoryBuffer>> files;
  DenseMap<const onnx::TensorProto *, ElementsAttr> attributes;
  /// How many resources were given each name.
  llvm::StringMap<unsigned> nameCounts;
};

/// The element type of a `TensorProto.DataType`, or an error that names it.
llvm::Expected<Type> getElementType(MLIRContext *context, int64_t dataType);

/// Checks the rank, and that the static sizes are fit for a tensor.
llvm::Error checkShape(ArrayRef<Size> shape);

/// Whether `contents` is what Git LFS leaves in place of a file not fetched.
inline bool isLfsPointer(StringRef contents) {
  return contents.starts_with("version https://git-lfs.");
}

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_MODEL_WEIGHTS_H
