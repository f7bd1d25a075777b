fuse_add_library(FuseFromLinalg
  LinalgToFuse.cpp
  Summand.cpp
  WidenSums.cpp
  LINK FuseAnalysis FuseSupport FuseWindows)
