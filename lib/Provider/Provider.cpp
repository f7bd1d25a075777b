//===- Provider.cpp - The plugin for ONNX Runtime -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Provider/Kernel.h"
#include "Provider/Partition.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/VersionTuple.h"

using namespace llvm;
using namespace mlir::fuse::provider;

constexpr const char *kName = "FuseExecutionProvider";

static Cache createCache(Ort::ConstSessionOptions session) {
  auto getOption = [&](const char *name, const std::string &otherwise) {
    return session.GetConfigEntryOrDefault(
        ("ep." + StringRef(kName).lower() + "." + name).c_str(), otherwise);
  };
  // ONNX Runtime does not tell the size of its pool.
  constexpr unsigned kMaxThreads = 64;
  unsigned cores =
      std::min(hardware_concurrency().compute_thread_count(), kMaxThreads);
  SmallString<128> folder;
  if (sys::path::cache_directory(folder))
    sys::path::append(folder, "fuse", "onnxruntime");
  return Cache(getOption("cache", folder.str().str()),
               {{"activations", getOption("activations", "f32")},
                {"conv", getOption("conv", "direct")},
                {"parallel-for", "1"},
                {"threads", getOption("threads", std::to_string(cores))},
                {"weights", getOption("weights", "auto")}});
}

namespace {
/// One for each session.
class Provider : public OrtEp {
public:
  Provider(Ort::ConstSessionOptions options, const OrtLogger *logger,
           bool knowsScalars);

private:
  void log(OrtLoggingLevel level, const std::string &message) const {
    logger.LogMessage(level, "Fuse", 0, kName, message.c_str());
  }
  void claim(Ort::ConstGraph source, OrtEpGraphSupportInfo *claims);
  Kernel *createKernel(Ort::ConstNode fused);

  Cache cache;
  Ort::Logger logger;
  bool knowsScalars;
  /// A claim cannot be given back, so parts are compiled before it. They wait
  /// here, under the name of each output.
  StringMap<Model> claimed;
};

struct Factory : OrtEpFactory {
  explicit Factory(bool knowsScalars);
  bool knowsScalars;
};
} // namespace

void Provider::claim(Ort::ConstGraph source, OrtEpGraphSupportInfo *claims) {
  Graph graph(source, knowsScalars);
  std::vector<Part> parts =
      chooseParts(graph, [&](const Graph::Node &node, StringRef reason) {
        log(ORT_LOGGING_LEVEL_INFO,
            formatv("Fuse leaves node '{0}' ({1}): {2}", node.source.GetName(),
                    node.proto.op_type(), reason));
      });
  for (const Part &part : parts) {
    std::vector<const OrtNode *> nodes;
    for (unsigned position : part)
      nodes.push_back(graph.getNodes()[position].source);
    std::string what = formatv("{0} nodes up to '{1}'", part.size(),
                               graph.getNodes()[part.back()].proto.output(0));
    try {
      auto [model, wasSaved] =
          cache.compile(graph.serialize(part, /*withWeights=*/true),
                        [&](const std::string &warning) {
                          log(ORT_LOGGING_LEVEL_WARNING, "Fuse " + warning);
                        });
      OrtNodeFusionOptions fusion{kApiVersion,
                                  /*drop_constant_initializers=*/true};
      Ort::ThrowOnError(Ort::GetEpApi().EpGraphSupportInfo_AddNodesToFuse(
          claims, nodes.data(), nodes.size(), &fusion));
      for (intptr_t index = fuseModelGetNumInputs(model.get());
           const char *name = fuseModelGetBufferName(model.get(), index);
           ++index)
        claimed[name] = model;
      log(ORT_LOGGING_LEVEL_INFO,
          formatv("Fuse takes {0}, {1}", what,
                  wasSaved ? "from its cache" : "compiled now"));
    } catch (const std::exception &error) {
      log(ORT_LOGGING_LEVEL_WARNING,
          formatv("Fuse leaves {0}, which it cannot compile: {1}", what,
                  error.what()));
    }
  }
}

Kernel *Provider::createKernel(Ort::ConstNode fused) {
  Model model = claimed.lookup(fused.GetOutputs().at(0).GetName());
  if (!model)
    throw std::logic_error("it was asked for nodes that it did not claim");
  return new Kernel(model, fused);
}

