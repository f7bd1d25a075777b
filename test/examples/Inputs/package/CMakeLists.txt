cmake_minimum_required(VERSION 3.21)
project(Package LANGUAGES C CXX)

find_package(Fuse REQUIRED ${COMPONENTS})

add_executable(toy-host ../../../../examples/toy-compiler/toy-host.cpp)
target_link_libraries(toy-host PRIVATE Fuse::CodeGenPipelines)
