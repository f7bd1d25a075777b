fuse_add_executable(fuse-opt fuse-opt.cpp LINK FuseDriver)
