# The functions that declare Fuse's libraries, programs and generated headers.

find_program(FUSE_CCACHE ccache)
if(FUSE_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache refuses files that use a precompiled header without this sloppiness.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${FUSE_CCACHE})
endif()

# Every target gets the same flags, so that all can share a precompiled header.
function(fuse_set_options target)
  target_include_directories(${target}
    PUBLIC
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
      $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_include_directories(${target} SYSTEM
    PUBLIC ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
  target_compile_options(${target} PRIVATE
    -fPIC -Wall -Wextra -Wno-unused-parameter -Wimplicit-fallthrough
    -Wnon-virtual-dtor -fno-exceptions
    $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
    $<$<BOOL:${FUSE_WERROR}>:-Werror>
    $<$<BOOL:${FUSE_ENABLE_ASSERTIONS}>:-UNDEBUG>
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
endfunction()

if(FUSE_PRECOMPILE_HEADERS)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
  add_library(FusePrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
  fuse_set_options(FusePrecompiled)
  target_precompile_headers(FusePrecompiled
    PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
endif()

add_custom_target(FuseGeneratedHeaders)

function(fuse_configure_target target)
  fuse_set_options(${target})
  add_dependencies(${target} FuseGeneratedHeaders)
  if(FUSE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM FusePrecompiled)
  endif()
endfunction()

# Installs a target, which other projects then know as Fuse::NAME.
function(fuse_install_target target name)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR}
    INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} EXPORT FuseTargets)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(Fuse::${name} ALIAS ${target})
  else()
    add_library(Fuse::${name} ALIAS ${target})
  endif()
endfunction()

# Those under lib/ are installed, FuseDialect as Fuse::Dialect and so on.
#
# fuse_add_library(NAME SOURCE... [LINK LIBRARY...])
function(fuse_add_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} ${ARG_UNPARSED_ARGUMENTS})
  fuse_configure_target(${name})
  target_link_libraries(${name} PUBLIC ${ARG_LINK} MLIR LLVM)
  target_compile_features(${name} INTERFACE cxx_std_17)
  set(layers ${PROJECT_SOURCE_DIR}/lib)
  cmake_path(IS_PREFIX layers ${CMAKE_CURRENT_SOURCE_DIR} is_layer)
  if(is_layer)
    string(REGEX REPLACE ^Fuse "" short_name ${name})
    fuse_install_target(${name} ${short_name})
  endif()
endfunction()

# fuse_add_executable(NAME SOURCE... [LINK LIBRARY...])
function(fuse_add_executable name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  fuse_configure_target(${name})
  target_link_libraries(${name} PRIVATE ${ARG_LINK} MLIR LLVM)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

# fuse_tablegen(SOURCE OUTPUT FLAG...), with paths from the current directory.
function(fuse_tablegen source output)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${output})
  get_filename_component(directory ${path} DIRECTORY)
  file(MAKE_DIRECTORY ${directory})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${path}
    COMMAND ${MLIR_TABLEGEN_EXE} ${ARGN} ${includes}
      -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/${source}
      --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${source}
    DEPFILE ${path}.d
    COMMENT "Generating ${output}")
  file(RELATIVE_PATH relative ${PROJECT_BINARY_DIR} ${path})
  string(MAKE_C_IDENTIFIER "Fuse_${relative}" target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(FuseGeneratedHeaders ${target})
endfunction()
