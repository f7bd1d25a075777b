cmake_minimum_required(VERSION 3.21)
project(Fuse VERSION 0.1.0 LANGUAGES C CXX)

option(FUSE_WERROR "Treat the compiler's warnings as errors" OFF)
option(FUSE_ENABLE_ASSERTIONS "Keep assertions and debug traces in a release build" OFF)
option(FUSE_PRECOMPILE_HEADERS "Share one precompiled header of MLIR" ON)
option(FUSE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(FUSE_ENABLE_ONNX "Build the ONNX importer" ON)
option(FUSE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FUSE_BUILD_BENCHMARKS "Build the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(FUSE_BUILD_FUZZERS "Build the libFuzzer targets; needs Clang" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Fuse needs MLIR 22, but ${MLIR_DIR} is ${LLVM_VERSION}")
endif()

if(FUSE_ENABLE_ONNX)
  # ONNX's package uses protobuf's target without looking for it.
  find_package(Protobuf REQUIRED)
  find_package(ONNX REQUIRED CONFIG)
endif()

if(FUSE_SANITIZE)
  # MLIR itself is not instrumented, so its objects and functions carry no type
  # information to check.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,function)
  add_compile_options(${sanitizers} -fno-sanitize-recover=all)
  add_link_options(${sanitizers})
endif()

include(GNUInstallDirs)
include(cmake/AddFuse.cmake)

add_subdirectory(include/fuse)
add_subdirectory(lib)
add_subdirectory(tools)
include(cmake/Package.cmake)
# Its workloads are ONNX models.
if(FUSE_BUILD_BENCHMARKS AND FUSE_ENABLE_ONNX)
  add_subdirectory(benchmarks)
endif()
if(FUSE_BUILD_TESTS)
  add_subdirectory(test)
endif()
if(FUSE_BUILD_FUZZERS)
  add_subdirectory(test/Fuzz)
endif()
