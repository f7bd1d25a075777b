fuse_add_library(FuseDialect
  FuseAttrs.cpp
  FuseDialect.cpp
  GemmOp.cpp
  GemmTiling.cpp
  GraphOps.cpp
  Shapes.cpp
  SizeResolver.cpp)
