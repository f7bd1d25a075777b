//===- generate.c - Turns a prompt into text ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Usage: generate LIBRARY VOCABULARY PROMPT [COUNT]
//
// LIBRARY is any decoder that was compiled with --state, under the name of its
// file. It needs no header, since it describes itself. Prints the COUNT
// likeliest tokens, one after the other, or with a COUNT of 0 the prompt's
// perplexity.

#include "tokenizer.h"

#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kMaxInputs = 3, kMaxSizes = 8, kMaxName = 256 };

// The C functions take the sizes one by one, and ignore any further arguments.
typedef size_t (*CountBytes)(int64_t, int64_t, int64_t, int64_t, int64_t,
                             int64_t, int64_t, int64_t);
enum Role { kTokens, kMask, kPositions };

static struct {
  const char *description;
  int (*invoke)(void *const *buffers, const int64_t *sizes, void *workspace);
  CountBytes countState, countWorkspace;
  enum Role inputs[kMaxInputs];
  int numInputs, numSizes, hasAllLogits;
  // Where these are among the sizes, or -1. The capacity is last, and any other
  // is the past.
  int batchAt, lengthAt, totalAt;
  long vocabulary, capacity;
  void *state;
} model;

static void fail(const char *message, const char *detail) {
  fprintf(stderr, "error: %s%.*s\n", message, (int)strcspn(detail, "\""),
          detail);
  exit(1);
}

