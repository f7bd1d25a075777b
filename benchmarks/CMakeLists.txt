fuse_add_executable(fuse-benchmark
  Blocks.cpp
  Chart.cpp
  FmaLoop.cpp
  Fuse.cpp
  Graph.cpp
  Layers.cpp
  Quantized.cpp
  Schedules.cpp
  Tables.cpp
  Worker.cpp
  Workload.cpp
  fuse-benchmark.cpp
  LINK FuseDriver onnx_proto)

# The limit must be that of the CPU, whatever the build type.
set_source_files_properties(FmaLoop.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-ffp-contract=fast"
  SKIP_PRECOMPILE_HEADERS ON)

# Adds a peer if it is installed. Nothing is cached, so that a change of
# CMAKE_PREFIX_PATH takes effect.
function(fuse_add_peer name source header library)
  find_path(include_dir ${header} NO_CACHE
    PATH_SUFFIXES onnxruntime onnxruntime/core/session openblas)
  find_library(library_path ${library} NO_CACHE)
  if(NOT include_dir OR NOT library_path)
    message(STATUS "The benchmark leaves out ${name}, which is not installed")
    return()
  endif()
  string(TOUPPER FUSE_HAVE_${name} macro)
  target_sources(fuse-benchmark PRIVATE ${source})
  target_compile_definitions(fuse-benchmark PRIVATE ${macro})
  target_include_directories(fuse-benchmark SYSTEM PRIVATE ${include_dir})
  target_link_libraries(fuse-benchmark PRIVATE ${library_path})
endfunction()

fuse_add_peer(oneDNN OneDnn.cpp oneapi/dnnl/dnnl.hpp dnnl)
fuse_add_peer(OnnxRuntime OnnxRuntime.cpp onnxruntime_c_api.h onnxruntime)
fuse_add_peer(OpenBLAS OpenBlas.cpp openblas_config.h openblas)

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cublasLt)
  add_subdirectory(gpu)
endif()
