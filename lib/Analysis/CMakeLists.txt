fuse_add_library(FuseAnalysis
  AffineIndex.cpp
  Decoding.cpp
  KernelView.cpp
  Size.cpp
  SizeProduct.cpp
  SizeRange.cpp
  SizeResolver.cpp
  LINK FuseDialect)
