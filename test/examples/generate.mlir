// A model whose next token is the sum of all tokens so far.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -Wall -Werror %S/../../examples/generate/*.c -lm -o generate
// RUN: printf '{"a": 0, "b": 1, "ab": 2, "\\u0120": 3, "\\u0120a": 4, "\\"": 8, "<|end|>": 16}' > vocab.json
// RUN: fuse-compile %s --state -o sums.so && ./generate ./sums.so vocab.json ab 2>&1 | FileCheck %s --match-full-lines
// RUN: fuse-compile %s --state --last=logits -o last.so && ./generate ./last.so vocab.json bb 2>&1 | FileCheck %s --match-full-lines
// CHECK: ab a"
// CHECK-NEXT: prompt: {{[12]}} tokens, {{.*}} a second; text: 3 tokens, {{.*}} a second

// The sum of exp(-n^2) over all integers is 1.7726.
// RUN: ./generate ./sums.so vocab.json ' a a"' 0 | FileCheck %s --check-prefix=PERPLEXITY
// PERPLEXITY: perplexity 1.77 over 3 tokens

// RUN: fuse-compile %s -o plain.so && not ./generate ./plain.so vocab.json a 2>&1 | FileCheck %s --check-prefix=PLAIN
// PLAIN: compile the model with --state

!column = tensor<1x?x1xf32>
!logits = tensor<1x?x20xf32>
func.func @main(%ids: tensor<1x?xi64> {fuse.name = "input_ids", fuse.size_names = ["new"]},
                %past: !column {fuse.name = "past_key_values.0", fuse.size_names = ["old"]})
    -> (!logits {fuse.name = "logits"}, !column {fuse.name = "present.0"}) {
  %c1 = arith.constant 1 : index
  %count = tensor.dim %ids, %c1 : tensor<1x?xi64>
  %floats = fuse.cast %ids : (tensor<1x?xi64>) -> tensor<1x?xf32>
  %new = fuse.reshape %floats, %count : (tensor<1x?xf32>, index) -> !column
  %present = tensor.concat dim(1) %past, %new : (!column, !column) -> !column
  %sum = fuse.reduce_sum %present {axis = 1} : (!column) -> tensor<1x1x1xf32>
  %empty = tensor.empty(%count) : !logits
  %logits = linalg.generic {indexing_maps = [affine_map<(b, s, v) -> (0, 0, 0)>, affine_map<(b, s, v) -> (b, s, v)>],
                            iterator_types = ["parallel", "parallel", "parallel"]} ins(%sum : tensor<1x1x1xf32>) outs(%empty : !logits) {
  ^bb0(%wanted: f32, %out: f32):
    %0 = linalg.index 2 : index
    %1 = arith.index_cast %0 : index to i32
    %token = arith.sitofp %1 : i32 to f32
    %2 = arith.subf %token, %wanted : f32
    %3 = arith.subf %wanted, %token : f32
    %4 = arith.mulf %2, %3 : f32
    linalg.yield %4 : f32
  } -> !logits
  return %logits, %present : !logits, !column
}
