//===- Reindex.cpp - The same element in another shape --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Reindex.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

SmallVector<Value> fuse::reindex(ImplicitLocOpBuilder &b, ValueRange indices,
                                 ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  size_t same = llvm::mismatch(from, to).first - from.begin();
  Value position = constant(0);
  for (size_t dim : llvm::seq(same, from.size()))
    position = b.createOrFold<arith::AddIOp>(
        b.createOrFold<arith::MulIOp>(position, constant(from[dim])),
        indices[dim]);

  SmallVector<Value> result(indices.take_front(same));
  result.resize(to.size());
  for (size_t dim : llvm::reverse(llvm::seq(same, to.size()))) {
    Value size = constant(std::max<int64_t>(to[dim], 1));
    result[dim] =
        dim == same ? position : b.createOrFold<arith::RemUIOp>(position, size);
    if (dim != same)
      position = b.createOrFold<arith::DivUIOp>(position, size);
  }
  return result;
}
