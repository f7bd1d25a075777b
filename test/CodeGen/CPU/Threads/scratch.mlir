// RUN: fuse-opt %s --fuse-plan-memory --canonicalize | FileCheck %s

// The threads' copies of a buffer lie a page apart at least, and 64 KiB at most.
// CHECK-LABEL: @gaps(
//   CHECK-DAG: %[[SMALL:.*]] = arith.constant 4160 : index
//   CHECK-DAG: %[[MEDIUM:.*]] = arith.constant 16384 : index
//   CHECK-DAG: %[[LARGE:.*]] = arith.constant 1114112 : index
//       CHECK: scf.forall (%[[PART:.*]]) in (2)
//       CHECK:   arith.muli %[[PART]], %[[SMALL]]
//       CHECK:   arith.muli %[[PART]], %[[MEDIUM]]
//       CHECK:   arith.muli %[[PART]], %[[LARGE]]
func.func @gaps() attributes {fuse.entry} {
  scf.forall (%part) in (2) {
    %small = memref.alloc() : memref<10xi8>
    %medium = memref.alloc() : memref<8192xi8>
    %large = memref.alloc() : memref<1048576xi8>
    func.call @use(%small, %medium, %large) : (memref<10xi8>, memref<8192xi8>, memref<1048576xi8>) -> ()
  } {fuse.parts = 2}
  return
}

func.func private @use(memref<10xi8>, memref<8192xi8>, memref<1048576xi8>)
