//===- caller.c - Calls a threaded model from two threads -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "layer.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>

enum { Rows = 200, Depth = 300, Columns = 517 };

static float x[Rows * Depth], w[Depth * Columns], bias[Columns];
static float y[3][Rows * Columns];

static void *call(void *output) {
  return layer(x, w, bias, output, Rows, NULL) == layer_SUCCESS ? output : NULL;
}

static int countThreads(void) {
  DIR *tasks = opendir("/proc/self/task");
  if (!tasks)
    return 0;
  int count = 0;
  for (struct dirent *task = readdir(tasks); task; task = readdir(tasks))
    count += task->d_name[0] != '.';
  closedir(tasks);
  return count;
}

int main(void) {
  for (int i = 0; i < Rows * Depth; ++i)
    x[i] = (float)(i % 17) / 17;
  for (int i = 0; i < Depth * Columns; ++i)
    w[i] = (float)(i % 13 - 6) / 13;
  call(y[0]);
  printf("at most %d, used %d\n", layer_MAX_THREADS, countThreads());

  pthread_t other;
  pthread_create(&other, NULL, call, y[1]);
  call(y[2]);
  pthread_join(other, NULL);
  int isSame = 1;
  for (int i = 0; i < Rows * Columns; ++i)
    isSame &= y[0][i] == y[1][i] && y[0][i] == y[2][i];
  printf("same: %d, computed: %d\n", isSame, y[0][Rows * Columns - 1] != 0);
  return 0;
}
