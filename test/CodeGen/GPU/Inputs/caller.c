#include "pick.h"

#include <assert.h>
#include <pthread.h>

int cuInit(unsigned);
int cuDevicePrimaryCtxRetain(void **, int);
int cuCtxSetCurrent(void *);
int cuStreamSynchronize(void *);
// NOLINTBEGIN(readability-identifier-naming)
int cuMemAlloc_v2(void *, size_t);
int cuMemFree_v2(void *);
int cuMemcpyHtoD_v2(void *, const void *, size_t);
int cuMemcpyDtoH_v2(void *, const void *, size_t);
// NOLINTEND(readability-identifier-naming)

static int32_t *indices;
static float *picked;

/// A new thread has no context.
static void *callWithoutContext(void *unused) {
  assert(pick(indices, picked, 2, NULL) == pick_SUCCESS);
  return unused;
}

static void expect(float first, float second) {
  float got[2];
  assert(!cuMemcpyDtoH_v2(got, picked, sizeof got));
  assert(got[0] == first && got[1] == second);
}

int main(void) {
  void *context;
  const int32_t given[] = {2, 0, 1, 3};
  assert(!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) &&
         !cuCtxSetCurrent(context));
  assert(!cuMemAlloc_v2(&indices, sizeof given) &&
         !cuMemAlloc_v2(&picked, 4 * sizeof *picked));
  assert(!cuMemcpyHtoD_v2(indices, given, sizeof given));

  pthread_t thread;
  assert(!pthread_create(&thread, NULL, callWithoutContext, NULL) &&
         !pthread_join(thread, NULL));
  expect(12, 10);
  assert(pick(indices, picked, 4, NULL) == pick_CHECK_FAILED);
  assert(pick(indices, picked, -1, NULL) == pick_BAD_SIZE);
  assert(pick(indices, picked, 0, NULL) == pick_SUCCESS);

  // The model comes back after it is released.
  pick_release();
  assert(pick_on_stream(indices + 1, picked, 2, NULL, NULL) == pick_SUCCESS &&
         !cuStreamSynchronize(NULL));
  expect(10, 11);
  pick_release();
  return cuMemFree_v2(indices) || cuMemFree_v2(picked);
}
