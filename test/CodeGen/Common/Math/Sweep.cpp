//===- Sweep.cpp - Measures the error of each math function ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Without a library, this prints a kernel for each function and type. Given
// those kernels compiled, it compares them with long double libm, prints each
// one's largest error, and fails if that is over the bound in docs/numbers.md.

#include "Format.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

#include <cmath>
#include <cstring>
#include <functional>
#include <random>
#include <string>
#include <vector>

using namespace llvm;
using mlir::fuse::test::Format;

namespace {

using Real = long double;
using Random = std::mt19937_64;

struct Point {
  double x;
  double y;
};

struct Kernel {
  std::string name;
  Format input;
  Format output;
  /// Ops that compute %r from %x and %y, where !in and !out are the types.
  std::string body;
  std::function<Real(Real, Real)> reference;
  /// In units in the last place; 0 asks for the correctly rounded result.
  double bound;
  /// Draws a point where this function is hard to get right.
  std::function<Point(Random &, const Format &)> drawHardPoint;
  /// The bound holds for finite |x| up to this.
  double domain = INFINITY;
};

struct Worst {
  double error = 0;
  Point point = {};
  double result = 0;
};

} // namespace

constexpr unsigned kBlockSize = 1024;
constexpr Real kPi = 3.14159265358979323846264338327950288L;

static double uniform(Random &random, double limit) {
  return limit * ((static_cast<double>(random() >> 11) * 0x1p-52) - 1);
}

/// Draws either sign, and each of the 24 binades below `limit` as often.
static double logUniform(Random &random, double limit) {
  return std::ldexp(uniform(random, limit), -static_cast<int>(random() % 24));
}

static Point drawExponent(Random &random, const Format &format) {
  return {uniform(random, format.getMaxExponent() * 1.25), 0};
}

static Point drawSmall(Random &random, const Format &) {
  return {uniform(random, 10), 0};
}

static Point drawNearOne(Random &random, const Format &) {
  return {1 + logUniform(random, 1), 0};
}

static Point drawNearQuarterTurn(Random &random, const Format &) {
  return {static_cast<double>(std::rint(logUniform(random, 6e7)) * kPi / 2), 0};
}

static Point drawNearHalf(Random &random, const Format &format) {
  double half = std::rint(std::ldexp(uniform(random, 1),
                                     static_cast<int>(random() % 56))) /
                2;
  return {static_cast<double>(
              half + (std::rint(uniform(random, 1)) * format.getUlp(half))),
          0};
}

/// Draws results from all of the range, and often an integer exponent.
static Point drawPower(Random &random, const Format &format) {
  double x = random() % 2 ? drawNearOne(random, format).x : uniform(random, 40);
  double y = drawExponent(random, format).x / std::log2(std::abs(x));
  return {x, x < 0 ? std::rint(y) : y};
}

static std::string applyOp(StringRef op) {
  return ("%r = " + op + " : !in").str();
}

static void addUnaryFunctions(std::vector<Kernel> &kernels,
                              const Format &format) {
  struct Row {
    StringRef name;
    Real (*reference)(Real);
    double boundF32;
    double boundF64;
    Point (*draw)(Random &, const Format &);
    double domain = INFINITY;
  };
  const Row rows[] = {
      {"exp", expl, 2.5, 1.5, drawExponent},
      {"exp2", exp2l, 2.5, 1.5, drawExponent},
      {"expm1", expm1l, 2.5, 2.5, drawExponent},
      {"log", logl, 1.5, 2, drawNearOne},
      {"log2", log2l, 2.5, 2.5, drawNearOne},
      {"log10", log10l, 2.5, 2.5, drawNearOne},
      {"log1p", log1pl, 2, 2, drawSmall},
      {"tanh", tanhl, 7, 3, drawSmall},
      {"erf", erfl, 8, 2, drawSmall},
      {"rsqrt", [](Real x) { return 1 / sqrtl(x); }, 1.5, 1.5, drawNearOne},
      {"sin", sinl, 2, 2.5, drawNearQuarterTurn, 1e8},
      {"cos", cosl, 2, 2.5, drawNearQuarterTurn, 1e8},
      {"roundeven", rintl, 0, 0, drawNearHalf},
      {"round", roundl, 0, 0, drawNearHalf},
      {"floor", floorl, 0, 0, drawNearHalf},
      {"ceil", ceill, 0, 0, drawNearHalf},
      {"trunc", truncl, 0, 0, drawNearHalf}};
  for (const Row &row : rows) {
    double bound = format.getWidth() == 64 ? row.boundF64 : row.boundF32;
    if (format.getWidth() == 16 && bound != 0)
      bound = 0.501;
    kernels.push_back({row.name.str(), format, format,
                       applyOp("math." + row.name.str() + " %x"),
                       [row](Real x, Real) { return row.reference(x); }, bound,
                       row.draw, row.domain});
  }
}

