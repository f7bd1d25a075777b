//===- similar.c - Compares sentences with MiniLM -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Usage: similar VOCABULARY SENTENCE SENTENCE...
//
// Prints how close in meaning each sentence is to the first. The tokenizer
// knows only ASCII.

#include "minilm.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kWidth = 384, kMaxTokens = 256, kMaxPieces = 30522, kMaxLength = 64 };

static char pieces[kMaxPieces][kMaxLength];

static void fail(const char *message) {
  fprintf(stderr, "error: %s\n", message);
  exit(1);
}

static void readVocabulary(const char *path) {
  FILE *file = fopen(path, "r");
  if (!file)
    fail("cannot open the vocabulary");
  for (int id = 0; id < kMaxPieces && fgets(pieces[id], kMaxLength, file); ++id)
    pieces[id][strcspn(pieces[id], "\r\n")] = 0;
  fclose(file);
}

/// Returns -1 for a piece that the vocabulary lacks.
static int findPiece(const char *piece) {
  for (int id = 0; id < kMaxPieces; ++id)
    if (strcmp(pieces[id], piece) == 0)
      return id;
  return -1;
}

/// WordPiece: takes the longest known start off `*text`, which is in lower
/// case.
static int takePiece(const char **text, bool continuesWord) {
  int length = 0;
  while (isalnum((unsigned char)(*text)[length]) && length < kMaxLength - 3)
    ++length;
  const char *prefix = continuesWord && length > 0 ? "##" : "";
  for (length = length ? length : 1; length > 0; --length) {
    char piece[kMaxLength];
    snprintf(piece, sizeof piece, "%s%.*s", prefix, length, *text);
    int id = findPiece(piece);
    if (id >= 0) {
      *text += length;
      return id;
    }
  }
  ++*text;
  return findPiece("[UNK]");
}

static int tokenize(char *sentence, int64_t *ids) {
  for (char *c = sentence; *c; ++c)
    *c = (char)tolower((unsigned char)*c);
  int count = 0;
  ids[count++] = findPiece("[CLS]");
  for (const char *text = sentence; *text && count < kMaxTokens - 1;) {
    if (isspace((unsigned char)*text))
      ++text;
    else
      ids[count++] =
          takePiece(&text, text > sentence && isalnum((unsigned char)text[-1]));
  }
  ids[count++] = findPiece("[SEP]");
  return count;
}

/// A sentence's embedding is the sum of its tokens' states.
static void embed(char *sentence, float *embedding) {
  static int64_t ids[kMaxTokens], mask[kMaxTokens], types[kMaxTokens];
  static float states[kMaxTokens][kWidth];
  int length = tokenize(sentence, ids);
  for (int token = 0; token < length; ++token)
    mask[token] = 1;
  if (minilm(ids, mask, types, &states[0][0], /*batch_size=*/1,
             /*sequence_length=*/length, /*workspace=*/NULL) != minilm_SUCCESS)
    fail("the model failed");

  memset(embedding, 0, kWidth * sizeof(float));
  for (int token = 0; token < length; ++token)
    for (int i = 0; i < kWidth; ++i)
      embedding[i] += states[token][i];
}

static float dot(const float *a, const float *b) {
  float sum = 0;
  for (int i = 0; i < kWidth; ++i)
    sum += a[i] * b[i];
  return sum;
}

int main(int argc, char **argv) {
  if (argc < 4)
    fail("usage: similar VOCABULARY SENTENCE SENTENCE...");
  readVocabulary(argv[1]);
  float first[kWidth], other[kWidth];
  embed(argv[2], first);
  for (int i = 3; i < argc; ++i) {
    embed(argv[i], other);
    printf("%5.2f  %s\n",
           dot(first, other) / sqrtf(dot(first, first) * dot(other, other)),
           argv[i]);
  }
  return 0;
}
