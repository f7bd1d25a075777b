//===- thrice.c - Calls a model with a state three times ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "model.h"

#include <stdio.h>

int main(void) {
  enum { kCapacity = 6 };
  _Alignas(64) static char state[4096];
  static const float kInputs[] = {1, 2, 3, 4, 5, 6};
  for (int done = 0; done < kCapacity; done += 2) {
    float y[4];
    if (model_state_size(done, kCapacity) > sizeof state ||
        model(kInputs + done, kInputs, y, state, done, kCapacity, NULL))
      return 1;
    printf("%g %g %g %g | ", y[0], y[1], y[2], y[3]);
  }
  puts("");
  return 0;
}
