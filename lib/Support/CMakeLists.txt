fuse_add_library(FuseSupport
  InitProgram.cpp
  MappedPages.cpp
  Nesting.cpp
  Reindex.cpp
  Rewriting.cpp
  SourceFile.cpp
  SubBytes.cpp
  LINK ${LLVM_PTHREAD_LIB})
