//===- OnnxMutator.cpp - Mutates the fields of a model --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Most changes of bytes only break the encoding. Changes of fields reach the
// ops.

#include "Import/Onnx/Model/Node.h"

#include "onnx/onnx_pb.h"

#include <random>

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

namespace {
/// A field that is set, with the position of an element if it is repeated.
struct Place {
  Message *message;
  const FieldDescriptor *field;
  int index;
};

class Mutator {
public:
  Mutator(onnx::ModelProto &model, unsigned seed) : random(seed) {
    collect(model);
  }
  /// Returns whether it has changed a field.
  bool mutate();

private:
  void collect(Message &message);
  template <typename Range>
  auto pick(const Range &range) {
    return *std::next(std::begin(range),
                      random() %
                          std::distance(std::begin(range), std::end(range)));
  }
  int64_t pickInteger();
  std::string pickString(const FieldDescriptor &field);
  bool replace(const Place &place);

  std::minstd_rand random;
  std::vector<Place> places;
  std::vector<std::string> strings = {"", "n"};
};
} // namespace

void Mutator::collect(Message &message) {
  const Reflection &fields = *message.GetReflection();
  std::vector<const FieldDescriptor *> present;
  fields.ListFields(message, &present);
  for (const FieldDescriptor *field : present) {
    bool isList = field->is_repeated();
    for (int index : llvm::seq(isList ? fields.FieldSize(message, field) : 1)) {
      places.push_back({&message, field, index});
      if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE)
        collect(isList ? *fields.MutableRepeatedMessage(&message, field, index)
                       : *fields.MutableMessage(&message, field));
      else if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING)
        strings.push_back(isList
                              ? fields.GetRepeatedString(message, field, index)
                              : fields.GetString(message, field));
    }
  }
}

int64_t Mutator::pickInteger() {
  static constexpr int64_t kEdges[] = {
      0,         1,         -1,        -2,        1024,      1 << 24,
      INT32_MAX, 1LL << 32, 1LL << 55, 1LL << 62, INT64_MAX, INT64_MIN};
  return random() % 2 ? pick(kEdges) : static_cast<int64_t>(random() % 20);
}

std::string Mutator::pickString(const FieldDescriptor &field) {
  static const auto table = mlir::fuse::importer::createOpTable();
  return field.name() == "op_type" ? pick(table.keys()).str() : pick(strings);
}

bool Mutator::replace(const Place &place) {
  auto [message, field, index] = place;
  const Reflection &fields = *message->GetReflection();
  bool isList = field->is_repeated();
  switch (field->cpp_type()) {
  case FieldDescriptor::CPPTYPE_INT32: {
    auto value = static_cast<int32_t>(pickInteger());
    isList ? fields.SetRepeatedInt32(message, field, index, value)
           : fields.SetInt32(message, field, value);
    return true;
  }
  case FieldDescriptor::CPPTYPE_INT64:
    isList ? fields.SetRepeatedInt64(message, field, index, pickInteger())
           : fields.SetInt64(message, field, pickInteger());
    return true;
  case FieldDescriptor::CPPTYPE_STRING:
    isList ? fields.SetRepeatedString(message, field, index, pickString(*field))
           : fields.SetString(message, field, pickString(*field));
    return true;
  case FieldDescriptor::CPPTYPE_MESSAGE:
    if (!isList)
      return false;
    fields.AddMessage(message, field)
        ->CopyFrom(fields.GetRepeatedMessage(*message, field, index));
    return true;
  default:
    return false;
  }
}

bool Mutator::mutate() {
  if (places.empty())
    return false;
  Place place = pick(places);
  if (!place.field->is_repeated() || random() % 4 != 0)
    return replace(place);
  place.message->GetReflection()->RemoveLast(place.message, place.field);
  return true;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(char *data, size_t size, size_t maxSize);

extern "C" size_t LLVMFuzzerCustomMutator(char *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  onnx::ModelProto model;
  if (seed % 8 != 0 && model.ParseFromArray(data, static_cast<int>(size)) &&
      Mutator(model, seed).mutate() &&
      model.SerializeToArray(data, static_cast<int>(maxSize)))
    return model.ByteSizeLong();
  return LLVMFuzzerMutate(data, size, maxSize);
}
// NOLINTEND(readability-identifier-naming)
