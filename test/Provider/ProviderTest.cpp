//===- ProviderTest.cpp - Runs a model with and without Fuse --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Usage: fuse-provider-test PROVIDER MODEL [OPTION=VALUE]...
//
// Prints the provider's log, and whether four callers at once get ONNX
// Runtime's own results. Inputs are floats, and each dynamic size is 1, 7 and
// 150 in turn.

#include <cmath>
#include <cstring>
#include <future>
#include <iostream>
#include <onnxruntime_cxx_api.h>

static std::vector<Ort::Value> run(Ort::Session &session, int64_t dynamicSize) {
  Ort::AllocatorWithDefaultOptions allocator;
  Ort::IoBinding binding(session);
  for (size_t index = 0; index < session.GetInputCount(); ++index) {
    std::vector<int64_t> shape =
        session.GetInputTypeInfo(index).GetTensorTypeAndShapeInfo().GetShape();
    std::replace(shape.begin(), shape.end(), int64_t(-1), dynamicSize);
    auto input =
        Ort::Value::CreateTensor<float>(allocator, shape.data(), shape.size());
    auto *elements = input.GetTensorMutableData<float>();
    for (size_t at = 0; at < input.GetTensorSizeInBytes() / sizeof(float); ++at)
      elements[at] = static_cast<float>((at * at + index) % 17) / 8 - 1;
    binding.BindInput(session.GetInputNames()[index].c_str(), input);
  }
  for (const std::string &name : session.GetOutputNames())
    binding.BindOutput(name.c_str(), allocator.GetInfo());
  session.Run(Ort::RunOptions(), binding);
  return binding.GetOutputValues();
}

static bool agree(const Ort::Value &got, const Ort::Value &expected) {
  if (got.GetTensorTypeAndShapeInfo().GetShape() !=
      expected.GetTensorTypeAndShapeInfo().GetShape())
    return false;
  const auto *first = got.GetTensorData<float>();
  size_t count = got.GetTensorTypeAndShapeInfo().GetElementCount();
  return std::equal(first, first + count, expected.GetTensorData<float>(),
                    [](float lhs, float rhs) {
                      return std::abs(lhs - rhs) <= 1e-3F * (1 + std::abs(rhs));
                    });
}

static void printLog(void *, OrtLoggingLevel, const char *, const char *,
                     const char *, const char *message) {
  if (std::strncmp(message, "Fuse ", 5) == 0)
    std::cout << message << "\n";
}

int main(int argc, char **argv) try {
  Ort::Env env(ORT_LOGGING_LEVEL_INFO, "test", printLog, nullptr);
  env.RegisterExecutionProviderLibrary("fuse", argv[1]);
  std::vector<Ort::ConstEpDevice> devices;
  for (Ort::ConstEpDevice device : env.GetEpDevices())
    if (std::strcmp(device.EpName(), "FuseExecutionProvider") == 0)
      devices.push_back(device);
  std::unordered_map<std::string, std::string> choices;
  for (const std::string &choice :
       std::vector<std::string>(argv + 3, argv + argc))
    choices[choice.substr(0, choice.find('='))] =
        choice.substr(choice.find('=') + 1);

  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(2);
  Ort::Session alone(env, argv[2], options);
  options.AppendExecutionProvider_V2(env, devices, choices);
  Ort::Session fused(env, argv[2], options);

  std::vector<std::future<bool>> callers;
  for (int64_t size : {1, 7, 150, 150})
    callers.push_back(std::async(std::launch::async, [&, size] {
      std::vector<Ort::Value> got = run(fused, size),
                              expected = run(alone, size);
      return std::equal(got.begin(), got.end(), expected.begin(), agree);
    }));
  bool allAgree = std::all_of(callers.begin(), callers.end(),
                              std::mem_fn(&std::future<bool>::get));
  std::cout << (allAgree ? "the results agree\n" : "the results differ\n");
  return allAgree ? 0 : 1;
} catch (const std::exception &error) {
  std::cout << "error: " << error.what() << "\n";
  return 1;
}
