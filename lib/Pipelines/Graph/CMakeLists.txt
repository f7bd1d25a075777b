fuse_add_library(FuseGraphPipelines
  Graph.cpp
  LINK FuseFromLinalg FuseFromTosa FuseToLinalg FuseTransforms)
