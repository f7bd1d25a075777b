//===- Identifiers.cpp - Names that C and C++ accept ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Emit/Identifiers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

bool mlir::fuse::isIdentifierChar(char c) { return isAlnum(c) || c == '_'; }

bool mlir::fuse::isIdentifier(StringRef name) {
  return !name.empty() && !isDigit(name.front()) &&
         all_of(name, isIdentifierChar);
}

bool mlir::fuse::isReservedWord(StringRef name) {
  constexpr StringLiteral kWords =
      "alignas alignof and and_eq asm auto bitand bitor bool break case catch "
      "char class co_await co_return co_yield compl concept const const_cast "
      "consteval constexpr constinit continue decltype default delete do "
      "double dynamic_cast else enum explicit export extern false float for "
      "friend goto if inline int long main mutable namespace new noexcept not "
      "not_eq nullptr offsetof operator or or_eq private protected public "
      "register reinterpret_cast requires restrict return short signed size_t "
      "sizeof static static_assert static_cast std struct switch template this "
      "thread_local throw true try typedef typeid typename typeof "
      "typeof_unqual union unsigned using virtual void volatile while xor "
      "xor_eq NULL";
  return name.starts_with("__") || is_contained(split(kWords, ' '), name);
}

/// Whether `name` may be a type, or one of the few macros in lower case that
/// compilers, the C library, Windows and Qt define.
static bool isLikelyDefined(StringRef name) {
  constexpr StringLiteral kMacros =
      "cdecl complex emit errno far foreach forever hyper i386 imaginary "
      "interface linux math_errhandling near noreturn pascal sa_handler "
      "sa_sigaction signals slots small st_atime st_ctime st_mtime stderr "
      "stdin stdout unix";
  return name.ends_with("_t") || name.starts_with("si_") ||
         is_contained(split(kMacros, ' '), name);
}

std::string mlir::fuse::ParameterNamer::add(StringRef name,
                                            StringRef fallback) {
  // Lower case keeps clear of most macros, and single underscores of the
  // implementation's names.
  std::string stem;
  for (char c : name) {
    if (isAlnum(c))
      stem += toLower(c);
    else if (!stem.empty() && stem.back() != '_')
      stem += '_';
  }
  stem = StringRef(stem).rtrim('_').str();
  if (stem.empty())
    stem = fallback;
  else if (isDigit(stem.front()))
    stem = (fallback + "_" + stem).str();

  std::string unique = stem;
  if (isReservedWord(stem) || isLikelyDefined(stem))
    unique += '_';
  for (unsigned suffix = 2; !taken.insert(unique).second; ++suffix)
    unique = stem + "_" + std::to_string(suffix);
  return unique;
}
