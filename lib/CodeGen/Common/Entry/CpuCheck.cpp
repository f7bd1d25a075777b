//===- CpuCheck.cpp - Asks whether the CPU can run the code ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Entry/CpuCheck.h"

#include "Dialect/Fuse/IR/Markers.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
enum Verdict { Unknown, Supported, Unsupported };
} // namespace

static Value createWord(ImplicitLocOpBuilder &b, uint64_t value) {
  return arith::ConstantIntOp::create(b, value, 64);
}

/// Returns the result of `code` that is at `position` among `count` words.
static Value emitAssembly(ImplicitLocOpBuilder &b, StringRef code,
                          StringRef constraints, ArrayRef<uint64_t> operands,
                          unsigned count, int64_t position) {
  SmallVector<Value> words = llvm::map_to_vector(
      operands, [&](uint64_t operand) { return createWord(b, operand); });
  auto registers = LLVM::InlineAsmOp::create(
      b,
      LLVM::LLVMStructType::getLiteral(
          b.getContext(), SmallVector<Type>(count, b.getI64Type())),
      words, code, constraints,
      /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::tailcallkind::TailCallKind::None, LLVM::AsmDialectAttr(),
      ArrayAttr());
  return LLVM::ExtractValueOp::create(b, registers.getRes(), position);
}

static FailureOr<Value> emitRead(ImplicitLocOpBuilder &b, const CpuWord &word,
                                 Operation *module) {
  Type i64 = b.getI64Type();
  switch (word.source) {
  case CpuWord::Source::Cpuid:
    // LLVM has no intrinsic for it.
    return emitAssembly(b, "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}",
                        {word.leaf, word.subleaf}, 4, word.position);
  case CpuWord::Source::ArchPrctl: {
    // libc declares no function for it.
    constexpr uint64_t kArchPrctl = 158;
    Value error =
        emitAssembly(b, "syscall", "={ax},={cx},={r11},{ax},{di},{si}",
                     {kArchPrctl, word.leaf, word.subleaf}, 3, 0);
    return Value(arith::XOrIOp::create(b, error, createWord(b, UINT64_MAX)));
  }
  case CpuWord::Source::Xgetbv: {
    Value number = arith::ConstantIntOp::create(b, word.leaf, 32);
    return Value(LLVM::CallIntrinsicOp::create(
                     b, i64, b.getStringAttr("llvm.x86.xgetbv"), number)
                     .getResult(0));
  }
  case CpuWord::Source::Getauxval: {
    FailureOr<LLVM::LLVMFuncOp> getauxval =
        LLVM::lookupOrCreateFn(b, module, "getauxval", i64, i64);
    if (failed(getauxval))
      return failure();
    return Value(LLVM::CallOp::create(b, *getauxval, createWord(b, word.leaf))
                     .getResult());
  }
  }
  llvm_unreachable("unknown source");
}

/// Goes on in a new block if `condition` holds, and otherwise gives `verdict`
/// to `exit`.
static void leaveUnless(ImplicitLocOpBuilder &b, Value condition, Block *exit,
                        Value verdict) {
  Block *next = new Block();
  next->insertAfter(b.getBlock());
  cf::CondBranchOp::create(b, condition, next, ValueRange(), exit, verdict);
  b.setInsertionPointToStart(next);
}

FailureOr<func::FuncOp> mlir::fuse::createCpuCheck(ArrayRef<CpuProbe> probes,
                                                   SymbolTable &symbols) {
  Operation *module = symbols.getOp();
  ImplicitLocOpBuilder b(module->getLoc(), module->getContext());
  Type i64 = b.getI64Type();
  auto global = LLVM::GlobalOp::create(
      b, i64, /*isConstant=*/false, LLVM::Linkage::Internal, "fuse.cpu_verdict",
      b.getI64IntegerAttr(Unknown));
  symbols.insert(global);
  auto check = func::FuncOp::create(b, "fuse.is_cpu_supported",
                                    b.getFunctionType({}, b.getI1Type()));
  check.setPrivate();
  check->setAttr(kBaselineAttrName, b.getUnitAttr());
  symbols.insert(check);
  Block *entry = check.addEntryBlock();
  Block *record = b.createBlock(&check.getBody(), check.end(), i64, b.getLoc());
  Block *answer = b.createBlock(&check.getBody(), check.end(), i64, b.getLoc());

  // Threads that race here all store the same verdict.
  auto makeAtomic = [](auto access) {
    access.setOrdering(LLVM::AtomicOrdering::monotonic);
    access.setAlignment(sizeof(int64_t));
    return access;
  };
  b.setInsertionPointToStart(entry);
  Value address = LLVM::AddressOfOp::create(b, global);
  Value known = makeAtomic(LLVM::LoadOp::create(b, i64, address));
  leaveUnless(b,
              arith::CmpIOp::create(b, arith::CmpIPredicate::eq, known,
                                    createWord(b, Unknown)),
              answer, known);
  for (const CpuProbe &probe : probes) {
    FailureOr<Value> word = emitRead(b, probe.word, module);
    if (failed(word))
      return failure();
    Value bits = arith::AndIOp::create(b, *word, createWord(b, probe.mask));
    Value passes = arith::CmpIOp::create(b, arith::CmpIPredicate::uge, bits,
                                         createWord(b, probe.minimum));
    leaveUnless(b, passes, record, createWord(b, Unsupported));
  }
  cf::BranchOp::create(b, record, createWord(b, Supported));

  b.setInsertionPointToStart(record);
  makeAtomic(LLVM::StoreOp::create(b, record->getArgument(0), address));
  cf::BranchOp::create(b, answer, record->getArguments());

  b.setInsertionPointToStart(answer);
  Value isSupported =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, answer->getArgument(0),
                            createWord(b, Supported));
  func::ReturnOp::create(b, isSupported);
  return check;
}

SmallVector<CpuProbe> mlir::fuse::findRequests(Operation *module,
                                               const Target &target) {
  SmallVector<CpuProbe> probes;
  for (const UnitRequest &request : Architecture::of(target).requests)
    if (module
            ->walk([&](LLVM::CallIntrinsicOp call) {
              return call.getIntrin() == request.intrinsic
                         ? WalkResult::interrupt()
                         : WalkResult::advance();
            })
            .wasInterrupted())
      llvm::append_range(probes, request.probes);
  return probes;
}
