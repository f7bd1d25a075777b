//===- Tool.cpp - What fuse-compile and fuse-run share --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Tool.h"

#include "fuse/Driver/Files.h"
#include "fuse/Driver/Registration.h"
#include "fuse/Support/InitProgram.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Option/Option.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include <cstdlib>

using namespace mlir;
using namespace mlir::fuse;
using namespace llvm::opt;

#define OPTTABLE_STR_TABLE_CODE
#include "Common/Options.inc"
#undef OPTTABLE_STR_TABLE_CODE

#define OPTTABLE_PREFIXES_TABLE_CODE
#include "Common/Options.inc"
#undef OPTTABLE_PREFIXES_TABLE_CODE

constexpr OptTable::Info kOptionInfos[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "Common/Options.inc"
#undef OPTION
};

namespace {
struct OptionTable : GenericOptTable {
  OptionTable()
      : GenericOptTable(OptionStrTable, OptionPrefixesTable, kOptionInfos) {}
};
} // namespace

/// Turns what LLVM would abort on, such as a lack of memory, into an error.
static void exitOnFatalError(void *toolName, const char *reason, bool) {
  llvm::errs() << static_cast<const char *>(toolName) << ": error: " << reason
               << "\n";
  // Removes temporary files.
  llvm::sys::RunInterruptHandlers();
  std::_Exit(EXIT_FAILURE);
}

Tool::Tool(const ToolInfo &info, int argc, char **argv) : info(info) {
  void *toolName = const_cast<char *>(info.name);
  llvm::install_fatal_error_handler(exitOnFatalError, toolName);
  llvm::install_bad_alloc_error_handler(exitOnFatalError, toolName);
  parseArgs(argc, argv);
  if (args.hasArg(OPT_simulate))
    loadSimulator(argv[0]);
  if (llvm::errs().is_displayed() &&
      !args.hasArg(OPT_print_passes, OPT_time_passes))
    progress = std::make_unique<Progress>(info.name);

  DialectRegistry registry;
  registerEverything(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [this](Diagnostic &diagnostic) { print(diagnostic); });
}

/// Its SONAME is the driver's, so all who open that later get the simulator.
void Tool::loadSimulator(const char *program) const {
  if (!args.hasArg(OPT_gpu))
    fail("--simulate needs --gpu");
  SmallString<128> path(llvm::sys::path::parent_path(
      llvm::sys::path::parent_path(llvm::sys::fs::getMainExecutable(
          program, reinterpret_cast<void *>(&exitOnFatalError)))));
  llvm::sys::path::append(path, "lib", "simulator", "libcuda.so.1");
  std::string message;
  if (!llvm::sys::DynamicLibrary::getLibrary(path.c_str(), &message).isValid())
    fail("cannot load the simulator, which is built with the tests: " +
         message);
}

void Tool::parseArgs(int argc, char **argv) {
  // Parsed arguments point into their table.
  static const OptionTable table;
  Visibility visibility(info.kind);
  unsigned missingIndex = 0, missingCount = 0;
  args = table.ParseArgs(ArrayRef(argv, argc).drop_front(), missingIndex,
                         missingCount, visibility);
  if (missingCount)
    fail(Twine(args.getArgString(missingIndex)) + " needs a value");
  if (const Arg *unknown = args.getLastArg(OPT_UNKNOWN)) {
    std::string given = unknown->getAsString(args), nearest;
    bool isNear = table.findNearest(given, nearest, visibility) <= 2;
    fail("unknown option '" + given + "'; " +
         (isNear ? "did you mean '" + nearest + "'?" : "see --help"));
  }
  if (args.hasArg(OPT_help)) {
    table.printHelp(llvm::outs(), info.usage, info.summary,
                    /*ShowHidden=*/false, /*ShowAllAliases=*/false, visibility);
    std::exit(EXIT_SUCCESS);
  }
  if (args.hasArg(OPT_version)) {
    llvm::outs() << info.name
                 << " " FUSE_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
    std::exit(EXIT_SUCCESS);
  }

  if (args.hasArg(OPT_debug_only))
    check(enableTraces(args.getLastArgValue(OPT_debug_only)));

  std::vector<std::string> models = args.getAllArgValues(OPT_INPUT);
  if (models.empty())
    fail(Twine("no model given; usage: ") + info.usage);
  if (models.size() > 1)
    fail("expected one model, but got: " + llvm::join(models, ", "));
}

CompileOptions Tool::getCompileOptions() const {
  CompileOptions options;
  options.threads = args.getLastArgValue(OPT_threads, "1");
  options.parallelFor = args.hasArg(OPT_parallel_for);
  options.entry = args.getLastArgValue(OPT_entry);
  options.name = args.getLastArgValue(OPT_name);
  options.triple = args.getLastArgValue(OPT_target);
  options.cpu = args.getLastArgValue(OPT_cpu);
  options.gpu = args.getLastArgValue(OPT_gpu);
  options.features = llvm::join(args.getAllArgValues(OPT_features), ",");
  options.weights = args.getLastArgValue(OPT_weights, "auto");
  options.activations = args.getLastArgValue(OPT_activations, "f32");
  options.conv = args.getLastArgValue(OPT_conv, "direct");
  options.states = args.getAllArgValues(OPT_state);
  if (args.hasArg(OPT_state_default))
    options.states.emplace_back();
  options.stateType = args.getLastArgValue(OPT_state_type, "auto");
  options.lastOnly = args.getAllArgValues(OPT_last);
  options.patterns = args.getLastArgValue(OPT_patterns);
  options.tuning = args.getLastArgValue(OPT_tuning);
  options.sizeHints = getSizes(OPT_size_hint);
  options.optimize = !args.hasArg(OPT_O0);
  options.explain = args.hasArg(OPT_explain);
  options.printPasses = args.hasArg(OPT_print_passes);
  options.timePasses = args.hasArg(OPT_time_passes);
  options.onProgress = [this](StringRef step) { showProgress(step); };
  if (const Arg *flag = args.getLastArg(OPT_large_data_threshold))
    if (StringRef(flag->getValue())
            .getAsInteger(10, options.largeDataThreshold))
      fail(Twine("--large-data-threshold takes a number of bytes, but got '") +
           flag->getValue() + "'");
  return options;
}

