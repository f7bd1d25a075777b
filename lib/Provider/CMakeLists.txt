# It is built with the headers of ONNX Runtime 1.24 or later, and runs in 1.23 too.
find_path(include_dir onnxruntime_env_config_keys.h NO_CACHE
  HINTS ${FUSE_ONNXRUNTIME_DIR}/include
  PATH_SUFFIXES onnxruntime onnxruntime/core/session)
if(NOT include_dir)
  message(STATUS "The provider for ONNX Runtime is left out, for want of its headers")
  return()
endif()

# ONNX Runtime's C++ API throws.
add_library(FuseOnnxRuntimeApi INTERFACE)
target_include_directories(FuseOnnxRuntimeApi SYSTEM INTERFACE ${include_dir})
target_compile_options(FuseOnnxRuntimeApi INTERFACE -fexceptions)

add_library(FuseProvider MODULE Cache.cpp Graph.cpp Kernel.cpp Partition.cpp Provider.cpp)
fuse_set_options(FuseProvider)
target_compile_definitions(FuseProvider PRIVATE
  ORT_API_MANUAL_INIT FUSE_VERSION="${PROJECT_VERSION}")
target_link_libraries(FuseProvider PRIVATE FuseCAPI FuseOnnxRuntimeApi onnx_proto LLVM)
# LLVM cannot be unloaded.
target_link_options(FuseProvider PRIVATE LINKER:-z,nodelete)
set_target_properties(FuseProvider PROPERTIES
  OUTPUT_NAME fuse_onnxruntime
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  INSTALL_RPATH $ORIGIN
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS FuseProvider LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
