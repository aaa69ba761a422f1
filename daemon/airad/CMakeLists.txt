find_package(Boost 1.81 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd)

configure_file(include/aira/policy.hpp ${PROJECT_BINARY_DIR}/include/aira/policy.hpp COPYONLY)

add_library(airad_scheduler STATIC
    scheduler/activity_meter.cpp scheduler/gpu_turns.cpp scheduler/power_cap.cpp scheduler/scheduler.cpp)
target_include_directories(airad_scheduler PUBLIC . include)
target_link_libraries(airad_scheduler PUBLIC aira_protocol)

add_library(airad_policies STATIC
    policies/auto.cpp policies/core_shares.cpp policies/gpu_admission.cpp policies/naive.cpp policies/priority.cpp
    policies/priority_share.cpp policies/registry.cpp policies/select.cpp policies/share.cpp policies/share_select.cpp
    policies/static.cpp)
target_include_directories(airad_policies PUBLIC . include)
target_link_libraries(airad_policies PRIVATE ${CMAKE_DL_LIBS})

add_library(airad_machine STATIC
    machine/cpus.cpp machine/gpus.cpp machine/kernel_file.cpp machine/load_meter.cpp machine/power_meter.cpp
    machine/process.cpp machine/topology.cpp)
target_link_libraries(airad_machine PUBLIC airad_scheduler aira_power PRIVATE PkgConfig::HWLOC ${CMAKE_DL_LIBS})

add_library(airad_config STATIC config/config.cpp config/options.cpp config/settings.cpp)
target_link_libraries(airad_config
    PUBLIC airad_machine airad_policies aira_predictor
    PRIVATE nlohmann_json::nlohmann_json)
aira_compile_quickly(airad_config)

add_library(airad_service STATIC
    service/admission.cpp service/coordinator.cpp service/metrics.cpp service/output.cpp service/service.cpp
    service/tenant.cpp)
set_source_files_properties(service/metrics.cpp service/output.cpp PROPERTIES UNITY_GROUP json)
set_target_properties(airad_service PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(airad_service PUBLIC airad_config PRIVATE nlohmann_json::nlohmann_json)

add_executable(airad
    main.cpp server/metrics_server.cpp server/server.cpp server/service_manager.cpp server/socket_file.cpp)
set_source_files_properties(server/metrics_server.cpp server/server.cpp PROPERTIES UNITY_GROUP asio)
set_target_properties(airad PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(airad PRIVATE airad_service Boost::headers PkgConfig::SYSTEMD)
aira_compile_quickly(airad)

aira_compile_together(0 airad_scheduler airad_policies airad_machine)
