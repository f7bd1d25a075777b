//===- Harness.c - Calls a model once, behind guard pages -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The driver holds this file as text, and compiles it for the emulated machine.
// It defines NAME as the entry point's name in quotes, NUM_SIZES and SIZES.
//
// Usage: harness REQUEST REPLY. Both files hold 64-bit words and raw tensors:
//   request: the sizes; the numbers of inputs, outputs and output dimensions;
//            each input's byte count and bytes; each output's rank and element
//            width in bits
//   reply:   AT_HWCAP and AT_HWCAP2; the status; if that is 0, the output
//            dimensions, then the outputs

#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

// SIZES(X) is X(0), X(1) and so on, with a comma after each.
#define PARAMETER(index) int64_t
#define ARGUMENT(index) sizes[index]

int getOutputShapes(SIZES(PARAMETER) int64_t *) __asm__(NAME "_output_shapes");
// The last argument is spare: it follows the last comma, and is never read.
size_t getWorkspaceSize(SIZES(PARAMETER) int) __asm__(NAME "_workspace_size");
int invoke(void *const *, const int64_t *, void *) __asm__(NAME "_invoke");

enum {
  /// All ones is a NaN in each float type.
  kFiller = 0xff,
  /// Wide enough to catch an access that is some rows out.
  kGuardBytes = 1 << 20,
  kWorkspaceAlignment = 64,
};

/// The bytes from `start` to `end`, in the pages from `first` to `limit`.
typedef struct {
  unsigned char *first, *start, *end, *limit;
} Buffer;

static _Noreturn void fail(const char *message) {
  (void)!write(STDERR_FILENO, message, strlen(message));
  _exit(EXIT_FAILURE);
}

static void reportSignal(int number) {
  fail(
      number == SIGILL
          ? "the emulated CPU lacks an instruction that the code uses\n"
          : "the code touched memory outside its buffers, or wrote an input\n");
}

static size_t alignUp(size_t size, size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

static Buffer allocate(size_t size, size_t alignment) {
  size_t usable = alignUp(size, sysconf(_SC_PAGESIZE));
  unsigned char *mapping = mmap(NULL, usable + 2 * kGuardBytes, PROT_NONE,
                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (size > PTRDIFF_MAX || mapping == MAP_FAILED ||
      (usable &&
       mprotect(mapping + kGuardBytes, usable, PROT_READ | PROT_WRITE)))
    fail("cannot allocate a buffer\n");
  unsigned char *first = memset(mapping + kGuardBytes, kFiller, usable);
  unsigned char *start = first + usable - alignUp(size, alignment);
  return (Buffer){first, start, start + size, first + usable};
}

static void checkUntouched(const unsigned char *from, const unsigned char *to) {
  for (; from != to; ++from)
    if (*from != kFiller)
      fail("the code wrote outside its buffers\n");
}

static void readBytes(FILE *file, void *bytes, size_t count) {
  if (fread(bytes, 1, count, file) != count)
    fail("cannot read the request\n");
}

static int64_t readWord(FILE *file) {
  int64_t word;
  readBytes(file, &word, sizeof word);
  return word;
}

static void writeBytes(FILE *file, const void *bytes, size_t count) {
  if (fwrite(bytes, 1, count, file) != count || fflush(file))
    fail("cannot write the reply\n");
}

static Buffer readInput(FILE *request) {
  size_t size = readWord(request);
  Buffer input = allocate(size, 1);
  readBytes(request, input.start, size);
  mprotect(input.first, input.limit - input.first, PROT_READ);
  return input;
}

/// Takes the output's sizes from the front of `*dims`.
static Buffer allocateOutput(FILE *request, const int64_t **dims) {
  int64_t rank = readWord(request);
  size_t bits = readWord(request);
  while (rank--)
    bits *= *(*dims)++;
  return allocate(alignUp(bits, 8) / 8, 1);
}

static void exitUnlessSuccess(FILE *reply, int64_t status) {
  if (status == 0)
    return;
  writeBytes(reply, &status, sizeof status);
  exit(EXIT_SUCCESS);
}

int main(int argc, char **argv) {
  signal(SIGBUS, reportSignal);
  signal(SIGILL, reportSignal);
  signal(SIGSEGV, reportSignal);
  FILE *request = argc == 3 ? fopen(argv[1], "rb") : NULL;
  FILE *reply = request ? fopen(argv[2], "wb") : NULL;
  if (!reply)
    fail("cannot open the request and the reply\n");

  uint64_t hwcaps[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
  writeBytes(reply, hwcaps, sizeof hwcaps);

  int64_t sizes[NUM_SIZES + 1];
  readBytes(request, sizes, NUM_SIZES * sizeof *sizes);
  int64_t numInputs = readWord(request);
  int64_t numTensors = numInputs + readWord(request);
  int64_t numDims = readWord(request);
  int64_t dims[numDims + 1];
  exitUnlessSuccess(reply, getOutputShapes(SIZES(ARGUMENT) dims));

  Buffer buffers[numTensors + 1];
  void *starts[numTensors + 1];
  const int64_t *nextDim = dims;
  for (int64_t i = 0; i < numTensors; ++i) {
    buffers[i] =
        i < numInputs ? readInput(request) : allocateOutput(request, &nextDim);
    starts[i] = buffers[i].start;
  }
  buffers[numTensors] =
      allocate(getWorkspaceSize(SIZES(ARGUMENT) 0), kWorkspaceAlignment);

  int64_t status = invoke(starts, sizes, buffers[numTensors].start);
  exitUnlessSuccess(reply, status);
  for (int64_t i = numInputs; i <= numTensors; ++i) {
    checkUntouched(buffers[i].first, buffers[i].start);
    checkUntouched(buffers[i].end, buffers[i].limit);
  }

  writeBytes(reply, &status, sizeof status);
  writeBytes(reply, dims, numDims * sizeof *dims);
  for (int64_t i = numInputs; i < numTensors; ++i)
    writeBytes(reply, buffers[i].start, buffers[i].end - buffers[i].start);
  return EXIT_SUCCESS;
}
