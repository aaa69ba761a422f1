# Clang and LLVM 19, for the targets under tools/ that compile the user's code.

find_program(AIRA_LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND ${AIRA_LLVM_CONFIG} --prefix OUTPUT_VARIABLE AIRA_LLVM_PREFIX OUTPUT_STRIP_TRAILING_WHITESPACE)
find_program(AIRA_CLANG clang PATHS ${AIRA_LLVM_PREFIX}/bin NO_DEFAULT_PATH REQUIRED)

# Linked statically, since aira-partition starts once for each file: loading the shared libraries takes 30 ms, against 3.
execute_process(
    COMMAND ${AIRA_LLVM_CONFIG} --link-static --libfiles nvptx x86codegen x86asmparser passes linker bitwriter option
            coverage lto frontendopenmp frontenddriver frontendhlsl windowsdriver
    OUTPUT_VARIABLE llvm_archives OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
separate_arguments(llvm_archives)
list(FILTER llvm_archives EXCLUDE REGEX Polly) # It is packaged apart, and --gc-sections drops its callers.
set(clang_archives Tooling Frontend Driver CodeGen Parse Serialization Sema APINotes Edit Analysis
                   ASTMatchers AST Lex Basic Support)
list(TRANSFORM clang_archives REPLACE "^.+$" "${AIRA_LLVM_PREFIX}/lib/libclang\\0.a")

set(llvm_libraries -Wl,--start-group ${clang_archives} ${llvm_archives} -Wl,--end-group z zstd)
set(llvm_link_options -no-pie -static-libstdc++ LINKER:--gc-sections,--strip-debug)

# Distributions test their archives less than their shared libraries.
include(CheckCXXSourceCompiles)
block()
    set(CMAKE_REQUIRED_INCLUDES ${AIRA_LLVM_PREFIX}/include)
    set(CMAKE_REQUIRED_LIBRARIES ${llvm_libraries})
    set(CMAKE_REQUIRED_LINK_OPTIONS ${llvm_link_options})
    check_cxx_source_compiles([[
        #include <clang/CodeGen/ModuleBuilder.h>
        extern "C" void LLVMInitializeNVPTXTarget();
        auto* volatile generator = &clang::CreateLLVMCodeGen;
        int main() { LLVMInitializeNVPTXTarget(); return generator == nullptr; }]] AIRA_STATIC_LLVM)
endblock()
if(NOT AIRA_STATIC_LLVM)
    find_library(AIRA_LLVM_LIBRARY LLVM PATHS ${AIRA_LLVM_PREFIX}/lib NO_DEFAULT_PATH REQUIRED)
    find_library(AIRA_CLANG_LIBRARY clang-cpp PATHS ${AIRA_LLVM_PREFIX}/lib NO_DEFAULT_PATH REQUIRED)
    set(llvm_libraries ${AIRA_CLANG_LIBRARY} ${AIRA_LLVM_LIBRARY})
    set(llvm_link_options)
endif()

add_library(aira_llvm INTERFACE)
target_include_directories(aira_llvm SYSTEM INTERFACE ${AIRA_LLVM_PREFIX}/include)
target_link_libraries(aira_llvm INTERFACE ${llvm_libraries} aira_headers)
target_link_options(aira_llvm INTERFACE ${llvm_link_options})

# aira_compiler_library(NAME SOURCES ... LIBRARIES ...): one folder of the compiler. Most of its time is spent in
# LLVM, so more than -O1 would only lengthen the build.
function(aira_compiler_library name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_library(${name} STATIC ${ARG_SOURCES})
    target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
    target_link_libraries(${name} PUBLIC aira_llvm ${ARG_LIBRARIES})
    target_compile_options(${name} PRIVATE -O1)
    aira_compile_together(12 ${name})
endfunction()
