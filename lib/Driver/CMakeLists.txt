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
  LINK FuseGraphPipelines FuseMath FuseTarget)
if(EXISTS ${PROJECT_SOURCE_DIR}/lib/Pipelines/CodeGen)
  target_link_libraries(FuseDriver PUBLIC FuseCodeGenPipelines)
  set_source_files_properties(Registration.cpp PROPERTIES COMPILE_DEFINITIONS FUSE_HAVE_CODEGEN)
endif()
