aira_unit_test(tuning_test
    SOURCES flags_test.cpp power_test.cpp tuner_test.cpp
    LIBRARIES airad_scheduler aira_client aira_dispatch_logic aira_training)
target_compile_definitions(tuning_test PRIVATE FAKE_NVML="$<TARGET_FILE:fake_nvml>")
aira_compile_together(8 tuning_test)
add_dependencies(tuning_test fake_nvml)
