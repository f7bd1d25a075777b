// RUN: fuse-opt %s --split-input-file --fuse-inline-composites --verify-diagnostics

func.func @body(%a: f32) -> f32 {
  return %a : f32
}
func.func @f(%a: f32) -> f32 {
  // expected-error @below {{needs @body to be a private function with a body}}
  %0 = fuse.composite "x" %a {decomposition = @body} : (f32) -> f32
  return %0 : f32
}

// -----

func.func private @body(%a: f32) -> f32 {
  return %a : f32
}
func.func @f(%a: f64) -> f32 {
  // expected-error @below {{has the type '(f64) -> f32', but @body has '(f32) -> f32'}}
  %0 = fuse.composite "x" %a {decomposition = @body} : (f64) -> f32
  return %0 : f32
}

// -----

func.func private @body(%a: f32) -> f32 attributes {fuse.name = "y"} {
  return %a : f32
}
func.func @f(%a: f32) -> f32 {
  // expected-error @below {{is named "x", but @body is named "y"}}
  %0 = fuse.composite "x" %a {decomposition = @body} : (f32) -> f32
  return %0 : f32
}

// -----

func.func private @body(%a: f32) -> f32 {
  return %a : f32
}
func.func @f(%a: f32) -> f32 {
  // expected-error @below {{is not a C identifier}}
  %0 = fuse.composite "x" %a {decomposition = @body, symbol = "1x"} : (f32) -> f32
  return %0 : f32
}

// -----

// expected-error @below {{the decomposition 'body' contains itself}}
func.func private @body(%a: f32) -> f32 {
  %0 = fuse.composite "x" %a {decomposition = @body} : (f32) -> f32
  return %0 : f32
}
func.func @f(%a: f32) -> f32 {
  %0 = fuse.composite "x" %a {decomposition = @body} : (f32) -> f32
  return %0 : f32
}
