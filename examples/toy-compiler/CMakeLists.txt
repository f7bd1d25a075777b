cmake_minimum_required(VERSION 3.21)
project(Toy LANGUAGES C CXX)

find_package(Fuse REQUIRED)

add_executable(toy-compile toy-compile.cpp)
target_link_libraries(toy-compile PRIVATE Fuse::Driver)

add_executable(toy-host toy-host.cpp)
target_link_libraries(toy-host PRIVATE Fuse::CodeGenPipelines)
