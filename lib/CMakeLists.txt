add_subdirectory(Support)

add_subdirectory(Analysis)
add_subdirectory(Conversion/FuseToLinalg)
add_subdirectory(Conversion/LinalgToFuse)
add_subdirectory(Conversion/TosaToLinalg)
add_subdirectory(Conversion/Windows)
add_subdirectory(Dialect/Fuse/IR)
add_subdirectory(Dialect/Fuse/Transforms)
add_subdirectory(Pipelines/Graph)

if(FUSE_ENABLE_ONNX)
  add_subdirectory(Import/Onnx)
endif()

add_subdirectory(Target)
add_subdirectory(CodeGen)
add_subdirectory(Dialect/Fuse/TransformOps)
add_subdirectory(Pipelines/CodeGen)

add_subdirectory(Driver)
add_subdirectory(CAPI)
add_subdirectory(Plugin)
