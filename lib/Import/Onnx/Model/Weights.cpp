//===- Weights.cpp - Reads a model's tensors ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Weights.h"

#include "Support/Errors.h"
#include "Support/SubBytes.h"
#include "onnx/onnx_pb.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <cstring>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::importer;
using llvm::MemoryBuffer;
using onnx::TensorProto;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static_assert(llvm::endianness::native == llvm::endianness::little,
              "ONNX's bytes are used as they are");

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

namespace {
/// The types that came after Debian's schema.
enum NewerType { kFirstNewer = 17, kUInt4 = 21, kInt4, kUInt2 = 25, kInt2 };
} // namespace

static constexpr StringLiteral kNewerNames[] = {
    "FLOAT8E4M3FN", "FLOAT8E4M3FNUZ", "FLOAT8E5M2", "FLOAT8E5M2FNUZ",
    "UINT4",        "INT4",           "FLOAT4E2M1", "FLOAT8E8M0"};

/// Null if Fuse has no such type.
static Type convertDataType(MLIRContext *context, int64_t dataType) {
  mlir::Builder builder(context);
  switch (dataType) {
  case TensorProto::FLOAT16:
    return builder.getF16Type();
  case TensorProto::BFLOAT16:
    return builder.getBF16Type();
  case TensorProto::FLOAT:
    return builder.getF32Type();
  case TensorProto::DOUBLE:
    return builder.getF64Type();
  case TensorProto::BOOL:
    return builder.getI1Type();
  case TensorProto::INT8:
    return builder.getI8Type();
  case TensorProto::UINT8:
    return builder.getIntegerType(8, /*isSigned=*/false);
  case TensorProto::INT16:
    return builder.getI16Type();
  case TensorProto::UINT16:
    return builder.getIntegerType(16, /*isSigned=*/false);
  case kInt4:
    return builder.getIntegerType(4);
  case kUInt4:
    return builder.getIntegerType(4, /*isSigned=*/false);
  case kInt2:
    return builder.getIntegerType(2);
  case kUInt2:
    return builder.getIntegerType(2, /*isSigned=*/false);
  case TensorProto::INT32:
    return builder.getI32Type();
  case TensorProto::INT64:
    return builder.getI64Type();
  default:
    return {};
  }
}

Expected<Type> importer::getElementType(MLIRContext *context,
                                        int64_t dataType) {
  if (Type type = convertDataType(context, dataType))
    return type;
  if (dataType >= kFirstNewer && dataType < kUInt2)
    return makeError("the element type {0} is not supported",
                     kNewerNames[dataType - kFirstNewer]);
  bool hasName = llvm::isInt<32>(dataType) &&
                 TensorProto::DataType_IsValid(static_cast<int>(dataType));
  return makeError("the element type {0} is not supported",
                   hasName
                       ? TensorProto::DataType_Name(static_cast<int>(dataType))
                       : std::to_string(dataType));
}

Error importer::checkShape(ArrayRef<Size> shape) {
  constexpr uint64_t kMaxElements = uint64_t(1) << 48;
  if (llvm::size(shape) > kMaxRank)
    return makeError("a tensor has rank {0}, and the limit is {1}",
                     shape.size(), kMaxRank);
  uint64_t count = 1;
  for (const Size &size : shape) {
    if (size.isTooComplex())
      return makeError("the formula for a size is too complex");
    if (size.getBounds().upper < 0)
      return makeError("the shape {0} has a negative size", toString(shape));
    count = llvm::SaturatingMultiply<uint64_t>(
        count, std::max<int64_t>(size.getBounds().lower, 1));
  }
  if (count > kMaxElements)
    return makeError("the shape {0} has more than 2^48 elements",
                     toString(shape));
  return Error::success();
}

static size_t getByteWidth(Type type) {
  return llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
}

//===----------------------------------------------------------------------===//
// Bytes
//===----------------------------------------------------------------------===//

