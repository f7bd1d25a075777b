fuse_add_library(FuseToLinalg
  FuseToLinalg.cpp
  GemmToLinalg.cpp
  Product.cpp
  Reshape.cpp
  Scalars.cpp
  LINK FuseDialect)
