//===- toy-compile.cpp - A compiler that lowers through Fuse --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Usage: toy-compile MODEL.mlir OUTPUT.o

#include "Toy.h"
#include "fuse/Driver/Compiler.h"
#include "fuse/Driver/Files.h"
#include "fuse/Driver/Registration.h"

using namespace mlir;

int main(int argc, char **argv) {
  llvm::ExitOnError check("toy-compile: ");
  if (argc != 3)
    check(llvm::createStringError("usage: toy-compile MODEL.mlir OUTPUT.o"));
  DialectRegistry registry;
  fuse::registerEverything(registry);
  MLIRContext context(registry);
  context.loadDialect<fuse::FuseDialect, toy::ToyDialect>();

  OwningOpRef<ModuleOp> model = check(fuse::loadModel(argv[1], context));
  toy::lowerToFuse(*model);

  fuse::Program program = check(fuse::compile(std::move(model), {}));
  check(fuse::writeFiles(fuse::OutputFile{
      argv[2], check(fuse::emit(program, fuse::OutputKind::Object))}));
  return 0;
}
