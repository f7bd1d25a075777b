fuse_add_library(FuseFromLinalg
  LinalgToFuse.cpp
  WidenSums.cpp
  LINK FuseDialect FuseWindows)
