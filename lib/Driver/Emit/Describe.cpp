//===- Describe.cpp - A model describes itself ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Emit/Describe.h"

#include "Driver/Emit/Statuses.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::fuse;

namespace json = llvm::json;

std::string fuse::spellSize(StringRef formula, ArrayRef<std::string> names) {
  std::string text;
  for (StringRef rest = formula; !rest.empty();) {
    size_t index = 0;
    if (!rest.consume_front("$") || rest.consumeInteger(10, index)) {
      text += rest.front();
      rest = rest.drop_front();
    } else if (StringRef(names[index]).contains(' ') && formula.contains(' ')) {
      text += "(" + names[index] + ")";
    } else {
      text += names[index];
    }
  }
  return text;
}

static json::Value
describeBuffer(StringRef name, RankedTensorType type,
               function_ref<std::string(unsigned dim)> nameSize) {
  json::Array shape;
  for (auto [dim, size] : llvm::enumerate(type.getShape()))
    shape.push_back(ShapedType::isDynamic(size) ? json::Value(nameSize(dim))
                                                : size);
  return json::Object{{"name", json::fixUTF8(name)},
                      {"type", llvm::to_string(type.getElementType())},
                      {"shape", std::move(shape)}};
}

std::string fuse::describe(const Program &program) {
  const Signature &signature = program.signature;
  json::Array inputs, outputs, sizes, statuses;
  SmallVector<std::string> names;
  for (auto [size, limit] :
       llvm::zip_equal(signature.sizes, signature.sizeLimits)) {
    json::Object entry{{"name", names.emplace_back(json::fixUTF8(size.name))}};
    if (limit)
      entry["max"] = *limit;
    sizes.push_back(std::move(entry));
  }
  for (unsigned input : llvm::seq(signature.inputs.size()))
    inputs.push_back(describeBuffer(
        signature.inputNames[input], signature.inputs[input],
        [&](unsigned dim) {
          return names[findInputSize(signature.sizes, input, dim)];
        }));
  ArrayRef<std::string> formulas = signature.outputSizes;
  for (auto [name, type] :
       llvm::zip_equal(signature.outputNames, signature.outputs)) {
    outputs.push_back(describeBuffer(name, type, [&](unsigned dim) {
      return spellSize(formulas[dim], names);
    }));
    formulas = formulas.drop_front(type.getRank());
  }
  for (const StatusText &status : getStatusTexts(!program.options.gpu.empty()))
    statuses.push_back(
        json::Object{{"code", llvm::to_underlying(status.status)},
                     {"name", status.name},
                     {"text", status.meaning}});
  return llvm::to_string(
      json::Value(json::Object{{"name", signature.name},
                               {"inputs", std::move(inputs)},
                               {"outputs", std::move(outputs)},
                               {"sizes", std::move(sizes)},
                               {"state", signature.hasState},
                               {"statuses", std::move(statuses)}}));
}

void fuse::addDescription(Program &program) {
  ModuleOp module = *program.module;
  auto b = ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  const std::string &name = program.signature.name;
  auto function = LLVM::LLVMFuncOp::create(
      b, name + "_describe",
      LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMPointerType>(), {}));
  function.setUwtableKindAttr(
      b.getAttr<LLVM::UWTableKindAttr>(LLVM::uwtable::UWTableKind::Async));
  b.setInsertionPointToStart(function.addEntryBlock(b));
  LLVM::ReturnOp::create(b, LLVM::createGlobalString(b.getLoc(), b,
                                                     name + ".description",
                                                     describe(program) + '\0',
                                                     LLVM::Linkage::Private));
}
