// DEFINE: %{entry} = floats
// DEFINE: %{compile} = fuse-compile %s -o %t.s --target=aarch64-linux-gnu --explain --entry=%{entry}
// DEFINE: %{check} = 2> %t.out && cat %t.s >> %t.out && FileCheck %s --input-file=%t.out --check-prefix

// RUN: %{compile} %{check}=NEON --implicit-check-not='{{z[0-9]+\.|smstart}}'
// NEON: runs on NEON, since the target has no SME, and the target has no SVE
// NEON: fmla v{{.*}}.s[3]
// RUN: %{compile} --features=+sve %{check}=SVE --implicit-check-not=smstart
// SVE: runs on SVE, since the target has no SME
// SVE: fmla z
// RUN: %{compile} --features=+sve,+sme %{check}=SME
// SME: runs on SME
// SME: fmopa za

// REDEFINE: %{entry} = one_row
// RUN: %{compile} --cpu=apple-m4 %{check}=NARROW --implicit-check-not='{{z[0-9]+\.|smstart}}'
// NARROW: runs on NEON, since the product is too narrow for SME's tiles, and the target has no SVE

// REDEFINE: %{entry} = doubles
// RUN: %{compile} --features=+sme %{check}=NO-F64 --implicit-check-not=fmopa
// NO-F64: since the target's SME has no instruction for these types
// RUN: %{compile} --features=+sme-f64f64 %{check}=F64
// F64: fmopa za{{[0-7]}}.d

// REDEFINE: %{entry} = bytes
// RUN: %{compile} %{check}=PLAIN --implicit-check-not=sdot
// PLAIN: instruction = "mul_add"
// RUN: %{compile} --features=+dotprod %{check}=DOT --implicit-check-not=smmla
// DOT: sdot v{{.*}}.4b[3]
// RUN: %{compile} --features=+dotprod,+i8mm %{check}=I8MM
// I8MM: smmla v
// RUN: %{compile} --features=+sve %{check}=SVE-DOT
// SVE-DOT: sdot z

func.func @floats(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %0 = fuse.matmul %a, %b : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

func.func @one_row(%a: tensor<1x64xf32>, %b: tensor<64x64xf32>) -> tensor<1x64xf32> {
  %0 = fuse.matmul %a, %b : (tensor<1x64xf32>, tensor<64x64xf32>) -> tensor<1x64xf32>
  return %0 : tensor<1x64xf32>
}

func.func @doubles(%a: tensor<64x64xf64>, %b: tensor<64x64xf64>) -> tensor<64x64xf64> {
  %0 = fuse.matmul %a, %b : (tensor<64x64xf64>, tensor<64x64xf64>) -> tensor<64x64xf64>
  return %0 : tensor<64x64xf64>
}

func.func @bytes(%a: tensor<64x256xi8>) -> tensor<64x64xi32> {
  %b = arith.constant dense<3> : tensor<256x64xi8>
  %0 = fuse.matmul %a, %b : (tensor<64x256xi8>, tensor<256x64xi8>) -> tensor<64x64xi32>
  return %0 : tensor<64x64xi32>
}
