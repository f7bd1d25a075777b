fuse_add_library(FuseCodeGenPipelines
  CodeGen.cpp
  Registration.cpp
  LINK FuseCodeGen FuseGraphPipelines FuseTransformOps)
