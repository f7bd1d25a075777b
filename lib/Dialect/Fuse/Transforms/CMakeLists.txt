fuse_add_library(FuseTransforms
  ExplainFusion.cpp
  Flatten.cpp
  FoldReshapes.cpp
  FoldTransposes.cpp
  FuseElementwise.cpp
  FuseEpilogues.cpp
  FuseKernels.cpp
  Kernel.cpp
  KernelBuilder.cpp
  KernelPattern.cpp
  LoopReshape.cpp
  Merge.cpp
  NormalizeKernels.cpp
  Shapes.cpp
  SimplifyKernels.cpp
  SourceLines.cpp
  LINK FuseDialect)
