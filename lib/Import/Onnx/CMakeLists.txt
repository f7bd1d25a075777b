fuse_add_library(FuseOnnx
  OpTable.cpp
  LINK FuseDialect FuseSupport)
target_link_libraries(FuseOnnx PRIVATE onnx_proto)
