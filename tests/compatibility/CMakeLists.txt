aira_unit_test(formats_test
    SOURCES formats_test.cpp
    LIBRARIES airad_config aira_component_logic aira_dispatch_logic aira_report aira_training)
target_compile_definitions(formats_test PRIVATE STORED="${CMAKE_CURRENT_SOURCE_DIR}")
