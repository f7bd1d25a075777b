// Whatever the type, shape and target, the code links with no library, with or
// without LLVM's optimizer.

// DEFINE: %{type} =
// DEFINE: %{lanes} = 8
// DEFINE: %{math} =
// DEFINE: %{narrow} =
// DEFINE: %{target} =
// DEFINE: %{link} = llc %{target} -relocation-model=pic -filetype=obj -o %t.o \
// DEFINE:   && %link_alone %t.o -o %t.so
// DEFINE: %{check} = sed 's/ELEMENT/%{type}/g; s/LANES/%{lanes}/g' %s \
// DEFINE:   | fuse-opt --fuse-approximate-math="%{math}" \
// DEFINE:       --fuse-expand-narrow-floats="%{narrow}" --canonicalize \
// DEFINE:   | %to_llvm -o %t.ll && cat %t.ll | %{link} \
// DEFINE:   && opt -O3 %{target} %t.ll | %{link}

// REDEFINE: %{target} = -mtriple=x86_64-linux -mcpu=x86-64
// REDEFINE: %{math} = x86-min-max
// REDEFINE: %{type} = f16
// RUN: %{check}
// REDEFINE: %{type} = bf16
// RUN: %{check}

// REDEFINE: %{target} = -mtriple=x86_64-linux -mcpu=haswell
// REDEFINE: %{math} = fma round x86-min-max
// REDEFINE: %{narrow} = native-f16
// REDEFINE: %{type} = f16
// RUN: %{check}
// REDEFINE: %{type} = bf16
// RUN: %{check}

// REDEFINE: %{target} = -mtriple=x86_64-linux -mcpu=skylake-avx512
// REDEFINE: %{type} = f16
// RUN: %{check}
// REDEFINE: %{type} = bf16
// RUN: %{check}

// REDEFINE: %{target} = -mtriple=x86_64-linux -mcpu=sapphirerapids
// REDEFINE: %{type} = f16
// RUN: %{check}
// REDEFINE: %{type} = bf16
// RUN: %{check}

// REDEFINE: %{target} = -mtriple=aarch64-linux
// REDEFINE: %{math} = fma round
// REDEFINE: %{type} = f16
// RUN: %{check}
// REDEFINE: %{type} = bf16
// RUN: %{check}

// REDEFINE: %{target} = -mtriple=aarch64-linux -mattr=+sve
// REDEFINE: %{lanes} = [4]
// REDEFINE: %{type} = f16
// RUN: %{check}
// REDEFINE: %{type} = bf16
// RUN: %{check}

// REDEFINE: %{target} = -mtriple=aarch64-linux -mattr=+sme -force-streaming
// REDEFINE: %{type} = f16
// RUN: %{check}
// REDEFINE: %{type} = bf16
// RUN: %{check}

!t = ELEMENT
!v = vector<LANESxELEMENT>
!mask = vector<LANESxi1>
!buffer = memref<1024xELEMENT>

func.func @functions(%in: !buffer, %out: !buffer, %i: index, %n: vector<LANESxi32>) {
  %x = vector.load %in[%i] : !buffer, !v
  %0 = math.exp %x : !v
  %1 = math.exp2 %0 : !v
  %2 = math.expm1 %1 : !v
  %3 = math.log %2 : !v
  %4 = math.log2 %3 : !v
  %5 = math.log10 %4 : !v
  %6 = math.log1p %5 : !v
  %7 = math.tanh %6 : !v
  %8 = math.erf %7 : !v
  %9 = math.powf %8, %x : !v
  %10 = math.fpowi %9, %n : !v, vector<LANESxi32>
  %11 = math.rsqrt %10 : !v
  %12 = math.sin %11 : !v
  %13 = math.cos %12 : !v
  %14 = math.fma %13, %12, %11 : !v
  %15 = math.roundeven %14 : !v
  %16 = math.round %14 : !v
  %17 = math.floor %14 : !v
  %18 = math.ceil %14 : !v
  %19 = math.trunc %14 : !v
  %20 = arith.maximumf %15, %16 : !v
  %21 = arith.minimumf %17, %18 : !v
  %22 = vector.fma %19, %20, %21 : !v
  vector.store %22, %out[%i] : !buffer, !v
  return
}

func.func @moves(%in: !buffer, %out: !buffer, %size: index, %which: i1) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %one = arith.constant 1.0 : !t
  %ones = arith.constant dense<1.0> : !v
  %first = memref.load %in[%c0] : !buffer
  %last:2 = scf.for %i = %c0 to %size step %c8
      iter_args(%carried = %ones, %scalar = %one) -> (!v, !t) {
    %left = arith.subi %size, %i : index
    %mask = vector.create_mask %left : !mask
    %x = vector.maskedload %in[%i], %mask, %carried : !buffer, !mask, !v into !v
    %picked = scf.if %which -> !t {
      %loaded = memref.load %out[%i] : !buffer
      scf.yield %loaded : !t
    } else {
      %selected = arith.select %which, %first, %scalar : !t
      scf.yield %selected : !t
    }
    %splat = vector.broadcast %picked : !t to !v
    %less = arith.cmpf olt, %x, %splat : !v
    %y = arith.select %less, %x, %splat : !mask, !v
    vector.maskedstore %out[%i], %mask, %y : !buffer, !mask, !v
    scf.yield %y, %picked : !v, !t
  }
  %largest = vector.reduction <maximumf>, %last#0, %last#1 : !v into !t
  memref.store %largest, %out[%c0] : !buffer
  return
}

func.func @vector_conversions(%buffer: !buffer, %i: index, %wide: vector<LANESxf64>) {
  %0 = math.powf %wide, %wide : vector<LANESxf64>
  %1 = arith.truncf %0 : vector<LANESxf64> to !v
  %2 = arith.fptosi %1 : !v to vector<LANESxi64>
  %3 = arith.uitofp %2 : vector<LANESxi64> to !v
  %4 = arith.extf %3 : !v to vector<LANESxf64>
  %5 = math.erf %4 : vector<LANESxf64>
  %6 = arith.truncf %5 : vector<LANESxf64> to !v
  vector.store %6, %buffer[%i] : !buffer, !v
  return
}

func.func @scalars(%buffer: !buffer, %i: index, %wide: f64, %integer: i64) -> f64 {
  %0 = arith.truncf %wide : f64 to !t
  %1 = arith.sitofp %integer : i64 to !t
  %2 = arith.divf %0, %1 : !t
  %3 = arith.negf %2 : !t
  %4 = math.tanh %3 : !t
  %5 = math.sqrt %4 : !t
  memref.store %5, %buffer[%i] : !buffer
  %6 = arith.extf %5 : !t to f64
  return %6 : f64
}
