//===- Workspace.cpp - Lays buffers out in one workspace ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Memory/Workspace.h"

#include "fuse/CodeGen/Runtime.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fuse-plan-memory"

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// Room that buffers use in turn. Unlike offsets fitted into gaps, slots stay
/// valid for any dynamic sizes.
struct Slot {
  Index bytes;
  int64_t likelyBytes = 0;
  unsigned lastUse = 0;
};
} // namespace

/// The free slot that has to grow least, and then wastes least.
static std::optional<unsigned> findSlot(ArrayRef<Slot> slots,
                                        const WorkspaceBuffer &buffer) {
  auto getMisfit = [&](unsigned index) {
    int64_t growth = buffer.likelyBytes - slots[index].likelyBytes;
    return std::pair(std::max<int64_t>(growth, 0), -growth);
  };
  std::optional<unsigned> best;
  for (auto [index, slot] : llvm::enumerate(slots))
    if (slot.lastUse < buffer.firstUse &&
        (!best || getMisfit(index) < getMisfit(*best)))
      best = index;
  return best;
}

WorkspaceLayout mlir::fuse::layOutWorkspace(ArrayRef<WorkspaceBuffer> buffers) {
  SmallVector<Slot> slots;
  SmallVector<unsigned> slotOfBuffer;
  for (const WorkspaceBuffer &buffer : buffers) {
    assert(buffer.firstUse <= buffer.lastUse &&
           "a buffer outlives its allocation");
    std::optional<unsigned> found = findSlot(slots, buffer);
    slotOfBuffer.push_back(found.value_or(slots.size()));
    LDBG() << "about " << buffer.likelyBytes << " bytes, from op "
           << buffer.firstUse << " to " << buffer.lastUse << ", in slot "
           << slotOfBuffer.back();
    Slot &slot = found ? slots[*found] : slots.emplace_back();
    slot.bytes = found ? max(slot.bytes, buffer.bytes) : buffer.bytes;
    slot.likelyBytes = std::max(slot.likelyBytes, buffer.likelyBytes);
    slot.lastUse = buffer.lastUse;
  }

  WorkspaceLayout layout;
  for (const Slot &slot : slots)
    layout.ends.push_back(layout.getSize() +
                          roundUp(slot.bytes, kWorkspaceAlignment));
  for (unsigned slot : slotOfBuffer)
    layout.offsets.push_back(slot == 0 ? 0 : layout.ends[slot - 1]);
  return layout;
}