Provider::Provider(Ort::ConstSessionOptions options, const OrtLogger *logger,
                   bool knowsScalars)
    : OrtEp{}, cache(createCache(options)), logger(logger),
      knowsScalars(knowsScalars) {
  ort_version_supported = kApiVersion;
  GetName = [](const OrtEp *) noexcept { return kName; };
  GetPreferredDataLayout = [](OrtEp *,
                              OrtEpDataLayout *layout) noexcept -> OrtStatus * {
    *layout = OrtEpDataLayout_NCHW;
    return nullptr;
  };
  GetCapability = [](OrtEp *self, const OrtGraph *graph,
                     OrtEpGraphSupportInfo *claims) noexcept -> OrtStatus * {
    auto &provider = *static_cast<Provider *>(self);
    // The model must run without Fuse, whatever goes wrong.
    Ort::Status status(
        catchErrors([&] { provider.claim(Ort::ConstGraph(graph), claims); }));
    if (!status.IsOK())
      provider.log(ORT_LOGGING_LEVEL_WARNING, status.GetErrorMessage());
    return nullptr;
  };
  Compile = [](OrtEp *self, const OrtGraph **, const OrtNode **fused,
               size_t count, OrtNodeComputeInfo **kernels,
               OrtNode **) noexcept {
    return catchErrors([&] {
      for (size_t index = 0; index < count; ++index)
        kernels[index] = static_cast<Provider *>(self)->createKernel(
            Ort::ConstNode(fused[index]));
    });
  };
  ReleaseNodeComputeInfos = [](OrtEp *, OrtNodeComputeInfo **kernels,
                               size_t count) noexcept {
    for (OrtNodeComputeInfo *kernel : ArrayRef(kernels, count))
      delete static_cast<Kernel *>(kernel);
  };
}

Factory::Factory(bool knowsScalars)
    : OrtEpFactory{}, knowsScalars(knowsScalars) {
  ort_version_supported = kApiVersion;
  GetName = [](const OrtEpFactory *) noexcept { return kName; };
  GetVendor = [](const OrtEpFactory *) noexcept { return "Fuse"; };
  GetVendorId = [](const OrtEpFactory *) noexcept { return 0U; };
  GetVersion = [](const OrtEpFactory *) noexcept { return FUSE_VERSION; };
  IsStreamAware = [](const OrtEpFactory *) noexcept { return false; };
  CreateDataTransfer =
      [](OrtEpFactory *,
         OrtDataTransferImpl **transfer) noexcept -> OrtStatus * {
    *transfer = nullptr;
    return nullptr;
  };
  GetSupportedDevices = [](OrtEpFactory *self,
                           const OrtHardwareDevice *const *devices,
                           size_t count, OrtEpDevice **supported, size_t room,
                           size_t *numSupported) noexcept -> OrtStatus * {
    *numSupported = 0;
    for (const OrtHardwareDevice *device : ArrayRef(devices, count))
      if (room > 0 && Ort::GetApi().HardwareDevice_Type(device) ==
                          OrtHardwareDeviceType_CPU)
        return Ort::GetEpApi().CreateEpDevice(self, device, nullptr, nullptr,
                                              &supported[(*numSupported)++]);
    return nullptr;
  };
  CreateEp = [](OrtEpFactory *self, const OrtHardwareDevice *const *,
                const OrtKeyValuePairs *const *, size_t,
                const OrtSessionOptions *options, const OrtLogger *logger,
                OrtEp **provider) noexcept {
    return catchErrors([&] {
      *provider = new Provider(Ort::ConstSessionOptions(options), logger,
                               static_cast<Factory *>(self)->knowsScalars);
    });
  };
  ReleaseEp = [](OrtEpFactory *, OrtEp *provider) noexcept {
    delete static_cast<Provider *>(provider);
  };
}

// NOLINTBEGIN(readability-identifier-naming)

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT OrtStatus *
CreateEpFactories(const char *, const OrtApiBase *base, const OrtLogger *,
                  OrtEpFactory **factories, size_t room, size_t *count) {
  // `HasShape` came with 1.24.
  constexpr uint32_t kScalarsVersion = 24;
  VersionTuple version;
  bool knowsScalars = !version.tryParse(base->GetVersionString()) &&
                      version >= VersionTuple(1, kScalarsVersion);
  const OrtApi *api =
      base->GetApi(knowsScalars ? kScalarsVersion : kApiVersion);
  if (!api)
    return base->GetApi(1)->CreateStatus(
        ORT_FAIL, "Fuse needs ONNX Runtime 1.23 or later");
  Ort::InitApi(api);
  *count = std::min<size_t>(room, 1);
  if (*count != 0)
    *factories = new Factory(knowsScalars);
  return nullptr;
}

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT OrtStatus *
ReleaseEpFactory(OrtEpFactory *factory) {
  delete static_cast<Factory *>(factory);
  return nullptr;
}

// NOLINTEND(readability-identifier-naming)
