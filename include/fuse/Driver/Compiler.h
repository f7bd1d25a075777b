//===- Compiler.h - From a model to machine code --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DRIVER_COMPILER_H
#define FUSE_DRIVER_COMPILER_H

#include "fuse/Dialect/Fuse/IR/Names.h"
#include "fuse/Driver/Files.h"
#include "fuse/Target/Target.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <optional>
#include <string>

namespace mlir::fuse {

struct CompileOptions {
  /// The function to compile; by default, the only public one.
  std::string entry;
  /// The C name of the entry point; by default, the function's.
  std::string name;
  /// What the name is made from where the function is called `main`.
  std::string nameForMain = "model";
  /// As Target::get takes them.
  std::string triple, cpu, features;
  /// A number, or "auto" to follow `OMP_NUM_THREADS`.
  std::string threads = "1";
  /// How weights are stored: "auto", "f32", "f16", "bf16", "int8" or "int4".
  std::string weights = "auto";
  /// The path of a pattern file, if any.
  std::string patterns;
  /// The path of a file that `tune` wrote, if any.
  std::string tuning;
  bool optimize = true;
  bool explain = false;
  bool profile = false;
  /// Prints the IR after each pass that changes it, to standard error.
  bool printPasses = false;
  /// Prints the time that each pass takes, to standard error.
  bool timePasses = false;
  /// Weights of at least this many bytes in all bypass LLVM, and go into a
  /// section that may lie any distance from the code.
  uint64_t largeDataThreshold = 1 << 24;
  /// Is told of each step of compiling as it starts, and of "" before a run.
  std::function<void(StringRef step)> onProgress = [](StringRef) {};
  /// The usual values of dynamic sizes, by name. The code suits any size.
  llvm::StringMap<int64_t> sizeHints = llvm::StringMap<int64_t>();
  /// How the other factor of weights is rounded: "f32", which is not at all,
  /// "bf16" or "int8".
  std::string activations = "f32";
  /// The GPU that runs the kernels, as in "sm_80". Buffers are then its memory.
  std::string gpu = std::string();
  /// Inputs that the model keeps between calls, each as "INPUT:OUTPUT". An
  /// empty string pairs each `past_key_values.X` with `present.X`.
  std::vector<std::string> states = std::vector<std::string>();
  /// How a state keeps wider floats: "auto", which is as they are, "f32", "f16"
  /// or "bf16".
  std::string stateType = "auto";
  /// Outputs of which only the last position is computed.
  std::vector<std::string> lastOnly = std::vector<std::string>();
  /// "direct", or "winograd" for fewer multiplications where that is faster.
  std::string conv = "direct";
  /// Whether threads come from a function that the caller gives to
  /// `NAME_set_parallel_for`, and not from OpenMP.
  bool parallelFor = false;
};

/// Fails if a value in `options` has no meaning. `compile` checks this too.
llvm::Error checkOptions(const CompileOptions &options);

/// Fails, and lists the names that there are, if `given` has one that is not
/// among `sizes`.
llvm::Error checkSizeNames(const llvm::StringMap<int64_t> &given,
                           ArrayRef<InputSize> sizes);

/// What callers see of an entry point.
struct Signature {
  std::string name;
  SmallVector<RankedTensorType> inputs;
  SmallVector<RankedTensorType> outputs;
  /// The model's own names; empty where it has none.
  SmallVector<std::string> inputNames, outputNames;
  SmallVector<InputSize> sizes;
  /// The largest value of each of `sizes`, where the model has one.
  SmallVector<std::optional<int64_t>> sizeLimits = {};
  /// For each dimension of each output in a row: its size as a formula, in
  /// which `$0` is the first of `sizes`, or "?".
  SmallVector<std::string> outputSizes = {};
  /// Whether a state follows the outputs. The last of `sizes` is then its
  /// capacity, and a size may be that of no input.
  bool hasState = false;

  /// The static type of an input, given a value for each of `sizes`.
  RankedTensorType resolveInput(unsigned index, ArrayRef<int64_t> values) const;
  /// As messages put it: "input 0", or "input 0 (mask)".
  std::string describeInput(unsigned index) const;
  std::string describeOutput(unsigned index) const;
};

/// A model in the LLVM dialect.
struct Program {
  OwningOpRef<ModuleOp> module;
  Signature signature;
  Target target;
  CompileOptions options;

  /// The C functions that the code calls, and that its user has to supply.
  SmallVector<StringRef> getOffloads() const;
  /// Whether the code calls LLVM's OpenMP runtime.
  bool needsOpenMP() const;
};

/// Erases the functions that `entry`, or the only public one, does not use.
llvm::Error keepOnlyEntry(ModuleOp model, StringRef entry);

/// Makes dynamic sizes of the inputs of `entry` static, by name. Its entry
/// points then do not take them.
llvm::Error pinSizes(ModuleOp model, StringRef entry,
                     const llvm::StringMap<int64_t> &sizes);

/// Lowers `model`. Faults in the IR, and remarks, are emitted as diagnostics.
llvm::Expected<Program> compile(OwningOpRef<ModuleOp> model,
                                const CompileOptions &options);

enum class OutputKind { SharedLibrary, Archive, Object, Assembly, LLVM, MLIR };

/// Whether C code links with an output of this kind.
bool isObjectCode(OutputKind kind);

/// The kind of output that the extension of `path` asks for.
llvm::Expected<OutputKind> getOutputKind(StringRef path);

/// Returns the contents of an output file.
llvm::Expected<std::string> emit(const Program &program, OutputKind kind);

/// Likewise, without a copy of the weights.
llvm::Expected<OutputFile> emitFile(const Program &program, OutputKind kind,
                                    StringRef path);

/// Returns the header that declares the entry points to C and C++.
std::string emitHeader(const Program &program);

/// Returns the JSON that the entry point `NAME_describe` does.
std::string describe(const Program &program);

/// How each such header starts.
constexpr llvm::StringLiteral kHeaderMark = "/* Generated by fuse-compile";

/// The floating-point operations of the contractions in `model`, given these
/// dynamic sizes: two for each multiply-add. None if that depends on the data.
std::optional<double> countFlops(ModuleOp model, StringRef entry,
                                 ArrayRef<int64_t> sizes);

} // namespace mlir::fuse

#endif // FUSE_DRIVER_COMPILER_H
