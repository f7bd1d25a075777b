fuse_add_executable(fuse-run fuse-run.cpp Inputs.cpp LINK FuseToolCommon)
