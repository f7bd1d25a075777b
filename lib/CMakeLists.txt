add_subdirectory(Dialect/Fuse/IR)

add_subdirectory(Target)
