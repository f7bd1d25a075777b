# Shared, since upstream's C API comes as archives with hidden symbols. Linked
# into one binary with them, a Fuse built by another compiler than MLIR's would
# get its own ids for MLIR's traits.
fuse_add_library(FuseCAPI SHARED Dialect.cpp Model.cpp)
target_link_libraries(FuseCAPI PRIVATE FuseDriver)
