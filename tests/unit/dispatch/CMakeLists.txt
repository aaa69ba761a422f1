aira_unit_test(dispatch_test
    SOURCES contest_test.cpp course_test.cpp launch_parts_test.cpp placement_test.cpp row_count_test.cpp
            split_test.cpp start_times_test.cpp team_test.cpp
    LIBRARIES aira_dispatch_logic)
target_compile_definitions(dispatch_test PRIVATE AIRA_REFERENCE_PAGE="${PROJECT_SOURCE_DIR}/docs/reference.md")
aira_compile_together(0 dispatch_test)
