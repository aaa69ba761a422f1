find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_file(AIRA_LIT lit.py PATHS /usr/lib/llvm-19/build/utils/lit NO_DEFAULT_PATH REQUIRED)

add_test(NAME lit
         COMMAND Python3::Interpreter ${AIRA_LIT} --succinct --verbose --no-progress-bar -j1
                 --param tree=${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(lit PROPERTIES LABELS lit TIMEOUT 600)
