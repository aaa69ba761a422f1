find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(fake_nvml MODULE fake_nvml.cpp)
set_target_properties(fake_nvml PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

aira_unit_test(daemon_test
    SOURCES client_test.cpp machine_test.cpp policies_test.cpp protocol_test.cpp scheduler_test.cpp service_test.cpp
            simulator.cpp
    LIBRARIES airad_service aira_client OpenMP::OpenMP_CXX)
target_compile_definitions(daemon_test PRIVATE FAKE_NVML="$<TARGET_FILE:fake_nvml>")
add_dependencies(daemon_test fake_nvml)

# libFuzzer comes with Clang, whatever builds the rest.
find_program(AIRA_FUZZ_COMPILER clang++-19 REQUIRED)
set(runtime ${PROJECT_SOURCE_DIR}/runtime/libaira)
set(fuzzer ${PROJECT_BINARY_DIR}/tests/unit/fuzz_protocol)
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/fuzz_protocol.cpp ${runtime}/protocol/messages.cpp)
add_custom_command(OUTPUT ${fuzzer}
    COMMAND ${AIRA_FUZZ_COMPILER} -std=c++20 -O1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer,undefined
            -fno-sanitize-recover=all -I${runtime} ${sources} -o ${fuzzer}
    DEPENDS ${sources} ${runtime}/protocol/messages.hpp
    VERBATIM)
add_custom_target(protocol_fuzzer ALL DEPENDS ${fuzzer})
add_test(NAME Messages.Fuzzing
    COMMAND ${fuzzer} -seed=1 -runs=200000 -max_len=128 -dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz_protocol.dict)
set_tests_properties(Messages.Fuzzing PROPERTIES LABELS unit TIMEOUT 300)
