//===- Weights.cpp - Keeps large weights out of LLVM ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Emit/Weights.h"

#include "fuse/CodeGen/Runtime.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ELF.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::Error;

/// The bytes of `global` if it is a weight, and otherwise none.
static StringRef getWeightBytes(LLVM::GlobalOp global) {
  auto resource =
      dyn_cast_if_present<DenseResourceElementsAttr>(global.getValueOrNull());
  return resource && global.getConstant()
             ? llvm::toStringRef(resource.getData())
             : "";
}

static uint64_t getPaddedSize(StringRef bytes) {
  return llvm::alignTo(bytes.size(), kWorkspaceAlignment);
}

uint64_t fuse::countWeightBytes(ModuleOp module) {
  uint64_t total = 0;
  for (auto global : module.getOps<LLVM::GlobalOp>())
    total += getPaddedSize(getWeightBytes(global));
  return total;
}

Weights fuse::detachWeights(ModuleOp module) {
  Weights weights;
  DenseMap<StringAttr, int32_t> positions;
  for (auto global :
       llvm::make_early_inc_range(module.getOps<LLVM::GlobalOp>())) {
    StringRef bytes = getWeightBytes(global);
    if (bytes.empty())
      continue;
    positions[global.getSymNameAttr()] = weights.size();
    weights.push_back(bytes);
    global.erase();
  }
  if (weights.empty())
    return weights;

  auto b =
      ImplicitLocOpBuilder::atBlockBegin(module.getLoc(), module.getBody());
  Type pointer = LLVM::LLVMPointerType::get(module.getContext());
  auto table = LLVM::GlobalOp::create(
      b, LLVM::LLVMArrayType::get(pointer, weights.size()), /*isConstant=*/true,
      LLVM::Linkage::External, kWeightTableName, Attribute());
  module.walk([&](LLVM::AddressOfOp address) {
    auto found = positions.find(address.getGlobalNameAttr().getAttr());
    if (found == positions.end())
      return;
    b.setInsertionPoint(address);
    Value entry = LLVM::GEPOp::create(b, pointer, pointer,
                                      LLVM::AddressOfOp::create(b, table),
                                      ArrayRef<LLVM::GEPArg>(found->second));
    address.replaceAllUsesWith(
        LLVM::LoadOp::create(b, pointer, entry).getResult());
    address.erase();
  });
  return weights;
}

void fuse::defineWeightTable(llvm::Module &module, const Weights &weights) {
  // LLVM has dropped the table if no weight reaches a result.
  auto *tableType = llvm::ArrayType::get(
      llvm::PointerType::getUnqual(module.getContext()), weights.size());
  llvm::GlobalVariable *table =
      module.getOrInsertGlobal(kWeightTableName, tableType);
  llvm::Type *byte = llvm::Type::getInt8Ty(module.getContext());
  llvm::Type *offsetType = llvm::Type::getInt64Ty(module.getContext());
  auto *start = new llvm::GlobalVariable(
      module, byte, /*isConstant=*/true, llvm::GlobalValue::PrivateLinkage,
      llvm::ConstantInt::get(byte, 1), "fuse.weights");
  start->setSection(kWeightSectionName);
  start->setAlignment(llvm::Align(kWorkspaceAlignment));

  SmallVector<llvm::Constant *> pointers;
  uint64_t offset = 0;
  for (StringRef bytes : weights) {
    pointers.push_back(llvm::ConstantExpr::getGetElementPtr(
        byte, start, llvm::ConstantInt::get(offsetType, offset)));
    offset += getPaddedSize(bytes);
  }
  table->setInitializer(llvm::ConstantArray::get(tableType, pointers));
  table->setLinkage(llvm::GlobalValue::InternalLinkage);
  // Keeps LLVM from folding the pointers back into the code.
  table->setExternallyInitialized(true);
}

/// Points the header of the weights' section to `size` bytes after `object`.
static Error moveSectionToEnd(std::string &object, uint64_t size) {
  using ElfFile = llvm::object::ELF64LEFile;
  llvm::Expected<ElfFile> elf = ElfFile::create(object);
  if (!elf)
    return elf.takeError();
  ArrayRef<ElfFile::Elf_Shdr> sections;
  if (Error error = elf->sections().moveInto(sections))
    return error;
  for (const ElfFile::Elf_Shdr &section : sections) {
    if (llvm::expectedToOptional(elf->getSectionName(section)) !=
        kWeightSectionName)
      continue;
    // The header lies in `object`, which is ours to change.
    auto &header = const_cast<ElfFile::Elf_Shdr &>(section);
    header.sh_offset = object.size();
    header.sh_size = size;
    if (elf->getHeader().e_machine == llvm::ELF::EM_X86_64)
      header.sh_flags |= llvm::ELF::SHF_X86_64_LARGE;
    return Error::success();
  }
  return llvm::createStringError("the object has no section for its weights");
}

Error fuse::attachWeights(OutputFile &file, const Weights &weights) {
  static constexpr char kZeros[kWorkspaceAlignment] = {};
  file.contents.resize(getPaddedSize(file.contents));
  for (StringRef bytes : weights) {
    file.tail.push_back(bytes);
    file.tail.emplace_back(kZeros, getPaddedSize(bytes) - bytes.size());
  }
  return moveSectionToEnd(file.contents, file.getSize() - file.contents.size());
}
