fuse_add_library(FuseTransformOps
  FuseTransformOps.cpp
  LINK FuseFromLinalg FuseMath FuseToLinalg FuseTransforms)
