//===- tokenizer.c - Byte-level BPE, as GPT-2 has it ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tokenizer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kMaxTokens = 1 << 18, kMaxWord = 256 };

static char *pieces[kMaxTokens];
// The tokens in the order of their text.
static long sorted[kMaxTokens], numTokens;

// The vocabulary writes the 68 bytes that do not print as code points from 256.
static int toByte(unsigned point) {
  if (point < 256)
    return (int)point;
  point -= 256;
  return point <= 32 ? (int)point : point < 67 ? (int)point + 94 : 173;
}

// Reads a JSON string up to its closing quote.
static char *readPiece(FILE *file) {
  char text[4 * kMaxWord];
  size_t length = 0;
  for (int c;
       (c = getc(file)) != '"' && c != EOF && length + 1 < sizeof text;) {
    unsigned point = c;
    if (c == '\\' && (point = getc(file)) == 'u') {
      char digits[5] = "";
      point = fread(digits, 1, 4, file) ? strtoul(digits, NULL, 16) : 0;
    } else if (c >= 0xC0) {
      point = (c & 31) << 6 | (getc(file) & 63);
    }
    text[length++] = (char)toByte(point);
  }
  return strndup(text, length);
}

static int compareTokens(const void *lhs, const void *rhs) {
  return strcmp(pieces[*(const long *)lhs], pieces[*(const long *)rhs]);
}

int readVocabulary(const char *path) {
  FILE *file = fopen(path, "r");
  if (!file)
    return 0;
  for (int c; (c = getc(file)) != EOF && numTokens < kMaxTokens;) {
    if (c != '"')
      continue;
    char *piece = readPiece(file), digits[8] = "";
    long token = fscanf(file, " : %7[0-9]", digits) == 1
                     ? strtol(digits, NULL, 10)
                     : kMaxTokens;
    if (token < kMaxTokens)
      pieces[sorted[numTokens++] = token] = piece;
    else
      free(piece);
  }
  fclose(file);
  qsort(sorted, numTokens, sizeof *sorted, compareTokens);
  return numTokens > 0;
}

const char *spell(long token) {
  return token < kMaxTokens && pieces[token] ? pieces[token] : "";
}

// The token for `length` bytes, or -1.
static long find(const char *text, size_t length) {
  for (long low = 0, high = numTokens; low < high;) {
    long middle = (low + high) / 2;
    const char *piece = pieces[sorted[middle]];
    int order = strncmp(piece, text, length);
    if (order == 0 && !piece[length])
      return sorted[middle];
    if (order < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return -1;
}

// Every byte beyond ASCII counts as a letter.
static int classify(unsigned char c) {
  return isalpha(c) || c > 127 ? 'a'
         : isdigit(c)          ? '0'
         : isspace(c)          ? ' '
                               : '.';
}

// A word is a run of one class, and takes the space before it.
static size_t measureWord(const char *text) {
  static const char *const kSuffixes[] = {"'s", "'t",  "'re", "'ve",
                                          "'m", "'ll", "'d"};
  for (size_t i = 0; i < sizeof kSuffixes / sizeof *kSuffixes; ++i)
    if (strncmp(text, kSuffixes[i], strlen(kSuffixes[i])) == 0)
      return strlen(kSuffixes[i]);
  size_t length = text[0] == ' ' && text[1];
  int kind = classify(text[length++]);
  while (text[length] && length < kMaxWord && classify(text[length]) == kind &&
         strncmp(text + length, "<|", 2) != 0)
    ++length;
  // In some vocabularies, a digit takes no space.
  const char *next = text + length;
  int takesSpace = *next && strncmp(next, "<|", 2) != 0 &&
                   (classify(*next) != '0' || find(" 1", 2) >= 0);
  return length - (kind == ' ' && length > 1 && takesSpace);
}

// Joins neighbours, always those that make the earliest token.
static long splitWord(const char *word, size_t length, long *tokens) {
  size_t starts[kMaxWord + 1], count = length;
  for (size_t i = 0; i <= length; ++i)
    starts[i] = i;
  for (;;) {
    long best = kMaxTokens;
    size_t seam = 0;
    for (size_t i = 1; i < count; ++i) {
      long token = find(word + starts[i - 1], starts[i + 1] - starts[i - 1]);
      if (token >= 0 && token < best) {
        best = token;
        seam = i;
      }
    }
    if (!seam)
      break;
    memmove(starts + seam, starts + seam + 1,
            (count-- - seam) * sizeof *starts);
  }
  long known = 0;
  for (size_t i = 0; i < count; ++i) {
    tokens[known] = find(word + starts[i], starts[i + 1] - starts[i]);
    known += tokens[known] >= 0;
  }
  return known;
}

long tokenize(const char *text, long *tokens) {
  long count = 0;
  while (*text) {
    // A special token, such as <|im_start|>.
    const char *end = strncmp(text, "<|", 2) == 0 ? strstr(text, "|>") : NULL;
    size_t length = end ? (size_t)(end + 2 - text) : 0;
    if (end && (tokens[count] = find(text, length)) >= 0)
      ++count;
    else
      count += splitWord(text, length = measureWord(text), tokens + count);
    text += length;
  }
  return count;
}
