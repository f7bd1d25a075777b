//===- Fuse.cpp - Fuse as a contender -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Peers.h"

#include "fuse/Driver/Executable.h"

namespace mlir::fuse::benchmark {

Contender getFuse(const CompileOptions &options) {
  auto prepare = [options](const Problem &problem, unsigned threads,
                           ServeFn serve) {
    MLIRContext &context = *problem.resultType.getContext();
    CompileOptions threaded = options;
    threaded.threads = std::to_string(threads);
    OwningOpRef<ModuleOp> model = exitOnError(
        problem.path.empty()
            ? parseOnnxModel(problem.bytes, "workload.onnx", context)
            : loadModel(problem.path, context));
    std::unique_ptr<Executable> executable = exitOnError(
        Executable::load(exitOnError(compile(std::move(model), threaded))));
    Call call = exitOnError(Call::prepare(*executable, problem.inputs));
    serve([&] { exitOnError(call.run()); }, call.getOutputs().front());
  };
  return {"Fuse", "", Scope::Model, prepare};
}

} // namespace mlir::fuse::benchmark
