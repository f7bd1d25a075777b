//===- Target.cpp - Resolves a triple, a CPU and features -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Target/Target.h"

#include "Target/Architecture.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

static void initializeBackends() {
  [[maybe_unused]] static const bool once = [] {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
    return true;
  }();
}

static bool isKnownFeature(const MCSubtargetInfo &info, StringRef name) {
  return any_of(
      info.getAllProcessorFeatures(),
      [&](const SubtargetFeatureKV &known) { return name == known.Key; });
}

/// A virtual machine may lack features that its CPU's name implies.
static SmallVector<std::string> getHostFeatures(const MCSubtargetInfo &info) {
  SmallVector<std::string> features;
  for (const auto &feature : sys::getHostCPUFeatures())
    if (isKnownFeature(info, feature.getKey()))
      features.push_back(
          ((feature.getValue() ? "+" : "-") + feature.getKey()).str());
  sort(features);
  return features;
}

Expected<mlir::fuse::Target>
mlir::fuse::Target::get(StringRef triple, StringRef cpu, StringRef features) {
  initializeBackends();
  Target target;
  Triple host(sys::getProcessTriple());
  target.triple = triple.empty() ? host : Triple(Triple::normalize(triple));

  std::string ignored;
  const llvm::Target *backend =
      TargetRegistry::lookupTarget(target.triple, ignored);
  const Architecture *architecture = Architecture::find(target.triple);
  if (!backend || !architecture)
    return createStringError("unsupported target '" +
                             (triple.empty() ? StringRef(host.str()) : triple) +
                             "': Fuse compiles for x86_64 and aarch64");

  std::unique_ptr<MCSubtargetInfo> info(
      backend->createMCSubtargetInfo(target.triple, "", ""));
  SmallVector<std::string> changes;
  if (cpu == "native" || (cpu.empty() && triple.empty())) {
    if (architecture->type != host.getArch())
      return createStringError("this machine's CPU cannot run '" + triple +
                               "'");
    target.cpu = sys::getHostCPUName().str();
    changes = getHostFeatures(*info);
  } else {
    StringRef baseline = target.triple.isOSDarwin() ? architecture->darwinCpu
                                                    : architecture->baselineCpu;
    target.cpu = cpu.empty() ? baseline : cpu;
  }
  if (!info->isCPUStringValid(target.cpu))
    return createStringError("unknown CPU '" + target.cpu + "' for " +
                             target.triple.str());

  for (StringRef feature : split(features, ',')) {
    feature = feature.trim();
    if (feature.empty())
      continue;
    if (!feature.starts_with("+") && !feature.starts_with("-"))
      return createStringError("the feature '" + feature +
                               "' must start with + or -");
    if (!isKnownFeature(*info, feature.drop_front()))
      return createStringError("unknown feature '" + feature.drop_front() +
                               "' for " + target.triple.str());
    changes.push_back(feature.str());
  }
  target.features = join(changes, ",");

  info.reset(backend->createMCSubtargetInfo(target.triple, target.cpu,
                                            target.features));
  // The empty name stands for what every CPU of an architecture has.
  target.enabled.insert("");
  for (const SubtargetFeatureKV &feature : info->getEnabledProcessorFeatures())
    target.enabled.insert(feature.Key);
  if (!target.has(architecture->wideFeature))
    return createStringError("the CPU '" + target.cpu +
                             "' cannot run 64-bit code");
  return target;
}

mlir::fuse::Target mlir::fuse::Target::getBaseline() const {
  return cantFail(
      get(triple.str(), "", Architecture::of(*this).baselineFeatures));
}
