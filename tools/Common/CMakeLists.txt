list(TRANSFORM LLVM_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
add_custom_command(OUTPUT Options.inc
  COMMAND llvm-tblgen -gen-opt-parser-defs ${includes}
    ${CMAKE_CURRENT_SOURCE_DIR}/Options.td -o Options.inc
  DEPENDS Options.td)

fuse_add_library(FuseToolCommon Progress.cpp Tool.cpp Options.inc
  LINK FuseDriver ${LLVM_PTHREAD_LIB})
target_include_directories(FuseToolCommon
  PUBLIC ${PROJECT_SOURCE_DIR}/tools ${PROJECT_BINARY_DIR}/tools)
target_compile_definitions(FuseToolCommon
  PRIVATE FUSE_VERSION="${PROJECT_VERSION}")
