# Stands in for the CUDA driver, under its name.
add_library(FuseSimulator SHARED
  Accesses.cpp
  Arithmetic.cpp
  Collectives.cpp
  Driver.cpp
  Launch.cpp
  Memory.cpp
  Numbers.cpp
  Program.cpp)
fuse_configure_target(FuseSimulator)
target_include_directories(FuseSimulator PRIVATE ${PROJECT_SOURCE_DIR}/test)
target_link_libraries(FuseSimulator PRIVATE MLIR LLVM)
set_target_properties(FuseSimulator PROPERTIES
  OUTPUT_NAME cuda
  SOVERSION 1
  DEFINE_SYMBOL ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/simulator)
