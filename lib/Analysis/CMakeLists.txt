fuse_add_library(FuseAnalysis
  AffineIndex.cpp
  SizeProduct.cpp
  SizeResolver.cpp
  LINK FuseDialect)
