fuse_add_library(FuseFromLinalg
  LinalgToFuse.cpp
  LINK FuseDialect)
