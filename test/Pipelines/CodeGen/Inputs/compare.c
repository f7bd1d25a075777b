// Runs two builds of attend.mlir, and fails unless they agree.

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef int Model(const float *x, const float *keys, const float *values,
                  float *y, int64_t rows, void *workspace);
Model model, reference;

enum { Rows = 1001, Results = Rows * 20 };

int main(void) {
  static float data[Rows * 4], got[Results], wanted[Results];
  for (int i = 0; i < Rows * 4; ++i)
    data[i] = (float)(rand() % 33 - 16) / 16;
  if (model(data, data + 1, data + 2, got, Rows, NULL) != 0 ||
      reference(data, data + 1, data + 2, wanted, Rows, NULL) != 0)
    return 1;
  for (int i = 0; i < Results; ++i) {
    if (!(fabsf(got[i] - wanted[i]) <= 1e-4F)) {
      printf("element %d is %g, not %g\n", i, got[i], wanted[i]);
      return 1;
    }
  }
  return 0;
}
