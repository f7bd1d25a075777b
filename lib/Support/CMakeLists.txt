fuse_add_library(FuseSupport InitProgram.cpp MappedPages.cpp Nesting.cpp Rewriting.cpp SourceFile.cpp
  LINK ${LLVM_PTHREAD_LIB})
