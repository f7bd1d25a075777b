fuse_tablegen(FuseTransformOps.td FuseTransformOps.h.inc -gen-op-decls)
fuse_tablegen(FuseTransformOps.td FuseTransformOps.cpp.inc -gen-op-defs)
