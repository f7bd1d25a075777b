//===- tokenizer.h - Byte-level BPE, as GPT-2 has it ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_EXAMPLES_GENERATE_TOKENIZER_H
#define FUSE_EXAMPLES_GENERATE_TOKENIZER_H

// Reads Hugging Face's vocab.json. Returns whether that worked.
int readVocabulary(const char *path);

// Writes at most one token for each byte of `text`, and returns how many.
long tokenize(const char *text, long *tokens);

// The text of a token; empty for one that the vocabulary lacks.
const char *spell(long token);

#endif // FUSE_EXAMPLES_GENERATE_TOKENIZER_H
