add_library(FusePlugin MODULE Plugin.cpp)
fuse_configure_target(FusePlugin)
target_compile_definitions(FusePlugin PRIVATE FUSE_VERSION="${PROJECT_VERSION}")
target_link_libraries(FusePlugin PRIVATE FuseCodeGenPipelines)
set_target_properties(FusePlugin PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS FusePlugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
