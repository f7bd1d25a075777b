fuse_add_library(FuseTarget
  CpuProbes.cpp
  Machine.cpp
  Target.cpp
  Threads.cpp)
