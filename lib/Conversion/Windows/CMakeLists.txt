fuse_add_library(FuseWindows
  Windows.cpp
  LINK FuseDialect)
