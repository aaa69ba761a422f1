# Clang and LLVM 19, for the targets under tools/ that compile the user's code.

find_program(AIRA_LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND ${AIRA_LLVM_CONFIG} --prefix OUTPUT_VARIABLE AIRA_LLVM_PREFIX OUTPUT_STRIP_TRAILING_WHITESPACE)
find_program(AIRA_CLANG clang PATHS ${AIRA_LLVM_PREFIX}/bin NO_DEFAULT_PATH REQUIRED)
find_library(AIRA_LLVM_LIBRARY LLVM PATHS ${AIRA_LLVM_PREFIX}/lib NO_DEFAULT_PATH REQUIRED)
find_library(AIRA_CLANG_LIBRARY clang-cpp PATHS ${AIRA_LLVM_PREFIX}/lib NO_DEFAULT_PATH REQUIRED)

add_library(aira_llvm INTERFACE)
target_include_directories(aira_llvm SYSTEM INTERFACE ${AIRA_LLVM_PREFIX}/include)
target_link_libraries(aira_llvm INTERFACE ${AIRA_CLANG_LIBRARY} ${AIRA_LLVM_LIBRARY} aira_headers)

# aira_compiler_library(NAME SOURCES ... LIBRARIES ...): one folder of the compiler. Most of its time is spent in
# LLVM, so more than -O1 would only lengthen the build.
function(aira_compiler_library name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_library(${name} STATIC ${ARG_SOURCES})
    target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
    target_link_libraries(${name} PUBLIC aira_llvm ${ARG_LIBRARIES})
    target_compile_options(${name} PRIVATE -O1)
endfunction()
