//===- Runtime.c - What a model needs of the CUDA driver ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The build turns this file into the LLVM dialect, and each model for a GPU
// gets a private copy. It includes nothing, so that one copy suits every
// target.

typedef __INT64_TYPE__ Int;
typedef void *Pointer;

Pointer calloc(unsigned long, unsigned long);
void free(Pointer);
Pointer dlopen(const char *, int);
Pointer dlsym(Pointer, const char *);
// NOLINTBEGIN(readability-identifier-naming)
int pthread_mutex_lock(Pointer);
int pthread_mutex_unlock(Pointer);
// NOLINTEND(readability-identifier-naming)

/// Those of fuse/CodeGen/Runtime.h.
enum { Success = 0, OutOfMemory = 3, NoDevice = 6, DeviceFailed = 7 };

#define DRIVER_FUNCTIONS(X)                                                    \
  X(cuInit, unsigned)                                                          \
  X(cuDeviceGet, int *, int)                                                   \
  X(cuDevicePrimaryCtxRetain, Pointer *, int)                                  \
  X(cuDevicePrimaryCtxRelease_v2, int)                                         \
  X(cuCtxGetCurrent, Pointer *)                                                \
  X(cuCtxPushCurrent_v2, Pointer)                                              \
  X(cuCtxPopCurrent_v2, Pointer *)                                             \
  X(cuCtxSynchronize, void)                                                    \
  X(cuStreamSynchronize, Pointer)                                              \
  X(cuModuleLoadData, Pointer *, const char *)                                 \
  X(cuModuleUnload, Pointer)                                                   \
  X(cuModuleGetFunction, Pointer *, Pointer, const char *)                     \
  X(cuFuncSetAttribute, Pointer, int, int)                                     \
  X(cuLaunchKernel, Pointer, unsigned, unsigned, unsigned, unsigned, unsigned, \
    unsigned, unsigned, Pointer, Pointer *, Pointer *)                         \
  X(cuMemAlloc_v2, Pointer *, Int)                                             \
  X(cuMemFree_v2, Pointer)                                                     \
  X(cuMemAllocAsync, Pointer *, Int, Pointer)                                  \
  X(cuMemFreeAsync, Pointer, Pointer)                                          \
  X(cuMemsetD8Async, Pointer, unsigned char, Int, Pointer)                     \
  X(cuMemcpyHtoDAsync_v2, Pointer, Pointer, Int, Pointer)                      \
  X(cuMemcpyDtoHAsync_v2, Pointer, Pointer, Int, Pointer)

static struct {
#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
  DRIVER_FUNCTIONS(DECLARE)
} driver;

/// What a context holds of the model. Kernels and weights arrive at their first
/// use.
typedef struct Loaded {
  struct Loaded *next;
  Pointer context, module;
  Int numSlots;
  struct {
    Pointer kernel, weights;
  } slots[];
} Loaded;

/// One call of the model, on its caller's stack. After the first failure, all
/// functions do nothing.
typedef struct {
  Loaded *loaded;
  Pointer stream, ownWorkspace, verdict;
  int status, hasPushed;
} Call;
_Static_assert(sizeof(Call) <= 64, "its callers allocate so much");

/// Guards all that follows. Zeros are an unlocked mutex.
static Int mutex[8];
static int isOpen, firstDevice;
static Pointer primary;
static Loaded *allLoaded;

/// Records the driver's `error`, and returns whether all is well so far.
static int check(Call *call, int error) {
  enum {
    NoMemory = 2,
    Stub = 34,
    OldDriver = 35,
    NoGpu = 100,
    NoBinary = 209,
    NewerPtx = 222
  };
  if (error && !call->status)
    call->status = error == NoMemory ? OutOfMemory
                   : error == Stub || error == OldDriver || error == NoGpu ||
                           error == NoBinary || error == NewerPtx
                       ? NoDevice
                       : DeviceFailed;
  return !call->status;
}