static void *allocate(size_t bytes) {
  void *memory =
      bytes < SIZE_MAX / 2 ? aligned_alloc(64, bytes / 64 * 64 + 64) : NULL;
  if (!memory)
    fail("the text is too long for the model, or for the memory", "");
  return memory;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// The description's keys are sorted, and it has no spaces between them, so a
// search can stand in for a JSON parser.
static const char *after(const char *text, const char *key) {
  const char *found = strstr(text, key);
  return found ? found + strlen(key) : "";
}

static const char *nextName(const char *text, const char *endKey) {
  const char *name = after(text, "\"name\":\"");
  return *name && name < strstr(model.description, endKey) ? name : NULL;
}

// The position of the size that starts `text`, in quotes, or -1.
static int findSize(const char *text) {
  const char *name = after(model.description, "\"sizes\":");
  for (int index = 0; *text == '"' && (name = nextName(name, "\"state\":"));
       ++index)
    if (strncmp(name, text + 1, strcspn(name, "\"") + 1) == 0)
      return index;
  return -1;
}

static void readDescription(void) {
  model.totalAt = -1;
  for (const char *name = model.description;
       (name = nextName(name, "],\"name\":")) &&
       model.numInputs < kMaxInputs;) {
    const char *shape = after(name, "\"shape\":[");
    enum Role role = kPositions;
    if (strncmp(name, "input_ids\"", 10) == 0) {
      role = kTokens;
      model.batchAt = findSize(shape);
      model.lengthAt = findSize(after(shape, ","));
    } else if (strncmp(name, "attention_mask\"", 15) == 0) {
      role = kMask;
      model.totalAt = findSize(after(shape, ","));
    } else if (strncmp(name, "position_ids\"", 13) != 0) {
      fail("this program cannot fill the input ", name);
    }
    model.inputs[model.numInputs++] = role;
  }
  for (const char *name = after(model.description, "\"sizes\":");
       (name = nextName(name, "\"state\":"));)
    ++model.numSizes;
  const char *logits =
      after(model.description, "\"outputs\":[{\"name\":\"logits\",\"shape\":[");
  const char *width = strchr(logits, ']');
  if (!width || strncmp(width, "],\"type\":\"f32\"}]", 16) != 0 ||
      model.numSizes > kMaxSizes)
    fail("the model must have one output, the logits in f32, and a few sizes",
         "");
  while (width[-1] != ',')
    --width;
  model.vocabulary = strtol(width, NULL, 10);
  model.hasAllLogits =
      model.lengthAt >= 0 && findSize(after(logits, ",")) == model.lengthAt;
}

static void *lookUp(void *library, const char *path, const char *suffix) {
  const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  char name[kMaxName];
  snprintf(name, sizeof name, "%.*s%s", (int)strcspn(file, "."), file, suffix);
  void *symbol = dlsym(library, name);
  if (!symbol)
    fail("compile the model with --state and without --name; it has no ", name);
  return symbol;
}

static void load(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  if (!library)
    fail(dlerror(), "");
  model.description =
      ((const char *(*)(void))lookUp(library, path, "_describe"))();
  model.invoke = lookUp(library, path, "_invoke");
  model.countState = lookUp(library, path, "_state_size");
  model.countWorkspace = lookUp(library, path, "_workspace_size");
  readDescription();
}

// Runs `count` tokens that follow `past` others. Returns the logits of the next
// one, which are valid until the next call.
static const float *step(const long *tokens, long past, long count) {
  static float *logits;
  int64_t sizes[kMaxSizes] = {0};
  for (int at = 0; at < model.numSizes; ++at)
    sizes[at] = at == model.batchAt    ? 1
                : at == model.lengthAt ? count
                : at == model.totalAt  ? past + count
                                       : past;
  sizes[model.numSizes - 1] = model.capacity;
#define EACH(s) (s)[0], (s)[1], (s)[2], (s)[3], (s)[4], (s)[5], (s)[6], (s)[7]
  if (!model.state)
    model.state = allocate(model.countState(EACH(sizes)));
  void *buffers[kMaxInputs + 2],
      *workspace = allocate(model.countWorkspace(EACH(sizes)));
  for (int input = 0; input < model.numInputs; ++input) {
    enum Role role = model.inputs[input];
    int64_t *data = buffers[input] = allocate((past + count) * sizeof *data);
    for (long i = 0; i < (role == kMask ? past + count : count); ++i)
      data[i] = role == kTokens ? tokens[past + i]
                : role == kMask ? 1
                                : past + i;
  }
  long rows = model.hasAllLogits ? count : 1;
  free(logits);
  buffers[model.numInputs] = logits =
      allocate(rows * model.vocabulary * sizeof *logits);
  buffers[model.numInputs + 1] = model.state;

  int status = model.invoke(buffers, sizes, workspace);
  char code[32];
  snprintf(code, sizeof code, "\"code\":%d,", status);
  if (status != 0)
    fail("", after(after(model.description, code), "\"text\":\""));
  for (int input = 0; input < model.numInputs; ++input)
    free(buffers[input]);
  free(workspace);
  return logits + (rows - 1) * model.vocabulary;
}

static long findLikeliest(const float *logits) {
  long best = 0;
  for (long token = 1; token < model.vocabulary; ++token)
    best = logits[token] > logits[best] ? token : best;
  return best;
}

static void printPerplexity(const long *tokens, long length) {
  double loss = 0;
  for (long past = 0; past + 1 < length; ++past) {
    const float *logits = step(tokens, past, 1);
    double sum = 0;
    for (long token = 0; token < model.vocabulary; ++token)
      sum += exp((double)logits[token] - logits[tokens[past + 1]]);
    loss += log(sum);
  }
  printf("perplexity %.2f over %ld tokens\n", exp(loss / (double)(length - 1)),
         length);
}

static void printText(long *tokens, long length, long count) {
  double start = now();
  const float *logits = step(tokens, 0, length);
  double middle = now();
  long end = length;
  for (; end < length + count; ++end) {
    const char *piece = spell(tokens[end] = findLikeliest(logits));
    if (strncmp(piece, "<|", 2) == 0)
      break;
    fputs(piece, stdout);
    fflush(stdout);
    logits = step(tokens, end, 1);
  }
  puts("");
  fflush(stdout);
  fprintf(
      stderr,
      "prompt: %ld tokens, %.0f a second; text: %ld tokens, %.0f a second\n",
      length, (double)length / (middle - start), end - length,
      (double)(end - length) / (now() - middle));
}

int main(int argc, char **argv) {
  long count = argc > 4 ? strtol(argv[4], NULL, 10) : 64;
  if (argc < 4 || count < 0 || count > INT32_MAX)
    fail("usage: generate LIBRARY VOCABULARY PROMPT [COUNT]", "");
  load(argv[1]);
  if (!readVocabulary(argv[2]))
    fail("cannot read a vocabulary from ", argv[2]);
  long *tokens = allocate((strlen(argv[3]) + count) * sizeof *tokens);
  long length = tokenize(argv[3], tokens);
  if (length < (count == 0 ? 2 : 1))
    fail("the prompt is too short", "");
  for (long i = 0; i < length; ++i)
    if (tokens[i] >= model.vocabulary)
      fail("the model lacks the token ", spell(tokens[i]));
  model.capacity = length + count;
  if (count == 0)
    printPerplexity(tokens, length);
  else
    printText(tokens, length, count);
  free(tokens);
  return 0;
}
