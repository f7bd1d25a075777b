# The models are compiled here, so the program needs only NVIDIA's libraries.
set(FUSE_BENCHMARK_GPU sm_80 CACHE STRING "The architecture that fuse-gpu-benchmark is compiled for")

set(objects)
set(table "")
# Compiles KIND.mlir with these sizes, and lists it for the program.
function(fuse_add_gpu_workload kind batch m k n)
  set(name ${kind}_${batch}_${m}_${k}_${n})
  configure_file(${kind}.mlir.in ${name}.mlir @ONLY)
  add_custom_command(OUTPUT ${name}.o ${name}.h
    COMMAND fuse-compile ${name}.mlir --gpu=${FUSE_BENCHMARK_GPU} --name=${name} -o ${name}.o
    DEPENDS fuse-compile ${CMAKE_CURRENT_BINARY_DIR}/${name}.mlir)
  set(objects ${objects} ${name}.o PARENT_SCOPE)
  set(table "${table}WORKLOAD(${name}, ${kind}, ${batch}, ${m}, ${k}, ${n})\n" PARENT_SCOPE)
endfunction()

foreach(rows 1 16 128 1024 4096)
  fuse_add_gpu_workload(layer 1 ${rows} 4096 4096)
endforeach()
fuse_add_gpu_workload(gelu 1 4096 768 3072)
fuse_add_gpu_workload(residual 1 4096 3072 768)
fuse_add_gpu_workload(attention 96 512 64 512)
fuse_add_gpu_workload(attention 16 4096 128 4096)
file(CONFIGURE OUTPUT Workloads.inc CONTENT "@table@" @ONLY)

add_executable(fuse-gpu-benchmark EXCLUDE_FROM_ALL fuse-gpu-benchmark.cpp ${objects})
target_include_directories(fuse-gpu-benchmark PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fuse-gpu-benchmark PRIVATE CUDA::cublasLt CUDA::cudart_static)
set_target_properties(fuse-gpu-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
