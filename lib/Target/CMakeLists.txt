fuse_add_library(FuseTarget
  Abi.cpp
  CpuProbes.cpp
  Machine.cpp
  Target.cpp
  Threads.cpp)