Weights::Weights(std::shared_ptr<const onnx::ModelProto> model,
                 StringRef modelPath, MLIRContext &context)
    : model(std::move(model)), context(context) {
  SmallString<128> real;
  StringRef folder = path::parent_path(modelPath);
  if (!fs::real_path(folder.empty() ? "." : folder, real))
    folders.emplace_back(real);
  // In Hugging Face's cache, a model and its data are links to one other
  // folder.
  if (!fs::real_path(modelPath, real) && fs::is_regular_file(real))
    folders.emplace_back(path::parent_path(real));
}

static bool isWithin(StringRef file, StringRef folder) {
  return std::mismatch(path::begin(folder), path::end(folder),
                       path::begin(file), path::end(file))
             .first == path::end(folder);
}

Expected<std::shared_ptr<MemoryBuffer>>
Weights::openDataFile(StringRef location) {
  if (std::shared_ptr<MemoryBuffer> known = files.lookup(location))
    return known;
  auto fail = [&](const Twine &reason) {
    return makeError("cannot read the external data file '{0}': {1}", location,
                     reason.str());
  };
  SmallString<128> plain(location);
  path::remove_dots(plain, /*remove_dot_dot=*/true);
  if (path::is_absolute(plain) ||
      (!plain.empty() && *path::begin(plain) == ".."))
    return fail("it lies outside the model's folder");

  SmallString<128> realFile;
  std::error_code code =
      std::make_error_code(std::errc::no_such_file_or_directory);
  for (const std::string &folder : folders)
    if (code == std::errc::no_such_file_or_directory)
      code = fs::real_path(folder + "/" + plain, realFile);
  if (code)
    return fail(code.message());
  if (llvm::none_of(folders, [&](StringRef folder) {
        return isWithin(realFile, folder);
      }))
    return fail("it is a link to a file outside the model's folder");
  if (!fs::is_regular_file(realFile))
    return fail("it is not a regular file");
  auto buffer = MemoryBuffer::getFile(realFile, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!buffer)
    return fail(buffer.getError().message());
  if (isLfsPointer((*buffer)->getBuffer()))
    return fail("it is a Git LFS pointer; fetch the file with 'git lfs pull'");
  return files[location] = std::move(*buffer);
}

Expected<Weights::Bytes> Weights::getExternalBytes(const TensorProto &proto) {
  StringRef location;
  uint64_t offset = 0;
  std::optional<uint64_t> length;
  for (const onnx::StringStringEntryProto &entry : proto.external_data()) {
    StringRef key = entry.key(), value = entry.value();
    if (key == "location")
      location = value;
    else if ((key == "offset" && !llvm::to_integer(value, offset, 10)) ||
             (key == "length" &&
              !llvm::to_integer(value, length.emplace(), 10)))
      return makeError("the {0} of its external data is '{1}'", key, value);
  }
  Expected<std::shared_ptr<MemoryBuffer>> file = openDataFile(location);
  if (!file)
    return file.takeError();
  StringRef all = (*file)->getBuffer();
  uint64_t end = llvm::SaturatingAdd(offset, length.value_or(0));
  if (end > all.size())
    return makeError("the external data file '{0}' is truncated: it has {1} "
                     "bytes, and needs {2}",
                     location, all.size(), end);
  return Bytes{all.substr(offset, length.value_or(StringRef::npos)), *file};
}

template <typename T>
static StringRef
getFieldBytes(const google::protobuf::RepeatedField<T> &field) {
  return field.empty() ? ""
                       : StringRef(reinterpret_cast<const char *>(field.data()),
                                   field.size() * sizeof(T));
}

