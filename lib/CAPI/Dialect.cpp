//===- Dialect.cpp - Registers Fuse through MLIR's C API ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse-c/Dialect.h"

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Pipelines/Registration.h"
#include "mlir/CAPI/Registration.h"

using namespace mlir;

static void insertDialect(MlirDialectRegistry registry) {
  fuse::registerDialect(*unwrap(registry));
}

static MlirDialect loadDialect(MlirContext context) {
  DialectRegistry registry;
  fuse::registerDialect(registry);
  unwrap(context)->appendDialectRegistry(registry);
  return wrap(unwrap(context)->getOrLoadDialect<fuse::FuseDialect>());
}

static MlirStringRef getNamespace() {
  return wrap(fuse::FuseDialect::getDialectNamespace());
}

// Upstream's macro would register the dialect without its interfaces.
// NOLINTNEXTLINE(readability-identifier-naming)
MlirDialectHandle mlirGetDialectHandle__fuse__() {
  static const MlirDialectRegistrationHooks hooks = {insertDialect, loadDialect,
                                                     getNamespace};
  return {&hooks};
}

void mlirRegisterFusePasses() { fuse::registerPasses(); }
