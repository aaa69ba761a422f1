# `bench build` compiles its own copy. This one is for the compiler's warnings and the linters.
add_library(kernel_clock OBJECT kernel_clock.c)
target_compile_definitions(kernel_clock PRIVATE _GNU_SOURCE)
