// Runs one block of a kernel of the PTX on standard input. Its parameter points
// to 4096 bytes of zeros. Prints the first word that it leaves there.
//
// Usage: launch KERNEL THREADS SHARED_BYTES

#include <stdio.h>
#include <stdlib.h>

int cuInit(unsigned);
int cuDevicePrimaryCtxRetain(void **, int);
int cuCtxSetCurrent(void *);
int cuModuleLoadData(void **, const char *);
int cuModuleGetFunction(void **, void *, const char *);
int cuLaunchKernel(void *, unsigned, unsigned, unsigned, unsigned, unsigned,
                   unsigned, unsigned, void *, void **, void **);
// NOLINTBEGIN(readability-identifier-naming)
int cuMemAlloc_v2(void **, size_t);
int cuMemsetD8_v2(void *, unsigned char, size_t);
int cuMemcpyDtoH_v2(void *, const void *, size_t);
// NOLINTEND(readability-identifier-naming)

int main(int argc, char **argv) {
  static char ptx[1 << 20];
  void *context, *module, *kernel, *memory, *parameters[] = {&memory};
  int word;
  if (argc != 4 || !fread(ptx, 1, sizeof ptx - 1, stdin) || cuInit(0) ||
      cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
      cuModuleLoadData(&module, ptx) ||
      cuModuleGetFunction(&kernel, module, argv[1]) ||
      cuMemAlloc_v2(&memory, 4096) || cuMemsetD8_v2(memory, 0, 4096) ||
      cuLaunchKernel(kernel, 1, 1, 1, atoi(argv[2]), 1, 1, atoi(argv[3]), NULL,
                     parameters, NULL) ||
      cuMemcpyDtoH_v2(&word, memory, sizeof word))
    return 1;
  printf("first word: %d\n", word);
  return 0;
}
