add_subdirectory(CodeGen)
add_subdirectory(Conversion)
add_subdirectory(Dialect/Fuse/IR)
add_subdirectory(Dialect/Fuse/Transforms)
