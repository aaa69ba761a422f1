add_subdirectory(kernel)
add_subdirectory(features)

add_executable(aira-features main.cpp)
target_link_libraries(aira-features PRIVATE aira_partitioner)
aira_compile_quickly(aira-features)
