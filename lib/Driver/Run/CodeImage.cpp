//===- CodeImage.cpp - Compiled code as bytes to save ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Run/CodeImage.h"

#include "Support/Errors.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/AsmParser/AsmParser.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::Expected;
namespace json = llvm::json;

/// The checksum follows, and covers all that is behind it.
constexpr StringLiteral kMagic = "FUSECODE";
constexpr size_t kHeaderStart = kMagic.size() + sizeof(uint64_t);

static uint64_t computeChecksum(StringRef bytes) {
  return llvm::xxh3_64bits(bytes.drop_front(kHeaderStart));
}

static size_t pad(size_t size) {
  return llvm::alignTo(size, kWorkspaceAlignment);
}

Expected<std::unique_ptr<llvm::MemoryBuffer>>
fuse::writeImage(const Program &program) {
  Expected<BareObject> object = emitBareObject(program);
  if (!object)
    return object.takeError();
  std::vector<StringRef> pieces(object->parts.begin(), object->parts.end());
  llvm::append_range(pieces, object->weights);
  json::Array lengths(
      llvm::map_range(pieces, [](StringRef piece) { return piece.size(); }));
  std::string header =
      kMagic.str() + std::string(sizeof(uint64_t), 0) +
      llvm::to_string(json::Value(json::Object{
          {"version", FUSE_VERSION},
          {"triple", program.target.getTriple().str()},
          {"cpu", program.target.getCpu()},
          {"features", program.target.getFeatures()},
          {"openmp", program.needsOpenMP()},
          {"parallel_for", program.options.parallelFor},
          {"model", llvm::cantFail(json::parse(describe(program)))},
          {"objects", object->parts.size()},
          {"lengths", std::move(lengths)}})) +
      '\0';
  pieces.insert(pieces.begin(), header);

  size_t size = 0;
  for (StringRef piece : pieces)
    size += pad(piece.size());
  auto image = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      size, "", llvm::Align(kWorkspaceAlignment));
  if (!image)
    return makeError("cannot allocate {0} bytes for the compiled model", size);
  char *next = image->getBufferStart();
  for (StringRef piece : pieces)
    next = std::fill_n(llvm::copy(piece, next),
                       pad(piece.size()) - piece.size(), 0);
  llvm::support::endian::write64le(
      image->getBufferStart() + kMagic.size(),
      computeChecksum(image->getMemBufferRef().getBuffer()));
  return image;
}

/// `model` is what `describe` gave.
static Signature readSignature(const json::Object &model,
                               MLIRContext &context) {
  Signature signature;
  signature.name = model.getString("name").value_or("");
  signature.hasState = model.getBoolean("state").value_or(false);
  for (const json::Value &size : *model.getArray("sizes")) {
    signature.sizes.push_back(
        {size.getAsObject()->getString("name").value_or("").str(), {}});
    signature.sizeLimits.push_back(size.getAsObject()->getInteger("max"));
  }
  for (bool isInput : {true, false}) {
    for (auto [index, entry] :
         llvm::enumerate(*model.getArray(isInput ? "inputs" : "outputs"))) {
      const json::Object &buffer = *entry.getAsObject();
      SmallVector<int64_t> shape;
      for (const json::Value &dim : *buffer.getArray("shape")) {
        for (InputSize &size : signature.sizes)
          if (isInput && dim.getAsString() == size.name)
            size.uses.push_back({static_cast<unsigned>(index),
                                 static_cast<unsigned>(shape.size())});
        shape.push_back(dim.getAsInteger().value_or(ShapedType::kDynamic));
      }
      (isInput ? signature.inputs : signature.outputs)
          .push_back(RankedTensorType::get(
              shape,
              parseType(buffer.getString("type").value_or(""), &context)));
      (isInput ? signature.inputNames : signature.outputNames)
          .emplace_back(buffer.getString("name").value_or(""));
    }
  }
  return signature;
}

Expected<CodeImage> fuse::readImage(StringRef bytes, MLIRContext &context) {
  if (bytes.size() < kHeaderStart || !bytes.starts_with(kMagic))
    return makeError("these bytes are not code that Fuse saved");
  if (llvm::support::endian::read64le(bytes.data() + kMagic.size()) !=
      computeChecksum(bytes))
    return makeError("the saved code is truncated or damaged");
  StringRef text = bytes.drop_front(kHeaderStart).split('\0').first;
  Expected<json::Value> parsed = json::parse(text);
  if (!parsed)
    return parsed.takeError();
  const json::Object &header = *parsed->getAsObject();
  auto getString = [&](StringRef key) {
    return header.getString(key).value_or("");
  };
  if (getString("version") != FUSE_VERSION)
    return makeError("Fuse {0} saved this code, and this is " FUSE_VERSION
                     "; compile the model again",
                     getString("version"));
  Expected<Target> target =
      Target::get(getString("triple"), getString("cpu"), getString("features"));
  if (!target)
    return target.takeError();

  BareObject object;
  bytes = bytes.substr(pad(kHeaderStart + text.size() + 1));
  for (const json::Value &length : *header.getArray("lengths")) {
    StringRef piece = bytes.take_front(length.getAsUINT64().value_or(0));
    bytes = bytes.substr(pad(piece.size()));
    if (header.getInteger("objects") > llvm::size(object.parts))
      object.parts.push_back(piece.str());
    else
      object.weights.push_back(piece);
  }
  return CodeImage{std::move(object),
                   readSignature(*header.getObject("model"), context),
                   std::move(*target), header.getBoolean("openmp") == true,
                   header.getBoolean("parallel_for") == true};
}
