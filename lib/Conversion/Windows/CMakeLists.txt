fuse_add_library(FuseWindows
  ChannelsLast.cpp
  Windows.cpp
  LINK FuseAnalysis)
