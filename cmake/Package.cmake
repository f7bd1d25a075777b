# Installs the headers and the CMake package, and describes the .deb and the tarball.

install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td
  PATTERN CMakeFiles EXCLUDE)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Fuse)
install(EXPORT FuseTargets NAMESPACE Fuse:: DESTINATION ${package_dir})
configure_package_config_file(cmake/FuseConfig.cmake.in FuseConfig.cmake
  INSTALL_DESTINATION ${package_dir}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
# Later releases keep what earlier ones offered.
write_basic_package_version_file(FuseConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/FuseConfig.cmake
  ${PROJECT_BINARY_DIR}/FuseConfigVersion.cmake
  DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  # Debian's "fuse" is the file system.
  set(CPACK_PACKAGE_NAME fuse-mlir)
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
    "MLIR dialect and compiler for fused matmuls")
  set(CPACK_PACKAGE_CONTACT "The Fuse project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # A C compiler links each shared library that fuse-compile writes.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | c-compiler, libc6-dev")
  # Models with threads need the OpenMP runtime.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libmlir-22-dev, libomp-22-dev, llvm-22-dev, mlir-22-tools")
  if(FUSE_ENABLE_ONNX)
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", libonnx-dev, libprotobuf-dev")
  endif()
  include(CPack)
endif()
