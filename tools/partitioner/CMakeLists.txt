add_subdirectory(plan)
add_subdirectory(device)
add_subdirectory(emit)
add_subdirectory(driver)

add_library(aira_partitioner STATIC choose_versions.cpp command_line.cpp partition.cpp)
target_link_libraries(aira_partitioner PUBLIC aira_emit)
aira_compile_quickly(aira_partitioner)
aira_compile_together(0 aira_partitioner)

add_executable(aira-partition main.cpp)
target_link_libraries(aira-partition PRIVATE aira_partitioner)
aira_compile_quickly(aira-partition)
