fuse_add_library(FuseDialect
  FuseAttrs.cpp
  FuseDialect.cpp
  GemmOp.cpp)
