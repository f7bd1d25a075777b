fuse_add_library(FuseSupport SourceFile.cpp)
