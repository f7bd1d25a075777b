fuse_add_executable(fuse-lsp-server fuse-lsp-server.cpp LINK FuseDriver ${LLVM_PTHREAD_LIB})
