fuse_add_library(FuseTarget
  Target.cpp)
