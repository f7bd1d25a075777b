//===- Npy.cpp - Reads and writes NumPy's .npy format ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Tensor.h"

#include "Driver/ElementTypes.h"
#include "Support/Errors.h"
#include "Support/SubBytes.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"

#include <algorithm>

using namespace mlir;
using namespace mlir::fuse;

constexpr StringLiteral kMagic = "\x93NUMPY";
constexpr unsigned kDataAlignment = 64;
constexpr char kNativeOrder = llvm::sys::IsLittleEndianHost ? '<' : '>';
constexpr char kForeignOrder = llvm::sys::IsLittleEndianHost ? '>' : '<';

namespace {
struct NpyHeader {
  RankedTensorType type;
  bool isColumnMajor;
  bool isByteSwapped;
};
} // namespace

/// Removes everything before the data from `file`, and returns the header: the
/// text of a Python dictionary.
static Expected<StringRef> consumeHeader(StringRef &file) {
  if (file.starts_with("PK"))
    return makeError("it is a zip archive, as .npz files are; save each array "
                     "with numpy.save");
  if (!file.consume_front(kMagic))
    return makeError("it is not a .npy file");
  llvm::DataExtractor extractor(file, /*IsLittleEndian=*/true,
                                /*AddressSize=*/0);
  llvm::DataExtractor::Cursor cursor(0);
  unsigned version = extractor.getU8(cursor);
  extractor.skip(cursor, 1);
  uint64_t length = extractor.getUnsigned(cursor, version == 1 ? 2 : 4);
  StringRef header = extractor.getBytes(cursor, length);
  if (llvm::errorToBool(cursor.takeError()))
    return makeError("it ends within its header");
  if (version < 1 || version > 3)
    return makeError("its format version, {0}, is unknown", version);
  file = file.drop_front(cursor.tell());
  return header;
}

/// The text from the value of `key` on, or nothing if there is no such key.
static StringRef findValue(StringRef header, StringRef key) {
  return header.split(key).second.split(':').second.ltrim();
}

static std::optional<SmallVector<int64_t>> parseShape(StringRef text) {
  if (!text.consume_front("("))
    return std::nullopt;
  SmallVector<int64_t> shape;
  while (!(text = text.ltrim()).starts_with(")")) {
    int64_t size = 0;
    if (text.consumeInteger(10, size) || size < 0)
      return std::nullopt;
    shape.push_back(size);
    // Python 2 wrote an L after long integers.
    text = text.ltrim("L, ");
  }
  return shape;
}

static Expected<NpyHeader> parseHeader(StringRef header, MLIRContext &context) {
  StringRef descr = findValue(header, "descr");
  StringRef order = findValue(header, "fortran_order");
  std::optional<SmallVector<int64_t>> shape =
      parseShape(findValue(header, "shape"));
  if (descr.starts_with("["))
    return makeError("it holds records, not numbers");
  if (descr.empty() || !shape ||
      !(order.starts_with("True") || order.starts_with("False")))
    return makeError("its header is malformed");

  descr = descr.drop_front().split(descr.front()).first;
  for (const ElementType &known : getElementTypes())
    if (known.npyName == descr.ltrim("<>|="))
      return NpyHeader{
          RankedTensorType::get(*shape, parseType(known.mlirName, &context)),
          order.starts_with("True"), descr.front() == kForeignOrder};
  return makeError("its element type, '{0}', is not supported", descr);
}

static void copyFromColumnMajor(StringRef data, Tensor &tensor) {
  ArrayRef<int64_t> shape = tensor.getType().getShape();
  SmallVector<int64_t> strides = computeStrides(shape);
  int64_t elementSize = getElementSize(tensor.getType().getElementType());
  for (int64_t from = 0; from < tensor.getNumElements(); ++from) {
    int64_t to = 0, rest = from;
    for (auto [size, stride] : llvm::zip_equal(shape, strides)) {
      to += rest % size * stride;
      rest /= size;
    }
    std::copy_n(data.data() + from * elementSize, elementSize,
                &tensor.getBytes()[to * elementSize]);
  }
}

static void swapByteOrder(Tensor &tensor) {
  unsigned elementSize = getElementSize(tensor.getType().getElementType());
  MutableArrayRef<char> bytes = tensor.getBytes();
  for (char *element = bytes.begin(); element != bytes.end();
       element += elementSize)
    std::reverse(element, element + elementSize);
}

Expected<Tensor> fuse::decodeNpy(StringRef file, MLIRContext &context) {
  Expected<StringRef> text = consumeHeader(file);
  if (!text)
    return text.takeError();
  Expected<NpyHeader> header = parseHeader(*text, context);
  if (!header)
    return header.takeError();
  std::optional<int64_t> needed = getByteCount(header->type);
  if (needed && static_cast<size_t>(*needed) != file.size())
    return makeError("it has {0} bytes of data, but {1} takes {2}", file.size(),
                     header->type, *needed);

  Expected<Tensor> tensor = Tensor::allocate(header->type);
  if (!tensor || file.empty())
    return tensor;
  if (header->isColumnMajor)
    copyFromColumnMajor(file, *tensor);
  else
    llvm::copy(file, tensor->getBytes().begin());
  if (header->isByteSwapped)
    swapByteOrder(*tensor);
  return tensor;
}

Expected<Tensor> fuse::readNpy(StringRef path, MLIRContext &context) {
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  Expected<Tensor> tensor =
      file ? decodeNpy((*file)->getBuffer(), context)
           : Expected<Tensor>(llvm::errorCodeToError(file.getError()));
  if (!tensor)
    return makeError("cannot read '{0}': {1}", path,
                     toString(tensor.takeError()));
  return tensor;
}

std::string fuse::encodeNpy(const Tensor &tensor) {
  RankedTensorType type = tensor.getType();
  Type element = type.getElementType();
  if (isSubByte(element))
    return encodeNpy(llvm::cantFail(tensor.convertIntegers(IntegerType::get(
        type.getContext(), 8, cast<IntegerType>(element).getSignedness()))));
  std::string header = llvm::formatv(
      "{{'descr': '{0}{1}', 'fortran_order': False, 'shape': ({2}{3}), }",
      getElementSize(element) == 1 ? '|' : kNativeOrder,
      lookUpElementType(element)->npyName,
      llvm::iterator_range(type.getShape()), type.getRank() == 1 ? "," : "");

  // Version 1.0, whose header has a two-byte length and ends in a newline.
  std::string file = kMagic.str() + '\1' + '\0';
  size_t used = file.size() + sizeof(uint16_t) + header.size() + 1;
  header.append(llvm::alignTo(used, kDataAlignment) - used, ' ');
  llvm::raw_string_ostream os(file);
  llvm::support::endian::write<uint16_t>(os, header.size() + 1,
                                         llvm::endianness::little);
  os << header << '\n' << llvm::toStringRef(tensor.getBytes());
  return file;
}
