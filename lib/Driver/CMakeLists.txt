fuse_add_library(FuseDriver
  Compile/Compiler.cpp
  Compile/CountFlops.cpp
  Compile/Entry.cpp
  Compile/Generation.cpp
  Compile/Limits.cpp
  Compile/Sizes.cpp
  Compile/SystemNames.cpp
  ElementTypes.cpp
  Emit/DealParts.cpp
  Emit/Describe.cpp
  Emit/Emit.cpp
  Emit/Header.cpp
  Emit/Identifiers.cpp
  Emit/Link.cpp
  Emit/MachineCode.cpp
  Emit/OpenMP.cpp
  Emit/ParallelFor.cpp
  Emit/Weights.cpp
  Files.cpp
  Registration.cpp
  Run/AArch64/Emulator.cpp
  Run/Calling.cpp
  Run/DeviceMemory.cpp
  Run/Executable.cpp
  Run/CodeImage.cpp
  Run/Npy.cpp
  Run/Tensor.cpp
  Run/Timing.cpp
  Subprocess.cpp
  TemporaryFile.cpp
  Tune/Bench.cpp
  Tune/Search.cpp
  Tune/Tuner.cpp
  LINK FuseCodeGenPipelines)

set_source_files_properties(Run/CodeImage.cpp PROPERTIES
  COMPILE_DEFINITIONS FUSE_VERSION="${PROJECT_VERSION}")

if(FUSE_ENABLE_ONNX)
  target_link_libraries(FuseDriver PUBLIC FuseOnnx)
  set_source_files_properties(Files.cpp PROPERTIES COMPILE_DEFINITIONS FUSE_ENABLE_ONNX)
endif()

# Emulator.cpp holds Run/AArch64/Harness.c as a string.
file(READ Run/AArch64/Harness.c harness)
file(CONFIGURE OUTPUT Harness.inc CONTENT "R\"harness(@harness@)harness\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Run/AArch64/Harness.c)
set_source_files_properties(Run/AArch64/Emulator.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
