fuse_add_executable(fuse-run fuse-run.cpp Compare.cpp Inputs.cpp LINK FuseToolCommon)
