//===- LintScope.cpp - Keeps clang-tidy out of MLIR's headers -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// clang-tidy loads and walks every declaration of the precompiled header, which
// takes most of its time. With this plugin it walks only the project's own.

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Decl.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {
class ScopeLimiter : public ASTConsumer {
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *decl : group) {
      const SourceManager &sources = decl->getASTContext().getSourceManager();
      // An instantiation is reached through its template.
      auto *function = dyn_cast<FunctionDecl>(decl);
      if (!sources.isInSystemHeader(decl->getLocation()) &&
          !(function && function->isTemplateInstantiation()))
        scope.push_back(decl);
    }
    return true;
  }

  void HandleTranslationUnit(ASTContext &context) override {
    context.setTraversalScope(scope);
  }

  std::vector<Decl *> scope;
};

class LimitScopeAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<ScopeLimiter>();
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};
} // namespace

static const FrontendPluginRegistry::Add<LimitScopeAction>
    registration("fuse-lint-scope", "Skips system headers");
