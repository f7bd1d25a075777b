// Gives attend.mlir, in MLIR's calling convention, the one of fuse-compile.

#include <stdint.h>

#define MATRIX                                                                 \
  const float *, const float *, int64_t, int64_t, int64_t, int64_t, int64_t
#define VIEW(data, rows, columns) data, data, 0, rows, columns, columns, 1

void hosted(MATRIX, MATRIX, MATRIX, MATRIX);

int model(const float *x, const float *keys, const float *values, float *y,
          int64_t rows, void *workspace) {
  hosted(VIEW(x, rows, 4), VIEW(keys, 40, 10), VIEW(values, 40, 20),
         VIEW(y, rows, 20));
  return 0;
}
