// Every op of the math dialect, and arith.remf, in an elementwise kernel, a
// reduction and an epilogue. Each row of a result comes from another op, and is
// longer than the longest vector. The caller replaces the type.

!t = ELEMENT
!pick = (!t, !t, i32) -> (!t, i32)
!m = tensor<35x70x!t>
!rows = tensor<35xi32>
!sums = tensor<35x!t>

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#map = {indexing_maps = [#all, #all, #row, #all], iterator_types = ["parallel", "parallel"]}
#sum = {indexing_maps = [#all, #all, #row, #row], iterator_types = ["parallel", "reduction"]}

// Takes the new value if the countdown is at 0.
func.func private @pick(%new: !t, %old: !t, %countdown: i32) -> (!t, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %isDue = arith.cmpi eq, %countdown, %c0 : i32
  %value = arith.select %isDue, %new, %old : !t
  %next = arith.subi %countdown, %c1 : i32
  return %value, %next : !t, i32
}

// Brings any number between 0.5 and 0.75, where all functions are smooth.
func.func private @squeeze(%v: !t) -> !t {
  %half = arith.constant 0.5 : !t
  %quarter = arith.constant 0.25 : !t
  %square = arith.mulf %v, %v : !t
  %scaled = arith.mulf %square, %quarter : !t
  %small = arith.minimumf %scaled, %quarter : !t
  %x = arith.addf %small, %half : !t
  return %x : !t
}

