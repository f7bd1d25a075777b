fuse_add_library(FuseTarget
  Machine.cpp
  Target.cpp
  Threads.cpp)
