// RUN: fuse-opt %s --split-input-file --allow-unregistered-dialect --fuse-finalize --verify-diagnostics

llvm.func @leftover() {
  // expected-error @below {{cannot compile 'other.op'}}
  "other.op"() : () -> ()
  llvm.return
}

// -----

llvm.func @kernel(%n: i64) attributes {fuse.kernel, sym_visibility = "private"} {
  // expected-error @below {{stack space without a fixed bound}}
  %0 = llvm.alloca %n x f32 : (i64) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @body(%n: i64) attributes {sym_visibility = "private"} {
  // expected-error @below {{cannot place this value in the workspace}}
  %0 = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.return
}