static void addPowers(std::vector<Kernel> &kernels, const Format &format) {
  double bound = format.getWidth() == 64 ? 1.5 : 0.501;
  kernels.push_back({"powf", format, format, applyOp("math.powf %x, %y"), powl,
                     bound, drawPower});
  // The exponent is the low byte of y.
  std::string body =
      formatv("%bits = arith.bitcast %y : !in to vector<8xi{0}>\n"
              "%n = arith.trunci %bits : vector<8xi{0}> to vector<8xi8>\n"
              "%r = math.fpowi %x, %n : !in, vector<8xi8>",
              format.getWidth());
  auto powerOfLowByte = [format](Real x, Real y) {
    return powl(x, static_cast<int8_t>(format.encode(static_cast<double>(y))));
  };
  kernels.push_back(
      {"fpowi", format, format, body, powerOfLowByte, bound, drawPower});

  for (int n : {-4, -1, 0, 2, 3, 7, 8}) {
    body = formatv("%n = arith.constant dense<{0}.0> : !in\n", n).str() +
           applyOp("math.powf %x, %n");
    kernels.push_back({formatv("powf.{0}", n), format, format, body,
                       [n](Real x, Real) { return powl(x, n); },
                       format.getWidth() == 16 ? 0.501 : 7, drawSmall});
  }
}

static void addConversions(std::vector<Kernel> &kernels, const Format &narrow,
                           const Format &wide) {
  auto identity = [](Real x, Real) { return x; };
  auto drawNearTie = [narrow](Random &random, const Format &format) {
    double below = narrow.decode(random());
    Real tie = below + (narrow.getUlp(below) / 2);
    return Point{static_cast<double>(tie + (std::rint(uniform(random, 1)) *
                                            format.getUlp(tie))),
                 0};
  };
  kernels.push_back({"to." + wide.getName().str(), narrow, wide,
                     "%r = arith.extf %x : !in to !out", identity, 0,
                     drawSmall});
  kernels.push_back({"to." + narrow.getName().str(), wide, narrow,
                     "%r = arith.truncf %x : !in to !out", identity, 0,
                     drawNearTie});
}

static std::vector<Kernel> getKernels() {
  Format f16("f16", APFloat::IEEEhalf());
  Format bf16("bf16", APFloat::BFloat());
  Format f32("f32", APFloat::IEEEsingle());
  Format f64("f64", APFloat::IEEEdouble());
  std::vector<Kernel> kernels;
  for (const Format &format : {f32, f64, f16, bf16}) {
    addUnaryFunctions(kernels, format);
    addPowers(kernels, format);
  }
  for (const Format &narrow : {f16, bf16})
    for (const Format &wide : {f32, f64})
      addConversions(kernels, narrow, wide);
  for (Kernel &kernel : kernels)
    kernel.name = kernel.input.getName().str() + "." + kernel.name;
  return kernels;
}

static std::string replaceAll(StringRef text, StringRef from, StringRef to) {
  SmallVector<StringRef> parts;
  text.split(parts, from);
  return join(parts, to);
}

