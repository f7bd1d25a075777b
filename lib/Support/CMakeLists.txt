fuse_add_library(FuseSupport MappedPages.cpp Nesting.cpp SourceFile.cpp
  LINK ${LLVM_PTHREAD_LIB})
