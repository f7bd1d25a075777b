//===- CApiTest.c - Uses the C API ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse-c/Dialect.h"
#include "fuse-c/Model.h"

#include <stdio.h>
#include <string.h>

static FuseModel *compile(const char *source) {
  return fuseModelCompile(source, strlen(source), NULL);
}

static void testDialect(void) {
  MlirContext context = mlirContextCreate();
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__fuse__(), context);
  mlirRegisterFusePasses();
  printf("registered: %d\n",
         mlirContextIsRegisteredOperation(
             context, mlirStringRefCreateFromCString("fuse.gemm")));
  mlirContextDestroy(context);
}

static void testRun(void) {
  FuseModel *model = compile("func.func @f(%a: tensor<?x2xf32>, %b: "
                             "tensor<2xf32>) -> tensor<?xf32> {\n"
                             "  %y = fuse.matmul %a, %b : (tensor<?x2xf32>, "
                             "tensor<2xf32>) -> tensor<?xf32>\n"
                             "  return %y : tensor<?xf32>\n}");
  const FuseTensorType *type = fuseModelGetBufferType(model, 0);
  printf("%d in, %d out, first %s[%d][%d], %s\n",
         (int)fuseModelGetNumInputs(model), (int)fuseModelGetNumOutputs(model),
         type->elementType, (int)type->sizes[0], (int)type->sizes[1],
         fuseModelGetBufferType(model, 3) || fuseModelGetError(model)
             ? "more"
             : "no more");

  float a[] = {1, 2, 3, 4}, b[] = {10, 1}, y[2];
  void *buffers[] = {a, b, y};
  int64_t rows = 2, dim = 0;
  int status = fuseModelGetOutputShapes(model, &rows, &dim) |
               fuseModelRun(model, buffers, &rows, NULL);
  printf("%s: %d rows, %g %g\n", fuseStatusGetMessage(status), (int)dim, y[0],
         y[1]);
  rows = -1;
  printf("%s: %d\n",
         fuseStatusGetMessage(fuseModelRun(model, buffers, &rows, NULL)),
         fuseModelGetWorkspaceSize(model, &rows) == SIZE_MAX);
  fuseModelDestroy(model);
}

static void testError(void) {
  FuseModel *model = compile("func.func @f() {\n  fuse.nothing\n}");
  printf("%s\n%s\n", fuseModelGetError(model),
         fuseStatusGetMessage(fuseModelRun(model, NULL, NULL, NULL)));
  fuseModelDestroy(model);
}

int main(void) {
  testDialect();
  testRun();
  testError();
  return 0;
}
