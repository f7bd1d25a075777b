// Calls `model` and `reference` on the same data, and compares their bytes.
// Where the CPU lacks AMX, each of its instructions raises SIGILL, and the
// handler does the work. That ignores bf16's flushing.
//
// Each argument is a buffer or a size: `bN` has N bytes, `hN` N small integers
// in bf16, `oN` N bytes of output, and `sN` is the size N.

#define _GNU_SOURCE
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

// NOLINTBEGIN(readability-identifier-naming)
int model_invoke(void *const *, const int64_t *, void *);
int reference_invoke(void *const *, const int64_t *, void *);
// NOLINTEND(readability-identifier-naming)

typedef union {
  uint8_t bytes[16][64];
  uint16_t halves[16][32];
  int32_t integers[16][16];
  float floats[16][16];
} Tile;

static Tile tiles[8];
static struct {
  uint8_t palette, reserved[15];
  uint16_t lengths[16];
  uint8_t heights[16];
} config;

/// The fields of an instruction with a VEX prefix of three bytes.
typedef struct {
  unsigned opcode, variant, target, rows, columns;
  uint8_t *base;
  int64_t stride;
} Instruction;

static void require(bool holds, const char *fault) {
  if (holds)
    return;
  fprintf(stderr, "%s\n", fault);
  _exit(1);
}

/// Reads the instruction at the program counter, and steps past it.
static Instruction decode(greg_t *registers) {
  static const int kOrder[] = {
      REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
      REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  const uint8_t *code = (const uint8_t *)registers[REG_RIP], *next = code + 5;
  require(code[0] == 0xc4 && (code[1] & 0x1f) == 2, "an unknown instruction");
  Instruction result = {.opcode = code[3],
                        .variant = code[2] & 3,
                        .target = code[4] >> 3 & 7,
                        .rows = code[4] & 7,
                        .columns = ~code[2] >> 3 & 15};
  unsigned mode = code[4] >> 6, base = result.rows;
  if (mode != 3) {
    if (base == 4) {
      unsigned index = (*next >> 3 & 7) + (code[1] & 0x40 ? 0 : 8);
      result.stride = index == 4 ? 0 : registers[kOrder[index]] << (*next >> 6);
      base = *next++ & 7;
    }
    int32_t offset = mode == 1 ? (int8_t)*next : 0;
    if (mode == 2)
      memcpy(&offset, next, sizeof offset);
    next += mode == 2 ? sizeof offset : mode;
    result.base =
        (uint8_t *)registers[kOrder[base + (code[1] & 0x20 ? 0 : 8)]] + offset;
  }
  registers[REG_RIP] = (greg_t)next;
  return result;
}

static float widen(uint16_t half) {
  return (union {
           uint32_t bits;
           float value;
         }){(uint32_t)half << 16}
      .value;
}

static int extend(uint8_t byte, bool isSigned) {
  return isSigned ? (int8_t)byte : byte;
}

static void multiply(Instruction op, bool isFloat) {
  unsigned height = config.heights[op.target],
           width = config.lengths[op.target] / 4,
           depth = config.heights[op.columns];
  require(config.heights[op.rows] == height &&
              config.lengths[op.rows] == 4 * depth &&
              config.lengths[op.columns] == 4 * width,
          "the registers' shapes disagree");
  const Tile *rows = &tiles[op.rows], *columns = &tiles[op.columns];
  for (unsigned m = 0; m < height; ++m)
    for (unsigned n = 0; n < width; ++n)
      for (unsigned k = 0; k < depth * (isFloat ? 2 : 4); ++k)
        if (isFloat)
          tiles[op.target].floats[m][n] +=
              widen(rows->halves[m][k]) *
              widen(columns->halves[k / 2][2 * n + k % 2]);
        else
          tiles[op.target].integers[m][n] +=
              extend(rows->bytes[m][k], op.variant & 2) *
              extend(columns->bytes[k / 4][4 * n + k % 4], op.variant & 1);
}

static void emulate(int number, siginfo_t *info, void *context) {
  enum {
    Configure = 0x49,
    Move = 0x4b,
    MultiplyHalves = 0x5c,
    MultiplyBytes = 0x5e
  };
  Instruction op = decode(((ucontext_t *)context)->uc_mcontext.gregs);
  if (op.opcode == Configure && op.variant == 0) {
    memcpy(&config, op.base + op.stride, sizeof config);
    memset(tiles, 0, sizeof tiles);
    return;
  }
  if (op.opcode == Configure && op.variant == 1) {
    memcpy(op.base + op.stride, &config, sizeof config);
    return;
  }
  require(config.palette == 1, "the registers are not configured");
  if (op.opcode == Configure) {
    memset(&tiles[op.target], 0, sizeof(Tile));
  } else if (op.opcode == Move) {
    for (unsigned row = 0; row < config.heights[op.target]; ++row) {
      uint8_t *memory = op.base + row * op.stride,
              *own = tiles[op.target].bytes[row];
      bool stores = op.variant == 2;
      memcpy(stores ? memory : own, stores ? own : memory,
             config.lengths[op.target]);
    }
  } else {
    require(op.opcode == MultiplyHalves || op.opcode == MultiplyBytes,
            "an unknown instruction");
    multiply(op, op.opcode == MultiplyHalves);
  }
}

int main(int argc, char **argv) {
  enum { RequestPermission = 0x1023, TileData = 18, MaxArguments = 32 };
  if (syscall(SYS_arch_prctl, RequestPermission, TileData) != 0)
    sigaction(
        SIGILL,
        &(struct sigaction){.sa_sigaction = emulate, .sa_flags = SA_SIGINFO},
        NULL);

  static void *got[MaxArguments], *wanted[MaxArguments];
  int64_t sizes[MaxArguments], counts[MaxArguments];
  int numBuffers = 0, numSizes = 0;
  for (int index = 1; index < argc && index <= MaxArguments; ++index) {
    char kind = argv[index][0];
    int64_t count = strtoll(argv[index] + 1, NULL, 10);
    if (kind == 's') {
      sizes[numSizes++] = count;
      continue;
    }
    uint16_t *data = calloc(count, sizeof *data);
    for (int64_t place = 0; place < count; ++place)
      data[place] = kind == 'h' ? 0x4000 | (rand() & 0x80c0) : rand();
    counts[numBuffers] = count;
    got[numBuffers] = data;
    wanted[numBuffers++] =
        kind == 'o' ? memcpy(malloc(count), data, count) : data;
  }
  require(!model_invoke(got, sizes, NULL) &&
              !reference_invoke(wanted, sizes, NULL),
          "a call failed");
  for (int index = 0; index < numBuffers; ++index)
    require(!memcmp(got[index], wanted[index], counts[index]),
            "an output differs");
  require(config.palette == 0, "the caller's configuration is lost");
  return 0;
}
