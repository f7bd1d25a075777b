//===- Options.td - The flags of fuse-compile and fuse-run ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TOOLS_COMMON_OPTIONS_TD
#define FUSE_TOOLS_COMMON_OPTIONS_TD

include "llvm/Option/OptParser.td"

def CompileTool : OptionVisibility;
def RunTool : OptionVisibility;
def TuneTool : OptionVisibility;

class Switch<string name, string help> : Flag<["--"], name>, HelpText<help>;

// Takes both `--name=value` and `--name value`.
multiclass Valued<string name, string value, string help> {
  def NAME : Joined<["--"], name # "=">, MetaVarName<value>, HelpText<help>;
  def _separate : Separate<["--"], name>, Alias<!cast<Option>(NAME)>;
}

let Visibility = [CompileTool, RunTool, TuneTool] in {
  def help : Switch<"help", "Print this help">;
  def help_short : Flag<["-"], "h">, Alias<help>;
  def version : Switch<"version", "Print the version">;
  defm entry : Valued<"entry", "FUNCTION",
      "The function to compile (default: the only public one)">;
  defm target : Valued<"target", "TRIPLE",
      "The target triple (default: this machine's)">;
  defm cpu : Valued<"cpu", "NAME",
      "The CPU (default: this machine's, or the triple's baseline)">;
  defm features : Valued<"features", "+A,-B", "CPU features to add or remove">;
  defm gpu : Valued<"gpu", "ARCH",
      "Run the kernels on an NVIDIA GPU, such as sm_80; buffers are its memory">;
  defm threads : Valued<"threads", "N|auto",
      "The number of threads; auto follows OMP_NUM_THREADS (default: 1; fuse-run: auto)">;
  def parallel_for : Switch<"parallel-for",
      "Take those threads from a function of the caller's, not from OpenMP">;
  defm weights : Valued<"weights", "auto|f32|f16|bf16|int8|int4",
      "Store weights in this type, at a loss (default: auto, which loses none)">;
  defm activations : Valued<"activations", "f32|bf16|int8",
      "Round what weights are multiplied by (default: f32, which rounds nothing)">;
  defm conv : Valued<"conv", "direct|winograd",
      "Let 3x3 convolutions multiply less, at a small loss (default: direct)">;
  def state_default : Switch<"state",
      "Keep each input past_key_values.X and output present.X in a state">;
  def state : Joined<["--"], "state=">, MetaVarName<"IN:OUT">,
      HelpText<"Keep this input and output in a state; may repeat">;
  defm state_type : Valued<"state-type", "auto|f32|f16|bf16",
      "Keep a state's floats in this type (default: auto, which rounds nothing)">;
  defm last : Valued<"last", "OUTPUT",
      "Compute only the last position of this output; may repeat">;
  defm patterns : Valued<"patterns", "FILE",
      "Merge these patterns, and offload those that name a C symbol">;
  defm size : Valued<"size", "NAME=N",
      "Pin a dynamic size; in fuse-run, set it for the random inputs">;
  defm size_hint : Valued<"size-hint", "NAME=N",
      "The usual value of a size that stays dynamic; may repeat">;
  def keep_initializer_inputs : Switch<"keep-initializer-inputs",
      "Keep an ONNX input that has an initializer as an input">;
}

let Visibility = [CompileTool, RunTool] in {
  defm name : Valued<"name", "SYMBOL",
      "The C name (default: the function's, or the output's stem for 'main')">;
  defm tuning : Valued<"tuning", "FILE",
      "Use the schedules in this file, which fuse-tune wrote">;
  defm large_data_threshold : Valued<"large-data-threshold", "BYTES",
      "Keep weights of this total size apart from the code (default: 16 MiB)">;
  def O0 : Flag<["-"], "O0">,
      HelpText<"No fusion and plain loops: the reference">;
  def explain : Switch<"explain",
      "Say what fused, what did not and why, and each kernel's schedule">;
  def print_passes : Switch<"print-passes",
      "Print the IR after each pass that changes it">;
  defm debug_only : Valued<"debug-only", "NAMES",
      "Trace these decisions, as in fuse-schedule; needs a build with assertions">;
  def time_passes : Switch<"time-passes", "Print the time that each pass takes">;
}

let Visibility = [CompileTool, TuneTool] in
def o : JoinedOrSeparate<["-"], "o">, MetaVarName<"OUT">,
    HelpText<"The output: .so, .a or .o, each with a .h; or .s, .ll, .mlir">,
    HelpTextForVariants<[TuneTool], "The tuning file to create, or to add to">;

let Visibility = [CompileTool] in {
  def import_only : Switch<"import-only",
      "Write the model's graph to OUT as MLIR, and do not compile it">;
}

let Visibility = [RunTool] in {
  defm input : Valued<"input", "FILE.npy",
      "The next input (default: seeded random inputs)">;
  defm output : Valued<"output", "FILE.npy", "Where to save the next output">;
  defm expect : Valued<"expect", "FILE.npy", "What the next output must be">;
  def check : Switch<"check", "Compare the outputs with those of -O0">;
  defm tolerance : Valued<"tolerance", "X",
      "The relative error that --check and --expect allow (default: by type)">;
  defm library : Valued<"library", "FILE.so",
      "A library with the C functions of offloaded patterns; may repeat">;
  defm emulator : Valued<"emulator", "COMMAND",
      "Run AArch64 code under this, as in 'qemu-aarch64 -cpu max'; may repeat">;
  def benchmark : Switch<"benchmark",
      "Print the median time, its spread and GFLOP/s">;
  def profile : Switch<"profile", "As --benchmark, and time each kernel too">;
}

let Visibility = [RunTool, TuneTool] in
def simulate : Switch<"simulate",
    "With --gpu, use the simulator that is built with the tests">;

let Visibility = [TuneTool] in {
  defm budget : Valued<"budget", "SECONDS",
      "The time for all kernels together (default: 60)">;
  defm candidates : Valued<"candidates", "N",
      "The most schedules to time for each kernel (default: no limit)">;
}

#endif // FUSE_TOOLS_COMMON_OPTIONS_TD
