add_subdirectory(Common/Math)

fuse_add_library(FuseCodeGen
  Backends.cpp
  CPU/ExpandForTarget.cpp
  CPU/Finalize.cpp
  CPU/Machine.cpp
  CPU/Microkernels/Generic/Generic.cpp
  CPU/Microkernels/Neon/Neon.cpp
  CPU/Microkernels/Sme/Groups.cpp
  CPU/Microkernels/Sme/MatrixTile.cpp
  CPU/Microkernels/Sme/MultiVectorTile.cpp
  CPU/Microkernels/Sme/Sme.cpp
  CPU/Microkernels/Sme/Streaming.cpp
  CPU/Microkernels/Sme/Transpose.cpp
  CPU/Microkernels/Sve/Sve.cpp
  CPU/Microkernels/X86/Amx.cpp
  CPU/Microkernels/X86/X86.cpp
  CPU/Rows/BlockLoops.cpp
  CPU/Rows/FuseRowBlocks.cpp
  CPU/Rows/LiveColumns.cpp
  CPU/Schedule/Blocking.cpp
  CPU/Schedule/ChooseSchedules.cpp
  CPU/Schedule/CostModel.cpp
  CPU/Schedule/GemmShape.cpp
  CPU/Schedule/Legality.cpp
  CPU/Schedule/Neighbours.cpp
  CPU/Schedule/Ranking.cpp
  CPU/Stages.cpp
  CPU/Tensors/VectorizeOnTensors.cpp
  CPU/Tensors/VectorizeTile.cpp
  CPU/Threads/DivideKernels.cpp
  CPU/Threads/LowerThreads.cpp
  CPU/Threads/Parts.cpp
  CPU/Threads/Work.cpp
  CPU/Tile/EmitTiles.cpp
  CPU/Tile/FactorPlan.cpp
  CPU/Tile/NarrowColumns.cpp
  CPU/Tile/PackState.cpp
  CPU/Tile/PackedConstants.cpp
  CPU/Tile/Packing.cpp
  CPU/Tile/SharedModes.cpp
  CPU/Tile/TileGemms.cpp
  CPU/Tile/TileViews.cpp
  CPU/Tile/TilesToLinalg.cpp
  CPU/Tile/ViewOps.cpp
  CPU/Vector/Access.cpp
  CPU/Vector/LoopNest.cpp
  CPU/Vector/LowerSums.cpp
  CPU/Vector/Reduction.cpp
  CPU/Vector/Registers/BrainPairs.cpp
  CPU/Vector/Registers/RegisterTile.cpp
  CPU/Vector/ScalarBody.cpp
  CPU/Vector/Steps.cpp
  CPU/Vector/Table.cpp
  CPU/Vector/Vectorize.cpp
  CPU/Vector/VectorizedOp.cpp
  CPU/Weights/Blocks.cpp
  CPU/Weights/BrainFloats.cpp
  CPU/Weights/NarrowWeights.cpp
  CPU/Weights/RoundActivations.cpp
  CPU/Weights/WeightValues.cpp
  CPU/Winograd/Convolution.cpp
  CPU/Winograd/Transforms.cpp
  CPU/Winograd/Winograd.cpp
  Common/Combiner.cpp
  Common/Entry/CpuCheck.cpp
  Common/Entry/CreateEntryPoints.cpp
  Common/Entry/EntryPointBuilder.cpp
  Common/Entry/ExplainSummary.cpp
  Common/Entry/InlineGlobals.cpp
  Common/Entry/LowerAsserts.cpp
  Common/Entry/PackBuffers.cpp
  Common/Entry/RefuseUnknownRegions.cpp
  Common/Globals.cpp
  Common/Index.cpp
  Common/Kernels.cpp
  Common/Lanes.cpp
  Common/Memory/Bufferize.cpp
  Common/Memory/InPlace.cpp
  Common/Memory/KeepState.cpp
  Common/Memory/LowerExpandShapes.cpp
  Common/Memory/OutputSizes.cpp
  Common/Memory/PlanMemory.cpp
  Common/Memory/Workspace.cpp
  Common/Memory/Yields.cpp
  Common/Offload/LowerOffloads.cpp
  Common/Offload/OffloadComposites.cpp
  Common/OutlineKernels.cpp
  Common/PairwiseSums.cpp
  Common/RowBranch.cpp
  Common/RowGroup.cpp
  Common/SetTarget.cpp
  Common/StridedView.cpp
  GPU/ArrangeWeights.cpp
  GPU/Device.cpp
  GPU/GenerateKernels.cpp
  GPU/Host/CreateEntryPoints.cpp
  GPU/Host/LowerLaunches.cpp
  GPU/Host/Runtime.cpp
  GPU/Kernels/Attention.cpp
  GPU/Kernels/BlockProduct.cpp
  GPU/Kernels/ChainEmitter.cpp
  GPU/Kernels/DeviceView.cpp
  GPU/Kernels/FactorTile.cpp
  GPU/Kernels/GemmKernel.cpp
  GPU/Kernels/Launch.cpp
  GPU/Kernels/LoopKernel.cpp
  GPU/Kernels/RowChain.cpp
  GPU/Kernels/RowKernel.cpp
  GPU/Kernels/WarpTile.cpp
  GPU/LowerToNVVM.cpp
  GPU/OutlineKernels.cpp
  GPU/Schedule/ChooseSchedules.cpp
  GPU/Schedule/GemmLoops.cpp
  GPU/Schedule/Schedules.cpp
  GPU/Stages.cpp
  Host/Islands.cpp
  Host/LowerKernels.cpp
  Host/Transplant.cpp
  Tuning/ApplyTuning.cpp
  Tuning/KernelKey.cpp
  Tuning/TuningFile.cpp
  LINK FuseDialect FuseMath FuseTarget FuseToLinalg FuseTransforms)

# GPU/Host/Runtime.cpp holds Runtime.c as a string in the LLVM dialect. Without
# LLVM's passes, that suits every target.
find_program(FUSE_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
find_program(FUSE_TRANSLATE mlir-translate HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
set(runtime "")
if(FUSE_CLANG AND FUSE_TRANSLATE)
  execute_process(
    COMMAND ${FUSE_CLANG} --target=x86_64-linux-gnu -ffreestanding -fPIC -fno-strict-aliasing
      -Wall -Werror -O1 -Xclang -disable-llvm-passes -S -emit-llvm -o - GPU/Host/Runtime.c
    COMMAND ${FUSE_TRANSLATE} --import-llvm
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    OUTPUT_VARIABLE runtime
    COMMAND_ERROR_IS_FATAL ANY)
else()
  message(WARNING "--gpu will not work: ${LLVM_TOOLS_BINARY_DIR} lacks clang or mlir-translate")
endif()
file(CONFIGURE OUTPUT Runtime.inc CONTENT "R\"runtime(@runtime@)runtime\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS GPU/Host/Runtime.c)
set_source_files_properties(GPU/Host/Runtime.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
