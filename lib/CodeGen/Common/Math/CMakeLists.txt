fuse_add_library(FuseMath
  ApproximateMath.cpp
  Decompose.cpp
  ExpandNarrowFloats.cpp
  Exponential.cpp
  Expr.cpp
  Library.cpp
  Logarithm.cpp
  MoveAsIntegers.cpp
  Power.cpp
  Rewriting.cpp
  Rounding.cpp
  Trigonometric.cpp
  LINK FuseSupport)
