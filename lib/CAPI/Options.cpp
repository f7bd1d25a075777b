//===- Options.cpp - The options handle of the C API ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CAPI/Options.h"

#include "Support/Errors.h"
#include "fuse-c/Model.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::fuse;

FuseOptions *fuseOptionsCreate() { return new FuseOptions; }

void fuseOptionsDestroy(FuseOptions *options) { delete options; }

static llvm::Error set(CompileOptions &options, StringRef name,
                       StringRef value) {
  if (auto *text = llvm::StringSwitch<std::string *>(name)
                       .Case("activations", &options.activations)
                       .Case("conv", &options.conv)
                       .Case("entry", &options.entry)
                       .Case("threads", &options.threads)
                       .Case("tuning", &options.tuning)
                       .Case("weights", &options.weights)
                       .Default(nullptr)) {
    *text = value;
  } else if (name == "parallel-for") {
    if (value != "0" && value != "1")
      return makeError("parallel-for is '{0}', but must be 0 or 1", value);
    options.parallelFor = value == "1";
  } else if (name == "size-hint") {
    auto [size, number] = value.rsplit('=');
    if (int64_t &hint = options.sizeHints[size];
        number.getAsInteger(10, hint) || hint < 0)
      return makeError("size-hint is '{0}', but must be NAME=N", value);
  } else {
    return makeError("there is no option '{0}'", name);
  }
  return checkOptions(options);
}

const char *fuseOptionsSet(FuseOptions *options, const char *name,
                           const char *value) {
  CompileOptions changed = options->values;
  options->error = llvm::toString(set(changed, name, value));
  if (!options->error.empty())
    return options->error.c_str();
  options->values = std::move(changed);
  return nullptr;
}
