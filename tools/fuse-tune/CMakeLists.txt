fuse_add_executable(fuse-tune fuse-tune.cpp LINK FuseToolCommon)
