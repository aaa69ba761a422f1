find_package(nlohmann_json 3.11 REQUIRED)

add_executable(aira_command ask_daemon.cpp main.cpp run.cpp status.cpp)
set_target_properties(aira_command PROPERTIES OUTPUT_NAME aira)
target_link_libraries(aira_command PRIVATE aira_protocol nlohmann_json::nlohmann_json)
aira_compile_quickly(aira_command)
