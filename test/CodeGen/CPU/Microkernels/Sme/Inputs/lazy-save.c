//===- lazy-save.c - Calls a model while ZA holds the caller's data -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "layer.h"

#include <stdio.h>
#include <string.h>

enum { kMaxLength = 256, kSide = 24 };

/// What TPIDR2 points to, by the procedure call standard.
typedef struct {
  _Alignas(16) void *buffer;
  uint16_t numSlices;
  uint8_t reserved[6];
} SaveBlock;

// The assembler knows SME, but the compiler must not.
#define SME(text) ".arch_extension sme\n" text

static _Alignas(16) uint8_t contents[kMaxLength * kMaxLength];
static _Alignas(16) uint8_t saved[kMaxLength * kMaxLength];
static float x[kSide * kSide], y[kSide * kSide];

static void fillZa(uint64_t length) {
  __asm__ volatile(SME("smstart za"));
  for (uint64_t slice = 0; slice < length; ++slice)
    __asm__ volatile(SME("mov w12, %w0\nldr za[w12, 0], [%1]")
                     :
                     : "r"(slice), "r"(contents + slice * length)
                     : "x12", "memory");
}

static void callAndReport(const char *name, SaveBlock *block, uint64_t length) {
  memset(saved, 0, sizeof saved);
  memset(y, 0, sizeof y);
  if (block)
    fillZa(length);
  __asm__ volatile(SME("msr tpidr2_el0, %0") : : "r"(block) : "memory");
  int status = layer(x, x, y, NULL);
  uint64_t pending, modes;
  __asm__ volatile(SME("mrs %0, tpidr2_el0\nmrs %1, svcr")
                   : "=r"(pending), "=r"(modes)
                   :
                   : "memory");

  size_t bytes = block ? block->numSlices * length : 0;
  int isSaved = memcmp(saved, contents, bytes) == 0;
  for (size_t i = bytes; i < sizeof saved; ++i)
    isSaved &= saved[i] == 0;
  printf("%s: status %d, y %g, buffer %s, TPIDR2 %lu, SVCR %lu\n", name, status,
         y[kSide * kSide - 1], isSaved ? "right" : "wrong", pending, modes);
}

int main(void) {
  uint64_t length;
  __asm__(SME("rdsvl %0, #1") : "=r"(length));
  for (size_t i = 0; i < sizeof contents; ++i)
    contents[i] = 1 + i % 251;
  for (int i = 0; i < kSide * kSide; ++i)
    x[i] = 2;

  callAndReport("all slices", &(SaveBlock){saved, length, {0}}, length);
  callAndReport("three slices", &(SaveBlock){saved, 3, {0}}, length);
  callAndReport("nothing pending", NULL, length);
  return 0;
}
