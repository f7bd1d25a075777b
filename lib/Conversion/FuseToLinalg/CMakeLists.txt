fuse_add_library(FuseToLinalg
  Convolution.cpp
  FuseToLinalg.cpp
  GemmToLinalg.cpp
  LogMatmul.cpp
  Quantization.cpp
  Reshape.cpp
  RowBuilder.cpp
  Rows.cpp
  Scalars.cpp
  LINK FuseAnalysis FuseSupport FuseWindows)
