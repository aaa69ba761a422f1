find_package(GTest REQUIRED)
include(GoogleTest)
find_program(AIRA_FUZZ_COMPILER clang++-19 REQUIRED) # libFuzzer comes with Clang, whatever builds the rest.

add_subdirectory(unit/components)
add_subdirectory(unit/daemon)
add_subdirectory(unit/dispatch)
add_subdirectory(unit/driver)
add_subdirectory(unit/memory)
add_subdirectory(unit/models)
add_subdirectory(compatibility)
add_subdirectory(fuzz)
add_subdirectory(lit)
add_subdirectory(e2e)