static void printKernel(const Kernel &kernel) {
  std::string text = formatv(R"(
func.func @"{0}"(%xs: memref<{1}x{2}>, %ys: memref<{1}x{2}>, %rs: memref<{1}x{3}>) {{
  affine.for %i = 0 to {1} step 8 {{
    %x = vector.load %xs[%i] : memref<{1}x{2}>, !in
    %y = vector.load %ys[%i] : memref<{1}x{2}>, !in
    {4}
    vector.store %r, %rs[%i] : memref<{1}x{3}>, !out
  }
  return
})",
                             kernel.name, kBlockSize, kernel.input.getName(),
                             kernel.output.getName(), kernel.body);
  text = replaceAll(text, "!in",
                    formatv("vector<8x{0}>", kernel.input.getName()).str());
  outs() << replaceAll(text, "!out",
                       formatv("vector<8x{0}>", kernel.output.getName()).str());
}

/// Every pair of the numbers at which functions have special cases.
static std::vector<Point> getSpecialPoints(const Format &format) {
  uint64_t infinity = format.encode(INFINITY);
  auto lastOdd = static_cast<double>((2 / format.getUlp(1)) - 1);
  std::vector<double> numbers;
  for (double x : {0.0, format.decode(1), 0.5, 1.0, 1.5, 2.0, 3.0, 1e3, lastOdd,
                   lastOdd + 1, format.decode(infinity - 1),
                   format.decode(infinity), format.decode(~uint64_t{0})})
    numbers.insert(numbers.end(), {x, -x});
  std::vector<Point> points;
  for (double x : numbers)
    for (double y : numbers)
      points.push_back({x, y});
  return points;
}

static Point drawPoint(const Kernel &kernel, Random &random, uint64_t index) {
  const Format &format = kernel.input;
  // 2^18 samples cover a 16-bit type, since the odd factor permutes its codes.
  if (index % 4 == 0)
    return {
        format.decode(format.getWidth() == 16 ? index / 4 * 40503 : random()),
        format.decode(random())};
  if (index % 4 == 1)
    return {logUniform(random, 128), logUniform(random, 128)};
  return kernel.drawHardPoint(random, format);
}

/// The error in units in the last place, or infinity for a wrong special case.
static double getError(const Kernel &kernel, Point point, double result) {
  if (std::isfinite(point.x) && std::abs(point.x) > kernel.domain)
    return std::abs(result) <= 1 ? 0 : INFINITY;
  const Format &format = kernel.output;
  Real exact = kernel.reference(point.x, point.y);
  if (std::isnan(exact) || std::isnan(result))
    return std::isnan(exact) == std::isnan(result) ? 0 : INFINITY;
  if (std::signbit(exact) != std::signbit(result))
    return INFINITY;
  if (kernel.bound == 0 || exact == 0 || std::abs(exact) == 1 ||
      std::isinf(exact))
    return result == format.round(exact) ? 0 : INFINITY;
  if (std::abs(exact) < 1 && std::abs(result) > 1)
    return INFINITY;
  Real overflow = format.getOverflow();
  Real difference = std::clamp<Real>(result, -overflow, overflow) -
                    std::clamp(exact, -overflow, overflow);
  return static_cast<double>(std::abs(difference) / format.getUlp(exact));
}

using KernelFunction = void (*)(const void *, const void *, void *);

static void measureBlock(const Kernel &kernel, KernelFunction function,
                         MutableArrayRef<Point> points, Worst &worst) {
  size_t inputSize = kernel.input.getWidth() / 8;
  size_t outputSize = kernel.output.getWidth() / 8;
  std::vector<char> xs(kBlockSize * inputSize);
  std::vector<char> ys(xs.size());
  std::vector<char> results(kBlockSize * outputSize);
  auto store = [&](double &number, char *address) {
    uint64_t bits = kernel.input.encode(number);
    number = kernel.input.decode(bits);
    std::memcpy(address, &bits, inputSize);
  };
  for (auto [i, point] : enumerate(points)) {
    store(point.x, &xs[i * inputSize]);
    store(point.y, &ys[i * inputSize]);
  }
  function(xs.data(), ys.data(), results.data());
  for (auto [i, point] : enumerate(points)) {
    uint64_t bits = 0;
    std::memcpy(&bits, &results[i * outputSize], outputSize);
    double result = kernel.output.decode(bits);
    double error = getError(kernel, point, result);
    if (error > worst.error)
      worst = {error, point, result};
  }
}

static Worst measure(const Kernel &kernel, KernelFunction function,
                     uint64_t samples, uint64_t seed) {
  Worst worst;
  std::vector<Point> points = getSpecialPoints(kernel.input);
  measureBlock(kernel, function, points, worst);

  if (kernel.input.getWidth() == 16)
    samples = std::min<uint64_t>(samples, 1 << 18);
  Random random(seed);
  points.resize(kBlockSize);
  for (uint64_t index = 0; index < samples;) {
    for (Point &point : points)
      point = drawPoint(kernel, random, index++);
    measureBlock(kernel, function, points, worst);
  }
  return worst;
}

int main(int argc, char **argv) {
  cl::opt<std::string> path(cl::Positional, cl::desc("[compiled kernels]"));
  cl::opt<bool> thorough(
      "thorough", cl::desc("Take 2^20 samples of each function, not 2^14"));
  cl::opt<std::string> only(
      "only", cl::desc("Measure the kernels whose name holds this"));
  cl::opt<uint64_t> seed("sample-seed", cl::desc("Seed of the samples"));
  cl::ParseCommandLineOptions(argc, argv);

  std::vector<Kernel> kernels = getKernels();
  if (path.empty()) {
    for_each(kernels, printKernel);
    return 0;
  }

  std::string error;
  auto library = sys::DynamicLibrary::getPermanentLibrary(path.c_str(), &error);
  bool passed = true;
  for (const Kernel &kernel : kernels) {
    if (!StringRef(kernel.name).contains(only))
      continue;
    void *address = library.getAddressOfSymbol(kernel.name.c_str());
    if (!address) {
      errs() << "error: no " << kernel.name << " in " << path << " " << error
             << "\n";
      return 1;
    }
    Worst worst = measure(kernel, reinterpret_cast<KernelFunction>(address),
                          thorough ? 1 << 20 : 1 << 14, seed);
    bool holds = worst.error <= kernel.bound;
    passed &= holds;
    outs() << format("%-4s %-15s %6.3f ulp, bound %5.3f, at (%a, %a) -> %a\n",
                     holds ? "ok" : "FAIL", kernel.name.c_str(), worst.error,
                     kernel.bound, worst.point.x, worst.point.y, worst.result);
  }
  return passed ? 0 : 1;
}
