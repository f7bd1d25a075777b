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

/// How to compile.
typedef struct FuseOptions FuseOptions;

/// Calls `task(data, index)` for each index below `count`, in any order or at
/// once, and returns when all have.
typedef void (*FuseParallelFor)(void *context, size_t count,
                                void (*task)(void *data, size_t index),
                                void *data);

/// Is told of a node that Fuse cannot import, or with a `node` of NULL why it
/// cannot read the model.
typedef void (*FuseObstacleHandler)(void *context, const char *node,
                                    const char *reason);

// NOLINTEND(modernize-use-using)

MLIR_CAPI_EXPORTED FuseOptions *fuseOptionsCreate(void);
MLIR_CAPI_EXPORTED void fuseOptionsDestroy(FuseOptions *options);

/// Sets "entry", "threads", "weights", "activations", "conv", "tuning" or
/// "size-hint" as the flag of fuse-compile does, or "parallel-for" to "0" or
/// "1". Returns NULL, or leaves `options` as they were and returns an error,
/// which lives until the next call.
MLIR_CAPI_EXPORTED const char *
fuseOptionsSet(FuseOptions *options, const char *name, const char *value);

/// Lists the nodes of an ONNX model that keep it from compiling, and returns
/// their number. What follows such a node is judged by the types in the model's
/// `value_info`.
MLIR_CAPI_EXPORTED intptr_t fuseOnnxFindObstacles(const char *bytes,
                                                  size_t length,
                                                  const char *path,
                                                  FuseObstacleHandler handler,
                                                  void *context);

/// Compiles MLIR text or bytecode. `entry` names the function, or is NULL for
/// the only public one. The result is never NULL, and does not refer to
/// `source`.
MLIR_CAPI_EXPORTED FuseModel *
fuseModelCompile(const char *source, size_t length, const char *entry);

/// Likewise for the bytes of an ONNX model. `path` names it in errors, and
/// external data is read from that path's folder.
MLIR_CAPI_EXPORTED FuseModel *
fuseModelCompileOnnx(const char *bytes, size_t length, const char *path);

/// Likewise for either format, with `options`, which may be NULL.
MLIR_CAPI_EXPORTED FuseModel *
fuseModelCompileWithOptions(const char *bytes, size_t length, const char *path,
                            const FuseOptions *options);

/// The compiled code and its weights, which live as long as the model. Empty if
/// it did not compile.
MLIR_CAPI_EXPORTED MlirStringRef fuseModelSave(const FuseModel *model);

/// Loads a copy of such bytes. If they are damaged, or from another version of
/// Fuse, or need another CPU, the model has an error. They hold machine code,
/// so load only what you trust.
MLIR_CAPI_EXPORTED FuseModel *fuseModelLoad(const char *bytes, size_t length);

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

/// Finds the dynamic sizes from `dims`, which holds the sizes of every input,
/// in a row. Returns a status.
MLIR_CAPI_EXPORTED int fuseModelGetSizes(const FuseModel *model,
                                         const int64_t *dims, int64_t *sizes);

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

/// Runs a model with the option "parallel-for" on the threads of `parallelFor`,
/// which gets `context`. `fuseModelRun` runs it on one thread.
MLIR_CAPI_EXPORTED int
fuseModelRunInParallel(const FuseModel *model, void *const *buffers,
                       const int64_t *sizes, void *workspace,
                       FuseParallelFor parallelFor, void *context);

/// What a status means.
MLIR_CAPI_EXPORTED const char *fuseStatusGetMessage(int status);

#ifdef __cplusplus
}
#endif

#endif // FUSE_C_MODEL_H
