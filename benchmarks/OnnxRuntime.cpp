//===- OnnxRuntime.cpp - ONNX Runtime as a peer ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Peers.h"

#include <onnxruntime_c_api.h>

namespace mlir::fuse::benchmark {

static const OrtApi &getApi() {
  static const OrtApi *api = OrtGetApiBase()->GetApi(ORT_API_VERSION);
  if (!api)
    exitOnError(
        llvm::createStringError("ONNX Runtime is older than its header"));
  return *api;
}

static void check(OrtStatus *status) {
  if (status)
    exitOnError(llvm::createStringError(Twine("ONNX Runtime: ") +
                                        getApi().GetErrorMessage(status)));
}

/// Calls a function of the API that gives its result through its last argument.
/// Nothing is released, since a contender's process ends with its workload.
template <typename Result, typename Function, typename... Arguments>
static Result get(Function OrtApi::*function, Arguments... arguments) {
  Result result{};
  check((getApi().*function)(arguments..., &result));
  return result;
}

/// With its defaults, which are every graph optimization and spinning threads.
static OrtSession *createSession(const Problem &problem, unsigned threads) {
  auto *env = get<OrtEnv *>(&OrtApi::CreateEnv, ORT_LOGGING_LEVEL_ERROR,
                            "fuse-benchmark");
  check(getApi().DisableTelemetryEvents(env));
  auto *options = get<OrtSessionOptions *>(&OrtApi::CreateSessionOptions);
  check(getApi().SetIntraOpNumThreads(options, static_cast<int>(threads)));
  if (!problem.path.empty())
    return get<OrtSession *>(&OrtApi::CreateSession, env, problem.path.c_str(),
                             options);
  return get<OrtSession *>(&OrtApi::CreateSessionFromArray, env,
                           problem.bytes.data(), problem.bytes.size(), options);
}

static OrtValue *wrap(const Tensor &tensor,
                      const OrtTensorTypeAndShapeInfo *info) {
  ArrayRef<int64_t> shape = tensor.getType().getShape();
  return get<OrtValue *>(
      &OrtApi::CreateTensorWithDataAsOrtValue,
      get<OrtMemoryInfo *>(&OrtApi::CreateCpuMemoryInfo, OrtArenaAllocator,
                           OrtMemTypeDefault),
      const_cast<char *>(tensor.getBytes().data()), tensor.getBytes().size(),
      shape.data(), shape.size(),
      get<ONNXTensorElementDataType>(&OrtApi::GetTensorElementType, info));
}

static void prepare(const Problem &problem, unsigned threads, ServeFn serve) {
  OrtSession *session = createSession(problem, threads);
  auto *allocator =
      get<OrtAllocator *>(&OrtApi::GetAllocatorWithDefaultOptions);
  std::vector<const char *> inputNames, outputNames;
  std::vector<OrtValue *> inputs;
  for (auto [index, input] : llvm::enumerate(problem.inputs)) {
    inputNames.push_back(
        get<char *>(&OrtApi::SessionGetInputName, session, index, allocator));
    auto *type =
        get<OrtTypeInfo *>(&OrtApi::SessionGetInputTypeInfo, session, index);
    inputs.push_back(wrap(input, get<const OrtTensorTypeAndShapeInfo *>(
                                     &OrtApi::CastTypeInfoToTensorInfo, type)));
  }
  std::vector<OrtValue *> outputs(
      get<size_t>(&OrtApi::SessionGetOutputCount, session));
  for (size_t index = 0; index < outputs.size(); ++index)
    outputNames.push_back(
        get<char *>(&OrtApi::SessionGetOutputName, session, index, allocator));
  auto run = [&] {
    check(getApi().Run(session, nullptr, inputNames.data(), inputs.data(),
                       inputs.size(), outputNames.data(), outputs.size(),
                       outputs.data()));
  };

  // The first run allocates the outputs, and later ones write them in place.
  run();
  auto *info = get<OrtTensorTypeAndShapeInfo *>(&OrtApi::GetTensorTypeAndShape,
                                                outputs.front());
  std::vector<int64_t> shape(get<size_t>(&OrtApi::GetDimensionsCount, info));
  check(getApi().GetDimensions(info, shape.data(), shape.size()));
  Tensor result = allocate(shape, problem.resultType);
  outputs.front() = wrap(result, info);
  serve(run, result);
}

Contender getOnnxRuntime() {
  return {"ONNX Runtime", OrtGetApiBase()->GetVersionString(), Scope::Model,
          prepare};
}

} // namespace mlir::fuse::benchmark
