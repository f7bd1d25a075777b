//===- Model.h - Compiles and runs a model from C -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_C_MODEL_H
#define FUSE_C_MODEL_H

#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

/// A model that is compiled for this machine, or the reason why it is not.
typedef struct FuseModel FuseModel;

/// The type of an input or output. It lives as long as its model.
typedef struct FuseTensorType {
  /// As MLIR spells it, such as "f32".
  const char *elementType;
  intptr_t rank;
  /// -1 stands for a dynamic size.
  const int64_t *sizes;
} FuseTensorType;

// NOLINTEND(modernize-use-using)

/// Compiles MLIR text or bytecode. `entry` names the function, or is NULL for
/// the only public one. The result is never NULL, and does not refer to
/// `source`.
MLIR_CAPI_EXPORTED FuseModel *
fuseModelCompile(const char *source, size_t length, const char *entry);

/// Likewise for the bytes of an ONNX model. `path` names it in errors, and
/// external data is read from that path's folder.
MLIR_CAPI_EXPORTED FuseModel *
fuseModelCompileOnnx(const char *bytes, size_t length, const char *path);

MLIR_CAPI_EXPORTED void fuseModelDestroy(FuseModel *model);

/// The compiler's errors as text, or NULL if the model compiled. One that did
/// not has no inputs or outputs, and running it gives -1.
MLIR_CAPI_EXPORTED const char *fuseModelGetError(const FuseModel *model);

MLIR_CAPI_EXPORTED intptr_t fuseModelGetNumInputs(const FuseModel *model);
MLIR_CAPI_EXPORTED intptr_t fuseModelGetNumOutputs(const FuseModel *model);

/// The inputs come first, and then the outputs. NULL if there is no such
/// buffer.
MLIR_CAPI_EXPORTED const FuseTensorType *
fuseModelGetBufferType(const FuseModel *model, intptr_t index);

/// The model's name for that buffer, which may be empty. NULL if there is no
/// such buffer.
MLIR_CAPI_EXPORTED const char *fuseModelGetBufferName(const FuseModel *model,
                                                      intptr_t index);

/// The inputs' dynamic sizes, of which those of one name count once.
MLIR_CAPI_EXPORTED intptr_t fuseModelGetNumSizes(const FuseModel *model);

/// NULL if there is no such size.
MLIR_CAPI_EXPORTED const char *fuseModelGetSizeName(const FuseModel *model,
                                                    intptr_t index);

/// These are `NAME_workspace_size`, `NAME_output_shapes` and `NAME_invoke` of a
/// compiled library. `sizes` holds those dynamic sizes. Threads may call
/// them at once.
MLIR_CAPI_EXPORTED size_t fuseModelGetWorkspaceSize(const FuseModel *model,
                                                    const int64_t *sizes);
MLIR_CAPI_EXPORTED int fuseModelGetOutputShapes(const FuseModel *model,
                                                const int64_t *sizes,
                                                int64_t *dims);
MLIR_CAPI_EXPORTED int fuseModelRun(const FuseModel *model,
                                    void *const *buffers, const int64_t *sizes,
                                    void *workspace);

/// What a status means.
MLIR_CAPI_EXPORTED const char *fuseStatusGetMessage(int status);

#ifdef __cplusplus
}
#endif

#endif // FUSE_C_MODEL_H
