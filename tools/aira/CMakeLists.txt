find_package(nlohmann_json 3.11 REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)

file(READ report/page.css style)
file(CONFIGURE OUTPUT page.css.inc CONTENT "R\"css(\n@style@)css\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.css)

# Traces run to millions of lines, so this part is optimised, and parses with RapidJSON's streaming reader.
add_library(aira_report STATIC
    report/advice.cpp report/html.cpp report/page.cpp report/perfetto.cpp report/source_lines.cpp report/summary.cpp
    report/timeline.cpp report/trace_reader.cpp text.cpp)
target_include_directories(aira_report PUBLIC . ${PROJECT_SOURCE_DIR}/runtime/libaira PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(aira_report SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(aira_report PUBLIC aira_driver)

add_executable(aira_command
    ask_daemon.cpp daemon_status.cpp doctor.cpp flags.cpp main.cpp plug_ins.cpp report.cpp run.cpp status.cpp
    terminal.cpp top.cpp variants.cpp
    doctor/compiler.cpp doctor/daemon.cpp doctor/gpu.cpp doctor/installation.cpp)
set_target_properties(aira_command PROPERTIES OUTPUT_NAME aira)
target_compile_definitions(aira_command PRIVATE AIRA_RUNTIME_NAME="libaira.so.${PROJECT_VERSION_MAJOR}")
target_link_libraries(aira_command
    PRIVATE aira_device aira_dispatch_logic aira_protocol aira_report nlohmann_json::nlohmann_json)
aira_compile_quickly(aira_command)

aira_compile_together(0 aira_report aira_command)
set_source_files_properties(run.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
