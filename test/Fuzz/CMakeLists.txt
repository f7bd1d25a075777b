# Builds a libFuzzer program. It has its own, instrumented copies of the sources
# under test, given from lib/, which the linker prefers to the libraries'.
#
# fuse_add_fuzzer(NAME SOURCE... INSTRUMENT SOURCE... [LINK LIBRARY...])
function(fuse_add_fuzzer name)
  cmake_parse_arguments(ARG "" "" "INSTRUMENT;LINK" ${ARGN})
  list(TRANSFORM ARG_INSTRUMENT PREPEND ${PROJECT_SOURCE_DIR}/lib/)
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS} ${ARG_INSTRUMENT}
    Sanitizers.cpp)
  fuse_set_options(${name})
  add_dependencies(${name} FuseGeneratedHeaders)
  set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr,function)
  target_compile_options(${name} PRIVATE
    ${flags} -fno-sanitize-recover=all -gline-tables-only)
  target_link_options(${name} PRIVATE ${flags})
  target_link_libraries(${name} PRIVATE ${ARG_LINK} MLIR LLVM)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

fuse_add_fuzzer(fuse-npy-fuzzer NpyFuzzer.cpp
  INSTRUMENT Driver/ElementTypes.cpp Driver/Run/Npy.cpp Driver/Run/Tensor.cpp)

if(FUSE_ENABLE_ONNX)
  get_target_property(importer_sources FuseOnnx SOURCES)
  list(TRANSFORM importer_sources PREPEND Import/Onnx/)
  fuse_add_fuzzer(fuse-onnx-fuzzer OnnxFuzzer.cpp OnnxMutator.cpp
    INSTRUMENT ${importer_sources}
    LINK FuseDialect FuseSupport onnx_proto)
endif()
