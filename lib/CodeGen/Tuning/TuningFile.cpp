//===- TuningFile.cpp - Schedules that were found by timing ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Tuning/TuningFile.h"

#include "Support/Errors.h"
#include "fuse/Support/SourceFile.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::fuse;
namespace json = llvm::json;

/// Rises when an earlier release would misread a file.
static constexpr int64_t kFormatVersion = 1;

static Expected<ScheduleAttr> parseSchedule(StringRef text,
                                            MLIRContext &context) {
  std::string reason;
  ScopedDiagnosticHandler capture(&context, [&](Diagnostic &diagnostic) {
    if (reason.empty())
      reason = diagnostic.str();
  });
  if (text.starts_with("#fuse.schedule<")) {
    if (auto schedule =
            dyn_cast_if_present<ScheduleAttr>(parseAttribute(text, &context)))
      return schedule;
  }
  return makeError("'{0}' is no valid #fuse.schedule{1}{2}", text,
                   reason.empty() ? "" : ": ", reason);
}

static Expected<TuningRecord> parseRecord(const json::Value &value,
                                          MLIRContext &context) {
  TuningRecord record;
  KernelKey &key = record.key;
  std::optional<std::string> schedule;
  json::Path::Root root("record");
  json::ObjectMapper fields(value, root);
  if (!fields || !fields.map("cpu", key.cpu) ||
      !fields.map("vector_bits", key.vectorBits) ||
      !fields.map("threads", key.threads) || !fields.map("types", key.types) ||
      !fields.map("shape", key.shape) || !fields.map("layout", key.layout) ||
      !fields.map("epilogue", key.epilogue) ||
      !fields.mapOptional("min_m", record.rows.first) ||
      !fields.mapOptional("max_m", record.rows.last) ||
      !fields.map("schedule", schedule) ||
      !fields.mapOptional("speedup", record.speedup) ||
      !fields.mapOptional("finished", record.isFinished) ||
      !fields.mapOptional("tried", record.tried))
    return root.getError();
  if (!value.getAsObject()->get("schedule"))
    return makeError("it has no \"schedule\"; null stands for the default");
  if (record.rows.first < 0 || record.rows.first > record.rows.last)
    return makeError("{0} is no range of sizes", record.rows.describe());
  if (schedule)
    if (Error error = parseSchedule(StringRef(*schedule).trim(), context)
                          .moveInto(record.schedule))
      return error;
  return record;
}

Expected<TuningFile> TuningFile::read(StringRef path, MLIRContext &context) {
  Expected<std::unique_ptr<llvm::MemoryBuffer>> source = readSource(path);
  if (!source)
    return source.takeError();
  Expected<json::Value> contents = json::parse((*source)->getBuffer());
  if (!contents)
    return makeError("the tuning file '{0}' is not JSON: {1}", path,
                     toString(contents.takeError()));
  const json::Object *top = contents->getAsObject();
  std::optional<int64_t> version =
      top ? top->getInteger("fuse_tuning_version") : std::nullopt;
  if (version > kFormatVersion)
    return makeError("the tuning file '{0}' has version {1}, but this release "
                     "reads only up to {2}",
                     path, *version, kFormatVersion);
  if (version < 1 || !top->getArray("records"))
    return makeError(
        "'{0}' is no tuning file: it needs a \"fuse_tuning_version\" from 1 "
        "and an array of \"records\"",
        path);

  context.loadDialect<FuseDialect>();
  TuningFile file;
  for (auto [index, value] : llvm::enumerate(*top->getArray("records"))) {
    Expected<TuningRecord> record = parseRecord(value, context);
    if (!record)
      return makeError("record {0} of '{1}' is not valid: {2}", index, path,
                       toString(record.takeError()));
    for (auto [otherIndex, other] : llvm::enumerate(file.records))
      if (other.key == record->key && other.rows.overlaps(record->rows))
        return makeError(
            "records {0} and {1} of '{2}' are for the same kernel and sizes",
            otherIndex, index, path);
    file.records.push_back(std::move(*record));
  }
  return file;
}

static void printRecord(json::OStream &os, const TuningRecord &record) {
  os.attribute("cpu", record.key.cpu);
  os.attribute("vector_bits", record.key.vectorBits);
  os.attribute("threads", record.key.threads);
  os.attribute("types", record.key.types);
  os.attribute("shape", record.key.shape);
  os.attribute("layout", record.key.layout);
  os.attribute("epilogue", record.key.epilogue);
  if (record.rows.first != 0)
    os.attribute("min_m", record.rows.first);
  if (record.rows.last != RowRange::kNoEnd)
    os.attribute("max_m", record.rows.last);
  os.attribute("schedule", record.schedule
                               ? json::Value(llvm::to_string(record.schedule))
                               : nullptr);
  os.attributeBegin("speedup");
  os.rawValue(llvm::formatv("{0:F3}", record.speedup).str());
  os.attributeEnd();
  os.attribute("finished", record.isFinished);
  if (record.tried.empty())
    return;
  os.attributeBegin("tried");
  os.rawValue(llvm::formatv("[{0}]", llvm::iterator_range(record.tried)).str());
  os.attributeEnd();
}

std::string TuningFile::print() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream os(stream, /*IndentSize=*/2);
  os.object([&] {
    os.attribute("fuse_tuning_version", kFormatVersion);
    os.attributeArray("records", [&] {
      for (const TuningRecord &record : records)
        os.object([&] { printRecord(os, record); });
    });
  });
  return text + "\n";
}

const TuningRecord *TuningFile::find(const KernelKey &key,
                                     RowRange rows) const {
  auto found = llvm::find_if(records, [&](const TuningRecord &record) {
    return record.key == key && record.rows == rows;
  });
  return found == records.end() ? nullptr : &*found;
}

void TuningFile::put(const TuningRecord &record) {
  auto isReplaced = [&](const TuningRecord &other) {
    return other.key == record.key && other.rows.overlaps(record.rows);
  };
  auto position = llvm::find_if(records, isReplaced) - records.begin();
  llvm::erase_if(records, isReplaced);
  records.insert(records.begin() + position, record);
}
