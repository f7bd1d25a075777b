cmake_minimum_required(VERSION 3.21)
project(Caller LANGUAGES C CXX)

find_package(Fuse REQUIRED)

add_custom_command(OUTPUT layer.o layer.h
  COMMAND Fuse::fuse-compile ${CMAKE_CURRENT_SOURCE_DIR}/../layer.mlir -o layer.o
  DEPENDS ../layer.mlir)

add_executable(caller main.c layer.o layer.h)
target_include_directories(caller PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
