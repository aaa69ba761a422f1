# Every C or C++ file and every test_*.py directly inside an area's folder is a test. See docs/testing.md.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# What is on PATH can be a version manager's launcher, which takes longer to start than most tests take to run.
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import sys; print(sys.executable, end='')"
                OUTPUT_VARIABLE python COMMAND_ERROR_IS_FATAL ANY)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.c */*.cpp */test_*.py)
foreach(test IN LISTS tests)
    add_test(NAME e2e/${test}
             COMMAND ${python} ${PROJECT_SOURCE_DIR}/tests/support/run_tests.py
                     --tree ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${test})
    set_tests_properties(e2e/${test} PROPERTIES TIMEOUT 600 LABELS e2e SKIP_RETURN_CODE 77)
endforeach()

# A fresh tree has no timings to order the tests by, and the longest must not start last.
set_tests_properties(e2e/tuning/test_versions.py PROPERTIES COST 100)
