cmake_minimum_required(VERSION 3.25)
project(aira VERSION 0.1.0 LANGUAGES C CXX)

option(AIRA_WERROR "Treat warnings as errors" OFF)
option(AIRA_TESTS "Build the tests" ON)

include(cmake/Conventions.cmake)

add_subdirectory(models)
add_subdirectory(runtime)
add_subdirectory(daemon)
add_subdirectory(tools)
add_subdirectory(benchmarks/kernel_clock)
add_subdirectory(benchmarks/sharing)
add_subdirectory(packaging)

if(AIRA_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
