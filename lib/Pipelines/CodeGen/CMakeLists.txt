fuse_add_library(FuseCodeGenPipelines
  CodeGen.cpp
  LINK FuseCodeGen FuseGraphPipelines)