// The ops that become instructions.
func.func private @inline(%v: !t, %y: !t, %row: i32) -> !t {
  %x = call @squeeze(%v) : (!t) -> !t
  %four = arith.constant 4.0 : !t
  %wide = arith.mulf %y, %four : !t
  %n = arith.fptosi %wide : !t to i32
  %minus = arith.negf %x : !t
  %whole = arith.sitofp %n : i32 to !t
  // A small number, Inf or NaN.
  %floored = math.floor %wide : !t
  %odd = arith.divf %floored, %whole : !t
  %sine, %cosine = math.sincos %x : !t
  %cos = math.cos %x : !t
  %erf = math.erf %x : !t
  %exp = math.exp %x : !t
  %exp2 = math.exp2 %x : !t
  %expm1 = math.expm1 %x : !t
  %log = math.log %x : !t
  %log10 = math.log10 %x : !t
  %log1p = math.log1p %x : !t
  %log2 = math.log2 %x : !t
  %rsqrt = math.rsqrt %x : !t
  %sin = math.sin %x : !t
  %sqrt = math.sqrt %x : !t
  %tanh = math.tanh %x : !t
  %absf = math.absf %wide : !t
  %ceil = math.ceil %wide : !t
  %floor = math.floor %wide : !t
  %round = math.round %wide : !t
  %roundeven = math.roundeven %wide : !t
  %trunc = math.trunc %wide : !t
  %clampf = math.clampf %y to [%minus, %x] : !t
  %copysign = math.copysign %x, %y : !t
  %fma = math.fma %x, %y, %x : !t
  %fpowi = math.fpowi %copysign, %n : !t, i32
  %powf = math.powf %x, %y : !t
  %isfinite.bit = math.isfinite %odd : !t
  %isfinite = arith.uitofp %isfinite.bit : i1 to !t
  %isinf.bit = math.isinf %odd : !t
  %isinf = arith.uitofp %isinf.bit : i1 to !t
  %isnan.bit = math.isnan %odd : !t
  %isnan = arith.uitofp %isnan.bit : i1 to !t
  %isnormal.bit = math.isnormal %odd : !t
  %isnormal = arith.uitofp %isnormal.bit : i1 to !t
  %absi.int = math.absi %n : i32
  %absi = arith.sitofp %absi.int : i32 to !t
  %ctlz.int = math.ctlz %n : i32
  %ctlz = arith.sitofp %ctlz.int : i32 to !t
  %ctpop.int = math.ctpop %n : i32
  %ctpop = arith.sitofp %ctpop.int : i32 to !t
  %cttz.int = math.cttz %n : i32
  %cttz = arith.sitofp %cttz.int : i32 to !t
  %ipowi.int = math.ipowi %n, %n : i32
  %ipowi = arith.sitofp %ipowi.int : i32 to !t
  %0:2 = call @pick(%cos, %x, %row) : !pick
  %1:2 = call @pick(%erf, %0#0, %0#1) : !pick
  %2:2 = call @pick(%exp, %1#0, %1#1) : !pick
  %3:2 = call @pick(%exp2, %2#0, %2#1) : !pick
  %4:2 = call @pick(%expm1, %3#0, %3#1) : !pick
  %5:2 = call @pick(%log, %4#0, %4#1) : !pick
  %6:2 = call @pick(%log10, %5#0, %5#1) : !pick
  %7:2 = call @pick(%log1p, %6#0, %6#1) : !pick
  %8:2 = call @pick(%log2, %7#0, %7#1) : !pick
  %9:2 = call @pick(%rsqrt, %8#0, %8#1) : !pick
  %10:2 = call @pick(%sin, %9#0, %9#1) : !pick
  %11:2 = call @pick(%sqrt, %10#0, %10#1) : !pick
  %12:2 = call @pick(%tanh, %11#0, %11#1) : !pick
  %13:2 = call @pick(%absf, %12#0, %12#1) : !pick
  %14:2 = call @pick(%ceil, %13#0, %13#1) : !pick
  %15:2 = call @pick(%floor, %14#0, %14#1) : !pick
  %16:2 = call @pick(%round, %15#0, %15#1) : !pick
  %17:2 = call @pick(%roundeven, %16#0, %16#1) : !pick
  %18:2 = call @pick(%trunc, %17#0, %17#1) : !pick
  %19:2 = call @pick(%clampf, %18#0, %18#1) : !pick
  %20:2 = call @pick(%copysign, %19#0, %19#1) : !pick
  %21:2 = call @pick(%fma, %20#0, %20#1) : !pick
  %22:2 = call @pick(%fpowi, %21#0, %21#1) : !pick
  %23:2 = call @pick(%powf, %22#0, %22#1) : !pick
  %24:2 = call @pick(%sine, %23#0, %23#1) : !pick
  %25:2 = call @pick(%cosine, %24#0, %24#1) : !pick
  %26:2 = call @pick(%isfinite, %25#0, %25#1) : !pick
  %27:2 = call @pick(%isinf, %26#0, %26#1) : !pick
  %28:2 = call @pick(%isnan, %27#0, %27#1) : !pick
  %29:2 = call @pick(%isnormal, %28#0, %28#1) : !pick
  %30:2 = call @pick(%absi, %29#0, %29#1) : !pick
  %31:2 = call @pick(%ctlz, %30#0, %30#1) : !pick
  %32:2 = call @pick(%ctpop, %31#0, %31#1) : !pick
  %33:2 = call @pick(%cttz, %32#0, %32#1) : !pick
  %34:2 = call @pick(%ipowi, %33#0, %33#1) : !pick
  return %34#0 : !t
}

// The ops that call libm.
func.func private @library(%v: !t, %y: !t, %row: i32) -> !t {
  %x = call @squeeze(%v) : (!t) -> !t
  %one = arith.constant 1.0 : !t
  %large = arith.addf %x, %one : !t
  %divisor = arith.constant 0.375 : !t
  %acos = math.acos %x : !t
  %asin = math.asin %x : !t
  %asinh = math.asinh %x : !t
  %atan = math.atan %x : !t
  %atanh = math.atanh %x : !t
  %cbrt = math.cbrt %x : !t
  %cosh = math.cosh %x : !t
  %erfc = math.erfc %x : !t
  %sinh = math.sinh %x : !t
  %tan = math.tan %x : !t
  %acosh = math.acosh %large : !t
  %atan2 = math.atan2 %y, %x : !t
  %remf = arith.remf %y, %divisor : !t
  %0:2 = call @pick(%acos, %x, %row) : !pick
  %1:2 = call @pick(%asin, %0#0, %0#1) : !pick
  %2:2 = call @pick(%asinh, %1#0, %1#1) : !pick
  %3:2 = call @pick(%atan, %2#0, %2#1) : !pick
  %4:2 = call @pick(%atanh, %3#0, %3#1) : !pick
  %5:2 = call @pick(%cbrt, %4#0, %4#1) : !pick
  %6:2 = call @pick(%cosh, %5#0, %5#1) : !pick
  %7:2 = call @pick(%erfc, %6#0, %6#1) : !pick
  %8:2 = call @pick(%sinh, %7#0, %7#1) : !pick
  %9:2 = call @pick(%tan, %8#0, %8#1) : !pick
  %10:2 = call @pick(%acosh, %9#0, %9#1) : !pick
  %11:2 = call @pick(%atan2, %10#0, %10#1) : !pick
  %12:2 = call @pick(%remf, %11#0, %11#1) : !pick
  return %12#0 : !t
}

func.func @every_op(%x: !m, %y: !m, %a: tensor<35x4x!t>, %b: tensor<4x70x!t>, %c: tensor<4x70x!t>)
    -> (!m, !sums, !m, !m, !sums, !m) {
  %rows = arith.constant dense<[
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17,
    18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34]> : !rows
  %empty = tensor.empty() : !m
  %zeros = arith.constant dense<0.0> : !sums

  %ab = fuse.matmul %a, %b : (tensor<35x4x!t>, tensor<4x70x!t>) -> !m
  %0 = linalg.generic #map ins(%x, %y, %rows : !m, !m, !rows) outs(%empty : !m) {
  ^bb0(%v: !t, %w: !t, %row: i32, %out: !t):
    %r = func.call @inline(%v, %w, %row) : (!t, !t, i32) -> !t
    linalg.yield %r : !t
  } -> !m
  %1 = linalg.generic #sum ins(%x, %y, %rows : !m, !m, !rows) outs(%zeros : !sums) {
  ^bb0(%v: !t, %w: !t, %row: i32, %out: !t):
    %r = func.call @inline(%v, %w, %row) : (!t, !t, i32) -> !t
    %next = arith.addf %out, %r : !t
    linalg.yield %next : !t
  } -> !sums
  %2 = linalg.generic #map ins(%ab, %y, %rows : !m, !m, !rows) outs(%empty : !m) {
  ^bb0(%v: !t, %w: !t, %row: i32, %out: !t):
    %r = func.call @inline(%v, %w, %row) : (!t, !t, i32) -> !t
    linalg.yield %r : !t
  } -> !m

  %ac = fuse.matmul %a, %c : (tensor<35x4x!t>, tensor<4x70x!t>) -> !m
  %3 = linalg.generic #map ins(%x, %y, %rows : !m, !m, !rows) outs(%empty : !m) {
  ^bb0(%v: !t, %w: !t, %row: i32, %out: !t):
    %r = func.call @library(%v, %w, %row) : (!t, !t, i32) -> !t
    linalg.yield %r : !t
  } -> !m
  %4 = linalg.generic #sum ins(%x, %y, %rows : !m, !m, !rows) outs(%zeros : !sums) {
  ^bb0(%v: !t, %w: !t, %row: i32, %out: !t):
    %r = func.call @library(%v, %w, %row) : (!t, !t, i32) -> !t
    %next = arith.addf %out, %r : !t
    linalg.yield %next : !t
  } -> !sums
  %5 = linalg.generic #map ins(%ac, %y, %rows : !m, !m, !rows) outs(%empty : !m) {
  ^bb0(%v: !t, %w: !t, %row: i32, %out: !t):
    %r = func.call @library(%v, %w, %row) : (!t, !t, i32) -> !t
    linalg.yield %r : !t
  } -> !m
  return %0, %1, %2, %3, %4, %5 : !m, !sums, !m, !m, !sums, !m
}
