//===- main.c - Embeds a sentence with all-MiniLM-L6-v2 -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "minilm.h" // Written by fuse-compile.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { kMaxTokens = 512, kWidth = 384 };

static int64_t ids[kMaxTokens], mask[kMaxTokens], types[kMaxTokens];
static float hidden[kMaxTokens][kWidth], sum[kWidth];

int main(int argc, char **argv) {
  int length = argc - 1;
  if (length < 1 || length > kMaxTokens) {
    fprintf(stderr, "give 1 to %d token ids\n", kMaxTokens);
    return 1;
  }
  for (int token = 0; token < length; ++token) {
    ids[token] = strtoll(argv[token + 1], NULL, 10);
    mask[token] = 1;
  }
  int status = minilm(ids, mask, types, hidden[0], /*batch_size=*/1,
                      /*sequence_length=*/length, /*workspace=*/NULL);
  if (status != minilm_SUCCESS) {
    fprintf(stderr, "the model returned status %d\n", status);
    return 1;
  }

  // The embedding is the mean over the tokens, scaled to length 1.
  float squares = 0;
  for (int i = 0; i < kWidth; ++i) {
    for (int token = 0; token < length; ++token)
      sum[i] += hidden[token][i];
    squares += sum[i] * sum[i];
  }
  for (int i = 0; i < 4; ++i)
    printf("%.4f ", sum[i] / sqrtf(squares));
  puts("...");
  return 0;
}
