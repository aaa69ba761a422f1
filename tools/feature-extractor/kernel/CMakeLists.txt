aira_compiler_library(aira_kernel
    SOURCES
        clang_flags.cpp host_answers.cpp host_compiler.cpp host_macros.cpp parser.cpp process.cpp source_text.cpp
        syntax_index.cpp vla_casts.cpp)
target_compile_definitions(aira_kernel PRIVATE AIRA_CLANG="${AIRA_CLANG}")
