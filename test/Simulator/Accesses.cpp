//===- Accesses.cpp - Loads, stores and copies ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simulator/Accesses.h"

#include "Simulator/Numbers.h"

#include <cstring>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::simulator;

using Use = SharedMemory::Use;

char *simulator::reach(Warp &warp, unsigned lane, Space space, uint64_t address,
                       unsigned size, Use use) {
  Launch &launch = warp.launch;
  auto refuse = [&](StringRef fault) -> char * {
    launch.fault = fault;
    return nullptr;
  };
  if (address % size != 0)
    return refuse("a misaligned access");
  if (space == Space::Generic) {
    uint64_t window = address & -kSharedWindow;
    space = window == kSharedWindow  ? Space::Shared
            : window == kLocalWindow ? Space::Local
                                     : Space::Global;
    address -= space == Space::Global ? 0 : window;
  }
  switch (space) {
  case Space::Shared:
    return launch.shared.use(use, address, size, warp.index, launch.fault);
  case Space::Local:
    return address < launch.kernel.localBytes
               ? &warp.local[size_t(lane) * launch.kernel.localBytes + address]
               : refuse("an access outside local memory");
  case Space::Parameter:
    return address < launch.parameters.size() * sizeof(uint64_t)
               ? reinterpret_cast<char *>(launch.parameters.data()) + address
               : refuse("an access outside the parameters");
  default:
    char *bytes = launch.global.find(address, size);
    return bytes ? bytes : refuse("an access outside every allocation");
  }
}

std::array<uint64_t, kLanes>
simulator::getAddresses(Warp &warp, const Operand &operand, Space space) {
  std::array<uint64_t, kLanes> addresses;
  const uint64_t *base = warp[operand.slots.front()];
  for (unsigned lane = 0; lane < kLanes; ++lane)
    addresses[lane] = (base[lane] + operand.offset) &
                      (space == Space::Shared ? UINT32_MAX : UINT64_MAX);
  return addresses;
}

static Action decodeLoadOrStore(Statement &statement) {
  bool isLoad = statement.name == "ld";
  std::optional<ScalarType> type = statement.takeType();
  Space space = statement.take("global")   ? Space::Global
                : statement.take("shared") ? Space::Shared
                : statement.take("local")  ? Space::Local
                : statement.take("param")  ? Space::Parameter
                                           : Space::Generic;
  statement.take("nc");
  StringRef vector = statement.takeAny({"v2", "v4"});
  if (!type || statement.operands.size() != 2)
    return nullptr;
  Operand data = statement.operands[!isLoad],
          place = statement.operands[isLoad];
  unsigned each = type->bits / 8, size = each * data.slots.size();
  if (size > 16 || data.slots.size() != (vector.empty()   ? 1
                                         : vector == "v2" ? 2
                                                          : 4))
    return nullptr;
  return [=](Warp &warp, Mask mask) {
    std::array<uint64_t, kLanes> addresses = getAddresses(warp, place, space);
    if (Traffic *traffic =
            space == Space::Shared
                ? warp.launch.getTraffic(isLoad ? "ld.shared" : "st.shared")
                : nullptr)
      traffic->countShared(addresses, mask, size);
    if (Traffic *traffic =
            space == Space::Global
                ? warp.launch.getTraffic(isLoad ? "ld.global" : "st.global")
                : nullptr)
      traffic->countGlobal(addresses,
                           SmallVector<unsigned, kLanes>(kLanes, size), mask);
    forEachLane(mask, [&](unsigned lane) {
      char *bytes = reach(warp, lane, space, addresses[lane], size,
                          isLoad ? Use::Read : Use::Write);
      for (size_t index = 0; bytes && index < data.slots.size();
           ++index, bytes += each) {
        uint64_t &value = warp[data.slots[index]][lane];
        std::memcpy(isLoad ? static_cast<void *>(&value) : bytes,
                    isLoad ? static_cast<void *>(bytes) : &value, each);
        if (isLoad)
          value = extend(value, *type);
      }
    });
  };
}

static Action decodeCopy(const Statement &statement) {
  return [target = statement.operands[0], source = statement.operands[1],
          size = statement[2], read = statement[statement.operands.size() - 1]](
             Warp &warp, Mask mask) {
    std::array<uint64_t, kLanes> to = getAddresses(warp, target, Space::Shared),
                                 from =
                                     getAddresses(warp, source, Space::Global);
    Launch &launch = warp.launch;
    unsigned whole = warp[size][0];
    std::array<unsigned, kLanes> sizes = {};
    forEachLane(mask, [&](unsigned lane) {
      sizes[lane] = warp[read][lane];
      const char *bytes = launch.global.find(from[lane], sizes[lane]);
      if (sizes[lane] != 0 && (!bytes || sizes[lane] > whole))
        launch.fault = "an access outside every allocation";
      else if (from[lane] % whole != 0)
        launch.fault = "a misaligned access";
      else if (reach(warp, lane, Space::Shared, to[lane], whole,
                     Use::StartCopy))
        warp.copies[lane].push_back(
            {to[lane], bytes, whole, sizes[lane], warp.committed[lane]});
    });
    if (Traffic *traffic = launch.getTraffic("cp.async")) {
      traffic->countShared(to, mask, whole);
      traffic->countGlobal(from, sizes, mask);
    }
  };
}

/// Lands the copies of all groups but the last `pending`.
static void finishCopies(Warp &warp, unsigned lane, unsigned pending) {
  for (std::deque<Warp::Copy> &copies = warp.copies[lane];
       !copies.empty() && copies.front().group + pending < warp.committed[lane];
       copies.pop_front()) {
    const Warp::Copy &copy = copies.front();
    if (char *bytes = reach(warp, lane, Space::Shared, copy.target, copy.size,
                            Use::FinishCopy))
      std::fill_n(std::copy_n(copy.source, copy.sourceSize, bytes),
                  copy.size - copy.sourceSize, 0);
  }
}

Action simulator::decodeAccess(Statement &statement) {
  if (statement.name == "ld" || statement.name == "st")
    return decodeLoadOrStore(statement);
  if (statement.name != "cp" || !statement.take("async"))
    return nullptr;
  if (statement.take("commit_group"))
    return [](Warp &warp, Mask mask) {
      forEachLane(mask, [&](unsigned lane) { ++warp.committed[lane]; });
    };
  if (statement.take("wait_group"))
    return [pending = statement[0]](Warp &warp, Mask mask) {
      forEachLane(mask, [&](unsigned lane) {
        finishCopies(warp, lane, warp[pending][lane]);
      });
    };
  return !statement.takeAny({"ca", "cg"}).empty() && statement.take("shared") &&
                 statement.take("global") && statement.operands.size() >= 3
             ? decodeCopy(statement)
             : nullptr;
}
