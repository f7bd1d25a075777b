//===- Header.cpp - Writes the C header of a compiled model ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Compiler.h"

#include "Driver/ElementTypes.h"
#include "Driver/Emit/Describe.h"
#include "Driver/Emit/Identifiers.h"
#include "Driver/Emit/Statuses.h"
#include "Support/SubBytes.h"
#include "Target/Threads.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::formatv;

constexpr const char *kHeaderFormat =
    R"({12} for {1}, CPU {2}. */

#ifndef FUSE_GENERATED_{0}_H
#define FUSE_GENERATED_{0}_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

/* No call uses more threads than this. */
#define {0}_MAX_THREADS {11}

/* The alignment of a workspace, in bytes. */
#define {0}_WORKSPACE_ALIGNMENT {3}

/* What the functions below return. */
enum {0}_status {{
{4}
};

/* Runs the model. Buffers are dense and row-major; an output overlaps nothing.
 *
{5} *
 * The workspace may hold anything. If it is NULL, the call allocates one. */
int {0}({6}{7}void *workspace);

/* The bytes of workspace that a call needs, or SIZE_MAX for bad sizes. */
size_t {0}_workspace_size({8});

/* Writes the sizes of every output to dims, in a row: {9} in all. */
int {0}_output_shapes({7}int64_t *dims);

/* Runs the model on an array of the inputs and then the outputs. */
int {0}_invoke(void *const *buffers, const int64_t *sizes, void *workspace);

/* JSON that names the buffers, the sizes and the statuses. */
const char *{0}_describe(void);
{10}
#ifdef __cplusplus
}
#endif

#endif
)";

constexpr const char *kOffloadFormat = R"(
#ifndef FUSE_TENSOR_DEFINED
#define FUSE_TENSOR_DEFINED
enum fuse_type {{ {0} };

/* A dense, row-major buffer. */
typedef struct fuse_tensor {{
  void *data;
  const int64_t *sizes;
  int32_t rank;
  int32_t type; /* A fuse_type. */
} fuse_tensor;
#endif

/* You supply these. Each fills its outputs and returns 0, or returns another
 * status, which the model then returns. */
)";

constexpr const char *kParallelForFormat = R"(
/* Gives the model its threads. parallel_for must call task(data, index) for each
 * index below count, in any order or at once, and return when all have. Set it
 * while no call runs. With NULL, as at first, calls use only their own thread. */
void {0}_set_parallel_for(
    void (*parallel_for)(void *context, size_t count,
                         void (*task)(void *data, size_t index), void *data),
    void *context);
)";

constexpr const char *kGpuFormat = R"(
/* The buffers and the workspace are device memory, for a GPU of {1} or later.
 * {0} uses the current CUDA context, or else the first device's primary one,
 * and returns when the work is done.
 *
 * This only enqueues it on a CUstream, and so cannot report {0}_CHECK_FAILED. */
int {0}_on_stream({2}void *workspace, void *stream);

/* Frees what the model keeps on devices. No call may be running. */
void {0}_release(void);
)";

constexpr const char *kStateFormat = R"(
/* The bytes of state, or SIZE_MAX for bad sizes. The state is aligned like a
 * workspace, may hold anything at first, and is the last buffer of {0}_invoke.
 * Its size and layout depend on {2} and on its sizes that do not grow,
 * such as the batch. None of those may change during its life. */
size_t {0}_state_size({1});
)";

static std::string declareOffloads(ArrayRef<StringRef> symbols) {
  if (symbols.empty())
    return "";
  auto types = llvm::map_range(
      kOffloadTypes, [](StringRef type) { return "FUSE_" + type.upper(); });
  std::string text =
      formatv(kOffloadFormat, llvm::join(llvm::to_vector(types), ", "));
  for (StringRef symbol : symbols)
    text += formatv(
        "int {0}(const fuse_tensor *inputs, const fuse_tensor *outputs);\n",
        symbol);
  return text;
}

