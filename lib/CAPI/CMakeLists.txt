fuse_add_library(FuseCAPI Dialect.cpp Model.cpp LINK FuseDriver)
