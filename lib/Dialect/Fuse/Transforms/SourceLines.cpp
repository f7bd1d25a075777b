//===- SourceLines.cpp - Names a kernel's source in remarks ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/Transforms/SourceLines.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <set>

using namespace mlir;

static void printRanges(raw_ostream &os, const std::set<unsigned> &lines) {
  llvm::ListSeparator separator;
  for (unsigned line : lines) {
    if (!lines.count(line - 1))
      os << separator << line;
    else if (!lines.count(line + 1))
      os << '-' << line;
  }
}

/// Exporters name nodes by long paths, so a shared folder is printed once.
static void printNames(raw_ostream &os, ArrayRef<StringRef> names) {
  constexpr size_t kMaxNames = 8;
  ArrayRef<StringRef> shown = names.take_front(kMaxNames);
  StringRef folder = shown.size() > 1 ? shown.front() : "";
  for (StringRef name : shown)
    while (!folder.empty() &&
           !(folder.ends_with("/") && name.starts_with(folder)))
      folder = folder.drop_back();
  if (folder == "/")
    folder = "";

  llvm::ListSeparator separator;
  for (StringRef name : shown)
    os << separator << '\'' << name.drop_front(folder.size()) << '\'';
  if (!folder.empty())
    os << " in '" << folder << '\'';
  if (shown.size() < names.size())
    os << " and " << names.size() - shown.size() << " more";
}

std::string fuse::describeSourceLines(Location loc) {
  std::set<unsigned> lines;
  llvm::SetVector<StringRef> names;
  loc->walk([&](Location part) {
    if (auto position = dyn_cast<FileLineColRange>(part))
      lines.insert(position.getStartLine());
    else if (auto name = dyn_cast<NameLoc>(part))
      names.insert(name.getName());
    return WalkResult::advance();
  });

  std::string text;
  llvm::raw_string_ostream os(text);
  if (!lines.empty()) {
    os << (lines.size() == 1 ? "line " : "lines ");
    printRanges(os, lines);
  } else if (!names.empty()) {
    printNames(os, names.getArrayRef());
  } else {
    os << "an unknown place";
  }
  return text;
}
