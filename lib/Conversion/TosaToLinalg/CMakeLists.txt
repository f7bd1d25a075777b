fuse_add_library(FuseFromTosa
  TosaToLinalg.cpp
  LINK FuseDialect)
