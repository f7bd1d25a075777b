fuse_add_library(FuseDriver
  Compiler.cpp
  CountFlops.cpp
  ElementTypes.cpp
  Emit.cpp
  Entry.cpp
  Executable.cpp
  Files.cpp
  Header.cpp
  Link.cpp
  Npy.cpp
  Registration.cpp
  Tensor.cpp
  Timing.cpp
  LINK FuseCodeGenPipelines)
