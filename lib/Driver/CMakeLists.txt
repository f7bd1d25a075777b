fuse_add_library(FuseDriver
  Calling.cpp
  Compiler.cpp
  CountFlops.cpp
  ElementTypes.cpp
  Emit.cpp
  Emulator.cpp
  Entry.cpp
  Executable.cpp
  Files.cpp
  Header.cpp
  Identifiers.cpp
  Limits.cpp
  Link.cpp
  Npy.cpp
  OpenMP.cpp
  Registration.cpp
  Sizes.cpp
  Subprocess.cpp
  SystemNames.cpp
  TemporaryFile.cpp
  Tensor.cpp
  Timing.cpp
  Tuner/Bench.cpp
  Tuner/Search.cpp
  Tuner/Tuner.cpp
  Weights.cpp
  LINK FuseCodeGenPipelines)

if(FUSE_ENABLE_ONNX)
  target_link_libraries(FuseDriver PUBLIC FuseOnnx)
  set_source_files_properties(Files.cpp PROPERTIES COMPILE_DEFINITIONS FUSE_ENABLE_ONNX)
endif()

# Emulator.cpp holds Harness.c as a string.
file(READ Harness.c harness)
file(CONFIGURE OUTPUT Harness.inc CONTENT "R\"harness(@harness@)harness\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Harness.c)
set_source_files_properties(Emulator.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
