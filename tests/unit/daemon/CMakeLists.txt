find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(fake_nvml MODULE fake_nvml.cpp)
set_target_properties(fake_nvml PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

aira_unit_test(daemon_test
    SOURCES client_test.cpp machine_test.cpp policies_test.cpp protocol_test.cpp scheduler_test.cpp service_test.cpp
            simulator.cpp
    LIBRARIES airad_service aira_client OpenMP::OpenMP_CXX)
target_compile_definitions(daemon_test PRIVATE FAKE_NVML="$<TARGET_FILE:fake_nvml>")
add_dependencies(daemon_test fake_nvml)
aira_compile_together(0 daemon_test)
