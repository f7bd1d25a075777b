fuse_add_library(FuseTransformOps
  FuseTransformOps.cpp
  LINK FuseCodeGen FuseFromLinalg)

# Without NDEBUG, the transform dialect's headers call checks that only an MLIR
# with assertions has.
if(NOT LLVM_ENABLE_ASSERTIONS)
  set_source_files_properties(FuseTransformOps.cpp PROPERTIES
    COMPILE_OPTIONS -DNDEBUG
    SKIP_PRECOMPILE_HEADERS ON)
endif()
