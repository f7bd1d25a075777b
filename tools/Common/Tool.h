//===- Tool.h - What fuse-compile and fuse-run share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TOOLS_COMMON_TOOL_H
#define FUSE_TOOLS_COMMON_TOOL_H

#include "Common/Progress.h"
#include "fuse/Driver/Compiler.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"

#include <memory>
#include <optional>
#include <string>

namespace mlir::fuse {

enum OptionID {
  OPT_INVALID = 0,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "Common/Options.inc"
#undef OPTION
};

/// Which tool takes an option.
enum ToolKind { CompileTool = 1 << 1, RunTool = 1 << 2, TuneTool = 1 << 3 };

struct ToolInfo {
  ToolKind kind;
  const char *name;
  const char *usage;
  const char *summary;
};

/// One run of a tool: its command line, and a context that prints diagnostics.
class Tool {
public:
  /// Exits after --help, --version or a mistake in the command line.
  Tool(const ToolInfo &info, int argc, char **argv);

  const llvm::opt::ArgList &getArgs() const { return args; }
  StringRef getModelPath() const { return args.getLastArgValue(OPT_INPUT); }
  CompileOptions getCompileOptions() const;
  /// Exits if the model cannot be loaded. `pinnedSizes` become static.
  OwningOpRef<ModuleOp>
  loadModel(const llvm::StringMap<int64_t> &pinnedSizes = {});
  /// The values of --size or --size-hint, by name.
  llvm::StringMap<int64_t>
  getSizes(llvm::opt::OptSpecifier option = OPT_size) const;
  /// Exits if one of `outputs` is a file that the command reads, or is another
  /// of them.
  void checkOutputPaths(ArrayRef<std::string> outputs) const;
  MLIRContext &getContext() { return context; }

  /// Shows `step` during a long run on a terminal; "" shows nothing.
  void showProgress(StringRef step) const;
  void note(const Twine &message) const;
  void warn(const Twine &message) const;
  /// Prints an error and exits with 1.
  [[noreturn]] void fail(const Twine &message) const;

  void check(llvm::Error error) const {
    if (error)
      fail(toString(std::move(error)));
  }
  template <typename T>
  T check(llvm::Expected<T> value) const {
    check(value.takeError());
    return std::move(*value);
  }

private:
  void parseArgs(int argc, char **argv);
  void loadSimulator(const char *program) const;
  void print(StringRef severity, const Twine &message) const;
  void print(Diagnostic &diagnostic) const;

  ToolInfo info;
  llvm::opt::InputArgList args;
  std::unique_ptr<Progress> progress;
  MLIRContext context{MLIRContext::Threading::DISABLED};
};

/// Returns "file:line:col", if `loc` names a line of a file.
std::optional<std::string> formatPosition(Location loc);

} // namespace mlir::fuse

#endif // FUSE_TOOLS_COMMON_TOOL_H
