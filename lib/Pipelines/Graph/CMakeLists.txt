fuse_add_library(FuseGraphPipelines
  Graph.cpp
  LINK FuseFromLinalg FuseToLinalg FuseTransforms)