static std::string declareStatuses(StringRef prefix, bool hasGpu) {
  SmallVector<std::string> lines;
  for (const StatusText &text : getStatusTexts(hasGpu))
    lines.push_back(formatv("  /* {0} */\n  {1}_{2} = {3}", text.meaning,
                            prefix, text.name, static_cast<int>(text.status)));
  return llvm::join(lines, ",\n");
}

/// A comment line such as "in0: f32[size0][768]".
static std::string
describeBuffer(StringRef name, RankedTensorType type,
               function_ref<std::string(unsigned dim)> nameDynamicSize) {
  std::string line = formatv(" *   {0}: {1}", name, type.getElementType());
  for (auto [dim, size] : llvm::enumerate(type.getShape()))
    line +=
        formatv("[{0}]", ShapedType::isDynamic(size) ? nameDynamicSize(dim)
                                                     : std::to_string(size));
  return line + (isSubByte(type.getElementType()) ? ", packed low bits first\n"
                                                  : "\n");
}

static std::string declareBuffer(StringRef name, RankedTensorType type) {
  return formatv("{0} *{1}, ", lookUpElementType(type.getElementType())->cName,
                 name);
}

static SmallVector<std::string> nameParameters(ParameterNamer &namer,
                                               StringRef role,
                                               ArrayRef<std::string> names) {
  SmallVector<std::string> parameters;
  for (auto [index, name] : llvm::enumerate(names))
    parameters.push_back(namer.add(name, role.str() + std::to_string(index)));
  return parameters;
}

std::string fuse::emitHeader(const Program &program) {
  const Signature &signature = program.signature;
  ParameterNamer namer;
  if (signature.hasState)
    namer.add("state", "");
  SmallVector<std::string> inputNames =
      nameParameters(namer, "in", signature.inputNames);
  SmallVector<std::string> outputNames =
      nameParameters(namer, "out", signature.outputNames);
  SmallVector<std::string> sizeNames = nameParameters(
      namer, "size",
      llvm::map_to_vector(signature.sizes,
                          [](const InputSize &size) { return size.name; }));

  std::string shapes, buffers, sizes;
  for (const std::string &name : sizeNames)
    sizes += "int64_t " + name + ", ";
  for (unsigned index : llvm::seq(signature.inputs.size())) {
    RankedTensorType type = signature.inputs[index];
    buffers += "const " + declareBuffer(inputNames[index], type);
    shapes += describeBuffer(inputNames[index], type, [&](unsigned dim) {
      return sizeNames[findInputSize(signature.sizes, index, dim)];
    });
  }
  int64_t numDims = 0;
  for (auto [name, type] : llvm::zip_equal(outputNames, signature.outputs)) {
    buffers += declareBuffer(name, type);
    shapes += describeBuffer(name, type, [&](unsigned dim) {
      return spellSize(signature.outputSizes[numDims + dim], sizeNames);
    });
    numDims += type.getRank();
  }
  if (signature.hasState)
    buffers += "void *state, ";
  for (auto [name, limit] : llvm::zip_equal(sizeNames, signature.sizeLimits))
    if (limit)
      shapes += formatv(" *   {0} is at most {1}\n", name, *limit);

  StringRef sizesAlone = sizes.empty() ? "void" : StringRef(sizes).rtrim(", ");
  StringRef gpu = program.options.gpu;
  std::string more =
      gpu.empty()
          ? ""
          : formatv(kGpuFormat, signature.name, gpu, buffers + sizes).str();
  if (signature.hasState)
    more += formatv(kStateFormat, signature.name, sizesAlone, sizeNames.back());
  if (program.options.parallelFor)
    more += formatv(kParallelForFormat, signature.name);
  return formatv(
      kHeaderFormat, signature.name, program.target.getTriple().str(),
      program.target.getCpu(), kWorkspaceAlignment,
      declareStatuses(signature.name, !gpu.empty()), shapes, buffers, sizes,
      sizesAlone, numDims, more + declareOffloads(program.getOffloads()),
      llvm::cantFail(Threads::parse(program.options.threads)).limit,
      kHeaderMark);
}
