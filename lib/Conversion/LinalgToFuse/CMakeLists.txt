fuse_add_library(FuseFromLinalg
  LinalgToFuse.cpp
  WidenSums.cpp
  LINK FuseAnalysis FuseWindows)