Expected<Weights::Bytes> Weights::getBytes(const TensorProto &proto,
                                           Type elementType) {
  if (proto.data_location() == TensorProto::EXTERNAL)
    return getExternalBytes(proto);
  if (proto.has_raw_data())
    return Bytes{proto.raw_data(), model};
  if (elementType.isF32())
    return Bytes{getFieldBytes(proto.float_data()), model};
  if (elementType.isF64())
    return Bytes{getFieldBytes(proto.double_data()), model};
  if (elementType.isInteger(64))
    return Bytes{getFieldBytes(proto.int64_data()), model};
  // Each element of the other types takes an int32, as does each byte of packed
  // ones.
  auto narrow = std::make_shared<std::string>();
  for (const int32_t &element : proto.int32_data())
    narrow->append(reinterpret_cast<const char *>(&element),
                   getByteWidth(elementType));
  return Bytes{*narrow, narrow};
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

static Size decodeElement(Type type, StringRef data, size_t index) {
  uint64_t bits = 0;
  size_t width = getByteWidth(type);
  size_t perByte = countPerByte(type);
  std::memcpy(&bits, data.data() + index / perByte * width, width);
  bits >>= index % perByte * type.getIntOrFloatBitWidth();
  if (auto floatType = dyn_cast<FloatType>(type))
    return encodeFloat(type, APFloat(floatType.getFloatSemantics(),
                                     APInt(floatType.getWidth(), bits))
                                 .convertToDouble());
  return encodeInteger(type, static_cast<int64_t>(bits));
}

ElementsAttr Weights::createAttr(RankedTensorType type, StringRef name,
                                 Bytes bytes) {
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(
        type, ArrayRef<bool>(llvm::map_to_vector(
                  bytes.data, [](char byte) { return byte != 0; })));
  size_t width = getByteWidth(type.getElementType());
  ArrayRef<char> data(bytes.data.data(), bytes.data.size());
  AsmResourceBlob blob =
      llvm::isAddrAligned(llvm::Align(width), data.data())
          ? UnmanagedAsmResourceBlob::allocateWithAlign(
                data, width,
                [owner = std::move(bytes.owner)](void *, size_t, size_t) {})
          : HeapAsmResourceBlob::allocateAndCopyWithAlign(data, width);
  std::string key = name.empty() ? "weight" : name.str();
  std::replace_if(
      key.begin(), key.end(), [](char c) { return !llvm::isAlnum(c); }, '_');
  // MLIR would number a repeated name too, but by trying each number in turn.
  if (unsigned count = nameCounts[key]++)
    key += "_" + std::to_string(count);
  return DenseResourceElementsAttr::get(type, key, std::move(blob));
}

/// Whether the i64 elements in `data` are 0, 1, 2 and so on, as positions are.
static bool countsFromZero(Type type, StringRef data, int64_t count) {
  return type.isInteger(64) &&
         llvm::all_of(llvm::seq(count), [&](int64_t index) {
           return decodeElement(type, data, index) == index;
         });
}

Expected<Tensor> Weights::read(const TensorProto &proto) {
  Expected<Type> type = getElementType(&context, proto.data_type());
  if (!type)
    return type.takeError();
  Shape shape(proto.dims().begin(), proto.dims().end());
  if (Error error = checkShape(shape))
    return error;
  Expected<Bytes> bytes = getBytes(proto, *type);
  if (!bytes)
    return bytes.takeError();
  int64_t count = getProduct(shape).getConstantTerm();
  size_t needed =
      llvm::divideCeil(count, countPerByte(*type)) * getByteWidth(*type);
  if (bytes->data.size() != needed)
    return makeError(
        "a tensor of shape {0} and type {1} needs {2} bytes, but has {3}",
        toString(shape), *type, needed, bytes->data.size());

  if (isSmall(shape)) {
    size_t next = 0;
    return tabulate(*type, shape, [&](ArrayRef<int64_t>) {
      return decodeElement(*type, bytes->data, next++);
    });
  }
  ElementsAttr &attribute = attributes[&proto];
  if (!attribute)
    attribute = createAttr(RankedTensorType::get(getTypeShape(shape), *type),
                           proto.name(), *bytes);
  Tensor tensor(attribute);
  if (isLine(shape) && countsFromZero(*type, bytes->data, count))
    tensor.setCountStart(0);
  return tensor;
}
