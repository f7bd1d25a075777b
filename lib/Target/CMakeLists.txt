fuse_add_library(FuseTarget
  Abi.cpp
  CpuProbes.cpp
  Target.cpp
  Threads.cpp)
