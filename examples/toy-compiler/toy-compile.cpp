//===- toy-compile.cpp - A compiler that lowers through Fuse --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Usage: toy-compile MODEL.mlir OUTPUT.o

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Driver/Compiler.h"
#include "fuse/Driver/Files.h"
#include "fuse/Driver/Registration.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace toy {
/// relu(x @ weights + bias). A real dialect would declare its ops in ODS.
struct LayerOp : Op<LayerOp, OpTrait::NOperands<3>::Impl, OpTrait::OneResult> {
  using Op::Op;
  static StringRef getOperationName() { return "toy.layer"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
};

struct ToyDialect : Dialect {
  explicit ToyDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<ToyDialect>()) {
    addOperations<LayerOp>();
  }
  static StringRef getDialectNamespace() { return "toy"; }
};
} // namespace toy

static LogicalResult lowerLayer(toy::LayerOp layer, PatternRewriter &rewriter) {
  Type type = layer->getResult(0).getType();
  Value product = fuse::MatmulOp::create(
      rewriter, layer.getLoc(), type, layer.getOperand(0), layer.getOperand(1));
  Value biased = fuse::AddOp::create(rewriter, layer.getLoc(), type, product,
                                     layer.getOperand(2));
  rewriter.replaceOpWithNewOp<fuse::ReluOp>(layer, type, biased);
  return success();
}

int main(int argc, char **argv) {
  llvm::ExitOnError check("toy-compile: ");
  if (argc != 3)
    check(llvm::createStringError("usage: toy-compile MODEL.mlir OUTPUT.o"));
  DialectRegistry registry;
  fuse::registerEverything(registry);
  MLIRContext context(registry);
  context.loadDialect<fuse::FuseDialect, toy::ToyDialect>();

  OwningOpRef<ModuleOp> model = check(fuse::loadModel(argv[1], context));
  RewritePatternSet patterns(&context);
  patterns.add(lowerLayer);
  walkAndApplyPatterns(*model, std::move(patterns));

  fuse::Program program = check(fuse::compile(std::move(model), {}));
  check(fuse::writeFiles(fuse::OutputFile{
      argv[2], check(fuse::emit(program, fuse::OutputKind::Object))}));
  return 0;
}
