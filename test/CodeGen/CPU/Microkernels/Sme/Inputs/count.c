//===- count.c - A QEMU plugin that counts instructions -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Counts what runs from the start of a function called NAME_invoke until it
// returns, in a program with one thread. Needs QEMU 10 and `-d plugin`.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// QEMU's packages lack the header for these.
typedef struct Block Block;
typedef struct Instruction Instruction;
size_t qemu_plugin_tb_n_insns(const Block *);
Instruction *qemu_plugin_tb_get_insn(const Block *, size_t);
size_t qemu_plugin_insn_data(const Instruction *, void *, size_t);
uint64_t qemu_plugin_insn_vaddr(const Instruction *);
const char *qemu_plugin_insn_symbol(const Instruction *);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t,
                                           void (*)(uint64_t, Block *));
void qemu_plugin_register_vcpu_insn_exec_cb(Instruction *,
                                            void (*)(unsigned, void *), int,
                                            void *);
void qemu_plugin_register_atexit_cb(uint64_t, void (*)(uint64_t, void *),
                                    void *);
void qemu_plugin_outs(const char *);

const int qemu_plugin_version = 4;

typedef struct {
  uint64_t address;
  uint32_t word;
  bool isInInvoke;
} Site;

static uint64_t previousAddress, returnAddress;
static bool isStreaming;
static size_t total, outerProducts, modeSwitches, sveOutside;

static bool isSve(uint32_t word) {
  // RDSVL, ADDSVL and ADDSPL belong to SME, but are encoded among SVE's.
  return (word >> 25 & 0xf) == 2 && (word & 0xff20f800) != 0x04205800;
}

static bool isOuterProduct(uint32_t word) {
  return (word & 0xde800000) == 0x80800000;
}

/// SMSTART or SMSTOP, unless it is for ZA alone. Bit 8 is the new mode.
static bool setsStreamingMode(uint32_t word) {
  return (word & 0xfffffaff) == 0xd503427f;
}

static void execute(unsigned cpu, void *data) {
  const Site *site = data;
  if (site->address == returnAddress)
    returnAddress = 0;
  else if (!returnAddress && site->isInInvoke)
    returnAddress = previousAddress + sizeof site->word;
  previousAddress = site->address;
  if (!returnAddress)
    return;

  ++total;
  outerProducts += isOuterProduct(site->word);
  sveOutside += isSve(site->word) && !isStreaming;
  if (setsStreamingMode(site->word)) {
    isStreaming = site->word >> 8 & 1;
    modeSwitches += isStreaming;
  }
}

static void translate(uint64_t plugin, Block *block) {
  size_t count = qemu_plugin_tb_n_insns(block);
  Site *sites = calloc(count, sizeof *sites);
  for (size_t i = 0; i < count; ++i) {
    Instruction *instruction = qemu_plugin_tb_get_insn(block, i);
    const char *symbol = qemu_plugin_insn_symbol(instruction);
    sites[i].address = qemu_plugin_insn_vaddr(instruction);
    sites[i].isInInvoke = symbol && strstr(symbol, "_invoke");
    qemu_plugin_insn_data(instruction, &sites[i].word, sizeof sites[i].word);
    qemu_plugin_register_vcpu_insn_exec_cb(instruction, execute, 0, &sites[i]);
  }
}

static void report(uint64_t plugin, void *data) {
  char text[256];
  snprintf(text, sizeof text,
           "instructions: %zu\nouter products: %zu\n"
           "entries to streaming mode: %zu\nSVE outside streaming mode: %zu\n",
           total, outerProducts, modeSwitches, sveOutside);
  qemu_plugin_outs(text);
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc,
                        char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, translate);
  qemu_plugin_register_atexit_cb(plugin, report, NULL);
  return 0;
}
