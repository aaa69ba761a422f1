add_library(memory_test_kernels MODULE kernels.c)
target_link_libraries(memory_test_kernels PRIVATE aira_headers)
set_target_properties(memory_test_kernels PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

aira_unit_test(memory_test
    SOURCES coherence_test.cpp convoy_test.cpp fuser_test.cpp heap_test.cpp modules_test.cpp oracle_test.cpp
        pointer_follower_test.cpp ranges_test.cpp rig.cpp rings_test.cpp
    LIBRARIES aira_memory aira_device)

# The oracle again, with the runtime's own sources under ThreadSanitizer.
add_executable(memory_race_test oracle_test.cpp rig.cpp)
foreach(library aira_memory aira_device)
    get_target_property(folder ${library} SOURCE_DIR)
    get_target_property(sources ${library} SOURCES)
    list(TRANSFORM sources PREPEND ${folder}/)
    target_sources(memory_race_test PRIVATE ${sources})
endforeach()
target_include_directories(memory_race_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime/libaira)
target_compile_options(memory_race_test PRIVATE -fsanitize=thread -Wno-tsan)
target_link_options(memory_race_test PRIVATE -fsanitize=thread)
target_link_libraries(memory_race_test PRIVATE aira_headers GTest::gtest_main)
set_target_properties(memory_race_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
aira_compile_quickly(memory_race_test)
# GCC 12's ThreadSanitizer cannot start under the wider address randomisation of recent kernels.
execute_process(COMMAND setarch -R true RESULT_VARIABLE cannot_fix_addresses ERROR_QUIET)
add_test(NAME Oracle.UnderThreadSanitizer
    COMMAND $<$<NOT:$<BOOL:${cannot_fix_addresses}>>:setarch$<SEMICOLON>-R> $<TARGET_FILE:memory_race_test>
            --gtest_filter=*Threads*
    COMMAND_EXPAND_LISTS)
set_tests_properties(Oracle.UnderThreadSanitizer PROPERTIES TIMEOUT 300 LABELS unit)

foreach(test memory_test memory_race_test)
    add_dependencies(${test} memory_test_kernels)
    target_compile_definitions(${test} PRIVATE AIRA_TEST_KERNELS="$<TARGET_FILE:memory_test_kernels>")
    aira_compile_together(0 ${test})
endforeach()
