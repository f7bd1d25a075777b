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

static void testNames(void) {
  FuseModel *model =
      compile("func.func @f(%a: tensor<?x?xf32> {fuse.name = \"square\", "
              "fuse.size_names = [\"n\", \"n\"]}) -> tensor<?x?xf32> {\n"
              "  return %a : tensor<?x?xf32>\n}");
  printf("'%s' to '%s', %d size: %s, %s\n", fuseModelGetBufferName(model, 0),
         fuseModelGetBufferName(model, 1), (int)fuseModelGetNumSizes(model),
         fuseModelGetSizeName(model, 0),
         fuseModelGetSizeName(model, 1) || fuseModelGetBufferName(model, -1)
             ? "more"
             : "no more");
  fuseModelDestroy(model);
}

static void testOnnx(void) {
  // y = Neg(x), over a size called n.
  static const char bytes[] =
      "\10\10:"
      "\64\12\13\12\1x\22\1y\42\3Neg\22\1gZ\20\12\1x\22\13\12\11\10\1\22\5\12\3"
      "\22\1nb\20\12\1y\22\13\12\11\10\1\22\5\12\3\22\1nB\4\12\0\20\15";
  FuseModel *model = fuseModelCompileOnnx(bytes, sizeof bytes - 1, "neg.onnx");
  float x[] = {1, -2}, y[2];
  void *buffers[] = {x, y};
  int64_t n = 2;
  if (fuseModelRun(model, buffers, &n, NULL) == 0)
    printf("onnx: %s is %g %g\n", fuseModelGetBufferName(model, 1), y[0], y[1]);
  else
    printf("onnx: %s\n", fuseModelGetError(model));
  fuseModelDestroy(model);
}

static void testError(void) {
  FuseModel *model = compile("func.func @f() {\n  fuse.nothing\n}");
  printf("%s\n%s\n", fuseModelGetError(model),
         fuseStatusGetMessage(fuseModelRun(model, NULL, NULL, NULL)));
  fuseModelDestroy(model);
}

static void runBackwards(void *tasks, size_t count,
                         void (*task)(void *, size_t), void *data) {
  *(size_t *)tasks += count;
  while (count--)
    task(data, count);
}

static void testSavedInPool(void) {
  FuseOptions *options = fuseOptionsCreate();
  puts(fuseOptionsSet(options, "speed", "11"));
  puts(fuseOptionsSet(options, "conv", "fast"));
  if (fuseOptionsSet(options, "threads", "3") ||
      fuseOptionsSet(options, "parallel-for", "1") ||
      fuseOptionsSet(options, "size-hint", "size0=300"))
    puts("a good option was refused");
  const char *text =
      "func.func @f(%x: tensor<?x256xf32>) -> tensor<?x256xf32> {\n"
      "  %w = arith.constant dense<0.5> : tensor<256x256xf32>\n"
      "  %y = fuse.matmul %x, %w : (tensor<?x256xf32>, tensor<256x256xf32>) -> "
      "tensor<?x256xf32>\n"
      "  return %y : tensor<?x256xf32>\n}";
  FuseModel *compiled =
      fuseModelCompileWithOptions(text, strlen(text), "f.mlir", options);
  fuseOptionsDestroy(options);
  MlirStringRef saved = fuseModelSave(compiled);
  FuseModel *model = fuseModelLoad(saved.data, saved.length);
  FuseModel *cut = fuseModelLoad(saved.data, saved.length - 1);
  puts(fuseModelGetError(cut));
  fuseModelDestroy(cut);
  fuseModelDestroy(compiled);

  static float x[300][256], y[300][256];
  for (int row = 0; row < 300; ++row)
    x[row][row % 256] = (float)row;
  void *buffers[] = {x, y};
  int64_t dims[] = {300, 256}, wrong[] = {300, 255}, rows = 0;
  puts(fuseStatusGetMessage(fuseModelGetSizes(model, wrong, &rows)));
  size_t tasks = 0;
  int failures =
      fuseModelGetSizes(model, dims, &rows) |
      fuseModelRunInParallel(model, buffers, &rows, NULL, runBackwards, &tasks);
  for (int index = 0; index < 300 * 256; ++index)
    failures += y[index / 256][index % 256] != (float)(index >> 8) / 2;
  printf("pool: %d tasks, %d failures\n", (int)tasks, failures);
  fuseModelDestroy(model);
}

static void printObstacle(void *context, const char *node, const char *reason) {
  printf("obstacle: %s: %s\n", node ? node : "the model", reason);
}

static void testObstacles(void) {
  // y = Det(x)
  static const char bytes[] =
      "\10\10:"
      "\64\12\13\12\1x\22\1y\42\3Det\22\1gZ\20\12\1x\22\13\12\11\10\1\22\5\12\3"
      "\22\1nb\20\12\1y\22\13\12\11\10\1\22\5\12\3\22\1nB\4\12\0\20\15";
  fuseOnnxFindObstacles(bytes, sizeof bytes - 1, "det.onnx", printObstacle,
                        NULL);
  fuseOnnxFindObstacles(bytes, 9, "cut.onnx", printObstacle, NULL);
}

int main(void) {
  testDialect();
  testRun();
  testNames();
  testOnnx();
  testError();
  testSavedInPool();
  testObstacles();
  return 0;
}
