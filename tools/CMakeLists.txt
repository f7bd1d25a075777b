add_subdirectory(Common)
add_subdirectory(fuse-compile)
add_subdirectory(fuse-opt)
add_subdirectory(fuse-run)
