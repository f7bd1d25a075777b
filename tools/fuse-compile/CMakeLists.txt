fuse_add_executable(fuse-compile fuse-compile.cpp LINK FuseToolCommon)
