find_program(LLVM_EXTERNAL_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
set(has_benchmark False)
if(TARGET fuse-benchmark)
  set(has_benchmark True)
endif()
set(has_onnxruntime False)
find_library(onnxruntime onnxruntime NO_CACHE HINTS ${FUSE_ONNXRUNTIME_DIR}/lib)
if(TARGET FuseProvider AND onnxruntime)
  set(has_onnxruntime True)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(check-fuse
  COMMAND ${LLVM_EXTERNAL_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  USES_TERMINAL)
add_dependencies(check-fuse fuse-compile fuse-opt fuse-run fuse-tune)
if(has_benchmark)
  add_dependencies(check-fuse fuse-benchmark)
endif()

add_subdirectory(Simulator)
add_dependencies(check-fuse FuseSimulator)

fuse_add_library(FuseTesting Support/Testing.cpp LINK FuseDriver)
target_include_directories(FuseTesting PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

fuse_add_executable(fuse-composite-test Property/CompositeTest.cpp LINK FuseDriver)
fuse_add_executable(fuse-inference-test Dialect/Fuse/IR/InferenceTest.cpp LINK FuseDialect)
fuse_add_executable(fuse-literal-test Semantics/LiteralTest.cpp LINK FuseTesting)
fuse_add_executable(fuse-math-sweep CodeGen/Common/Math/Sweep.cpp)
fuse_add_executable(fuse-property-test
  Property/Estimate.cpp
  Property/GraphBuilder.cpp
  Property/MathRules.cpp
  Property/PropertyTest.cpp
  Property/RandomGraph.cpp
  Property/RowRules.cpp
  Property/TensorRules.cpp
  LINK FuseTesting)
fuse_add_executable(fuse-veto-test Guest/VetoTest.cpp LINK FuseDriver)
add_dependencies(check-fuse
  fuse-composite-test fuse-inference-test fuse-literal-test fuse-math-sweep
  fuse-property-test fuse-veto-test)

# Upstream's C API is only in a static archive, whose own target would bring a
# second, static copy of MLIR.
add_executable(fuse-capi-test CAPI/CApiTest.c)
target_link_libraries(fuse-capi-test PRIVATE FuseCAPI $<TARGET_FILE:MLIRCAPIIR>)
set_target_properties(fuse-capi-test PROPERTIES
  LINKER_LANGUAGE CXX
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(check-fuse FusePlugin fuse-capi-test fuse-lsp-server)

if(FUSE_ENABLE_ONNX)
  fuse_add_library(FuseOnnxTesting Import/Onnx/Case.cpp
    LINK FuseOnnx FuseTesting onnx_proto)
  fuse_add_executable(fuse-onnx-backend-test Import/Onnx/BackendTest.cpp
    LINK FuseOnnxTesting)
  fuse_add_executable(fuse-onnx-test Import/Onnx/TextTest.cpp
    LINK FuseOnnxTesting onnx)
  fuse_add_executable(fuse-onnx-sizes-test Property/OnnxSizesTest.cpp
    LINK FuseOnnxTesting onnx)
  add_dependencies(check-fuse
    fuse-onnx-backend-test fuse-onnx-sizes-test fuse-onnx-test)
endif()

if(has_onnxruntime)
  add_executable(fuse-provider-test Provider/ProviderTest.cpp)
  fuse_set_options(fuse-provider-test)
  target_link_libraries(fuse-provider-test PRIVATE FuseOnnxRuntimeApi ${onnxruntime})
  set_target_properties(fuse-provider-test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(check-fuse FuseProvider fuse-provider-test)
endif()