static int openDriver(void) {
  enum { BindNow = 2 };
  Pointer library = dlopen("libcuda.so.1", BindNow);
  if (!library)
    return 0;
#define LOOK_UP(name, ...)                                                     \
  if (!(*(Pointer *)&driver.name = dlsym(library, #name)))                     \
    return 0;
  DRIVER_FUNCTIONS(LOOK_UP)
  return !driver.cuInit(0) && !driver.cuDeviceGet(&firstDevice, 0);
}

static Loaded *load(Call *call, const char *ptx, Int numSlots) {
  Pointer context = 0;
  if (!isOpen && !(isOpen = openDriver())) {
    call->status = NoDevice;
    return 0;
  }
  if (!check(call, driver.cuCtxGetCurrent(&context)))
    return 0;
  if (!context) {
    if ((!primary && !check(call, driver.cuDevicePrimaryCtxRetain(
                                      &primary, firstDevice))) ||
        !check(call, driver.cuCtxPushCurrent_v2(primary)))
      return 0;
    context = primary;
    call->hasPushed = 1;
  }
  for (Loaded *known = allLoaded; known; known = known->next)
    if (known->context == context)
      return known;

  Loaded *loaded =
      calloc(1, sizeof(Loaded) + numSlots * sizeof loaded->slots[0]);
  if (!loaded) {
    call->status = OutOfMemory;
    return 0;
  }
  if (!check(call, driver.cuModuleLoadData(&loaded->module, ptx))) {
    free(loaded);
    return 0;
  }
  loaded->context = context;
  loaded->numSlots = numSlots;
  loaded->next = allLoaded;
  return allLoaded = loaded;
}

/// Returns the workspace to use.
Pointer begin(Call *call, const char *ptx, Int numSlots, Pointer stream,
              Pointer workspace, Int bytes) {
  *call = (Call){.stream = stream};
  pthread_mutex_lock(mutex);
  call->loaded = load(call, ptx, numSlots);
  pthread_mutex_unlock(mutex);
  if (call->status || workspace || !bytes)
    return workspace;
  check(call, driver.cuMemAllocAsync(&call->ownWorkspace, bytes, stream));
  return call->ownWorkspace;
}

/// Returns the device's copy of constant bytes.
Pointer getWeights(Call *call, Int slot, Pointer bytes, Int count) {
  if (call->status)
    return 0;
  pthread_mutex_lock(mutex);
  Pointer *known = &call->loaded->slots[slot].weights, copy = *known;
  // Calls on other streams will use it without waiting.
  if (!copy && check(call, driver.cuMemAlloc_v2(&copy, count ? count : 1))) {
    if (check(call,
              driver.cuMemcpyHtoDAsync_v2(copy, bytes, count, call->stream)) &&
        check(call, driver.cuStreamSynchronize(call->stream)))
      *known = copy;
    else
      driver.cuMemFree_v2(copy);
  }
  pthread_mutex_unlock(mutex);
  return copy;
}

/// Returns the word in which kernels report a failed check.
Pointer getVerdict(Call *call) {
  if (!call->status && !call->verdict &&
      check(call,
            driver.cuMemAllocAsync(&call->verdict, sizeof(int), call->stream)))
    check(call,
          driver.cuMemsetD8Async(call->verdict, 0, sizeof(int), call->stream));
  return call->verdict;
}

void launch(Call *call, Int slot, const char *name, Int blocks, Int threads,
            int sharedBytes, Pointer *parameters) {
  enum { MaxDynamicSharedBytes = 8 };
  if (call->status || blocks == 0)
    return;
  pthread_mutex_lock(mutex);
  Pointer *known = &call->loaded->slots[slot].kernel, kernel = *known;
  if (!kernel &&
      check(call,
            driver.cuModuleGetFunction(&kernel, call->loaded->module, name)) &&
      check(call, driver.cuFuncSetAttribute(kernel, MaxDynamicSharedBytes,
                                            sharedBytes)))
    *known = kernel;
  pthread_mutex_unlock(mutex);
  if (blocks > __INT32_MAX__)
    call->status = DeviceFailed;
  if (!call->status)
    check(call,
          driver.cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1,
                                sharedBytes, call->stream, parameters, 0));
}

// These three return whether the call may go on.

_Bool copyToHost(Call *call, Pointer host, Pointer device, Int bytes) {
  return !call->status &&
         check(call, driver.cuMemcpyDtoHAsync_v2(host, device, bytes,
                                                 call->stream)) &&
         check(call, driver.cuStreamSynchronize(call->stream));
}

_Bool copyToDevice(Call *call, Pointer host, Pointer device, Int bytes) {
  return !call->status && check(call, driver.cuMemcpyHtoDAsync_v2(
                                          device, host, bytes, call->stream));
}

_Bool waitForAll(Call *call) {
  return !call->status && check(call, driver.cuCtxSynchronize());
}

/// Returns the status of a call whose body gave `status`.
int end(Call *call, int status, int waits) {
  int verdict = Success;
  if (waits && call->verdict)
    copyToHost(call, &verdict, call->verdict, sizeof verdict);
  if (call->verdict)
    check(call, driver.cuMemFreeAsync(call->verdict, call->stream));
  if (call->ownWorkspace)
    check(call, driver.cuMemFreeAsync(call->ownWorkspace, call->stream));
  if (waits && call->loaded)
    check(call, driver.cuStreamSynchronize(call->stream));
  Pointer context;
  if (call->hasPushed)
    driver.cuCtxPopCurrent_v2(&context);
  return call->status ? call->status : status ? status : verdict;
}

void release(void) {
  pthread_mutex_lock(mutex);
  while (allLoaded) {
    Loaded *loaded = allLoaded;
    allLoaded = loaded->next;
    if (!driver.cuCtxPushCurrent_v2(loaded->context)) {
      driver.cuCtxSynchronize();
      for (Int slot = 0; slot < loaded->numSlots; ++slot)
        if (loaded->slots[slot].weights)
          driver.cuMemFree_v2(loaded->slots[slot].weights);
      driver.cuModuleUnload(loaded->module);
      driver.cuCtxPopCurrent_v2(&loaded->context);
    }
    free(loaded);
  }
  if (primary)
    driver.cuDevicePrimaryCtxRelease_v2(firstDevice);
  primary = 0;
  pthread_mutex_unlock(mutex);
}
