fuse_add_library(FuseTarget
  AArch64/AArch64.cpp
  Architecture.cpp
  Target.cpp
  Threads.cpp
  X86/X86.cpp)
