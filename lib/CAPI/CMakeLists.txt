# Shared, since upstream's C API comes as archives with hidden symbols. Linked
# into one binary with them, a Fuse built by another compiler than MLIR's would
# get its own ids for MLIR's traits.
fuse_add_library(FuseCAPI SHARED Dialect.cpp Model.cpp Onnx.cpp Options.cpp)
target_link_libraries(FuseCAPI PRIVATE FuseDriver)
if(FUSE_ENABLE_ONNX)
  set_source_files_properties(Onnx.cpp PROPERTIES COMPILE_DEFINITIONS FUSE_ENABLE_ONNX)
endif()