OwningOpRef<ModuleOp>
Tool::loadModel(const llvm::StringMap<int64_t> &pinnedSizes) {
  // A model from a terminal is still being typed.
  if (getModelPath() != "-" || !llvm::sys::Process::StandardInIsUserInput())
    showProgress("loading");
  std::unique_ptr<llvm::MemoryBuffer> file = check(readFile(getModelPath()));
  bool isOnnx = isOnnxFile(getModelPath(), file->getBuffer());
  OwningOpRef<ModuleOp> model = check(
      fuse::loadModel(std::move(file), getModelPath(), context,
                      {pinnedSizes, args.hasArg(OPT_keep_initializer_inputs)}));
  if (!isOnnx)
    check(pinSizes(*model, args.getLastArgValue(OPT_entry), pinnedSizes));
  return model;
}

llvm::StringMap<int64_t> Tool::getSizes(OptSpecifier option) const {
  llvm::StringMap<int64_t> sizes;
  for (const Arg *arg : args.filtered(option)) {
    StringRef flag = arg->getValue();
    auto [name, value] = flag.rsplit('=');
    int64_t &size = sizes[name];
    if (value.getAsInteger(10, size) || size < 0)
      fail(arg->getOption().getPrefixedName().rtrim('=') +
           " takes NAME=N with N at least 0, but got '" + flag + "'");
  }
  return sizes;
}

/// Whether writing to `output` would replace `other`. Neither need exist yet.
static bool wouldReplace(StringRef output, StringRef other) {
  namespace fs = llvm::sys::fs;
  namespace path = llvm::sys::path;
  if (fs::exists(output))
    return fs::is_regular_file(output) && fs::equivalent(output, other);
  auto getFolder = [](StringRef file) {
    return path::has_parent_path(file) ? path::parent_path(file) : ".";
  };
  return path::filename(output) == path::filename(other) &&
         fs::equivalent(getFolder(output), getFolder(other));
}

void Tool::checkOutputPaths(ArrayRef<std::string> outputs) const {
  for (auto [index, output] : llvm::enumerate(outputs)) {
    for (const Arg *arg : args.filtered(OPT_INPUT, OPT_patterns, OPT_tuning,
                                        OPT_input, OPT_expect, OPT_library)) {
      StringRef input = arg->getValue();
      if (wouldReplace(output, input == "-" ? "/dev/stdin" : input))
        fail("the output '" + output + "' would replace " +
             (arg->getOption().matches(OPT_INPUT)
                  ? "the model"
                  : "the file of " + arg->getAsString(args)));
    }
    for (const std::string &earlier : outputs.take_front(index))
      if (wouldReplace(output, earlier))
        fail("the outputs '" + earlier + "' and '" + output +
             "' are the same file");
  }
}

void Tool::showProgress(StringRef step) const {
  if (progress)
    progress->setStep(step);
}

void Tool::print(StringRef severity, const Twine &message) const {
  showProgress("");
  llvm::outs().flush();
  llvm::errs() << info.name << ": " << severity << ": " << message << "\n";
}

void Tool::note(const Twine &message) const { print("note", message); }

void Tool::warn(const Twine &message) const { print("warning", message); }

void Tool::fail(const Twine &message) const {
  print("error", message);
  std::exit(EXIT_FAILURE);
}

static StringRef getSeverityName(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Note:
    return "note";
  case DiagnosticSeverity::Warning:
    return "warning";
  case DiagnosticSeverity::Error:
    return "error";
  case DiagnosticSeverity::Remark:
    return "remark";
  }
  llvm_unreachable("unknown severity");
}

/// Leaves out the source line, which may hold megabytes of weights.
void Tool::print(Diagnostic &diagnostic) const {
  showProgress("");
  Location loc = diagnostic.getLocation();
  std::optional<std::string> position = formatPosition(loc);
  llvm::errs() << position.value_or(info.name) << ": "
               << getSeverityName(diagnostic.getSeverity()) << ": ";
  if (auto node = loc->findInstanceOf<NameLoc>(); node && !position)
    llvm::errs() << "'" << node.getName().getValue() << "': ";
  llvm::errs() << diagnostic << "\n";
  for (Diagnostic &note : diagnostic.getNotes())
    print(note);
}

std::optional<std::string> fuse::formatPosition(Location loc) {
  auto place = loc->findInstanceOf<FileLineColRange>();
  if (!place)
    return std::nullopt;
  return llvm::formatv("{0}:{1}:{2}", place.getFilename().getValue(),
                       place.getStartLine(), place.getStartColumn())
      .str();
}
