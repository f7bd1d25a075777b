fuse_add_library(FuseOnnx
  BuildMovement.cpp
  BuildSizes.cpp
  Builder.cpp
  Fold.cpp
  Functions.cpp
  GatherOps.cpp
  Import.cpp
  Model.cpp
  MovementOps.cpp
  Node.cpp
  OpTable.cpp
  ShapeOps.cpp
  Size.cpp
  Symbols.cpp
  Tensor.cpp
  Weights.cpp
  LINK FuseDialect FuseSupport)
target_link_libraries(FuseOnnx PRIVATE onnx_proto)
