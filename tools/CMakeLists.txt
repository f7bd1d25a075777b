add_subdirectory(Common)

foreach(tool fuse-compile fuse-lsp-server fuse-opt fuse-run fuse-tune)
  add_subdirectory(${tool})
  fuse_install_target(${tool} ${tool})
endforeach()
