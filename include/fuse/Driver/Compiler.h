//===- Compiler.h - From a model to machine code --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DRIVER_COMPILER_H
#define FUSE_DRIVER_COMPILER_H

#include "fuse/Target/Target.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"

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
  /// The path of a pattern file, if any.
  std::string patterns;
  bool optimize = true;
  bool explain = false;
  bool profile = false;
  /// Prints the IR after each pass that changes it, to standard error.
  bool printPasses = false;
  /// Prints the time that each pass takes, to standard error.
  bool timePasses = false;
};

/// What callers see of an entry point.
struct Signature {
  std::string name;
  SmallVector<RankedTensorType> inputs;
  SmallVector<RankedTensorType> outputs;

  /// The number of dynamic sizes in the inputs.
  unsigned getNumSizes() const;
};

/// A model in the LLVM dialect.
struct Program {
  OwningOpRef<ModuleOp> module;
  Signature signature;
  Target target;

  /// The C functions that the code calls, and that its user has to supply.
  SmallVector<StringRef> getOffloads() const;
};

/// Lowers `model`. Faults in the IR, and remarks, are emitted as diagnostics.
llvm::Expected<Program> compile(OwningOpRef<ModuleOp> model,
                                const CompileOptions &options);

enum class OutputKind { SharedLibrary, Archive, Object, Assembly, LLVM, MLIR };

/// The kind of output that the extension of `path` asks for.
llvm::Expected<OutputKind> getOutputKind(StringRef path);

/// Returns the contents of an output file.
llvm::Expected<std::string> emit(const Program &program, OutputKind kind);

/// Returns the header that declares the entry points to C and C++.
std::string emitHeader(const Program &program);

/// The floating-point operations of the contractions in `model`, given these
/// dynamic sizes: two for each multiply-add. None if that depends on the data.
std::optional<double> countFlops(ModuleOp model, StringRef entry,
                                 ArrayRef<int64_t> sizes);

} // namespace mlir::fuse

#endif // FUSE_DRIVER_COMPILER_H
