include(${PROJECT_SOURCE_DIR}/cmake/Clang.cmake)

add_subdirectory(feature-extractor)
add_subdirectory(partitioner)
add_subdirectory(aira)
add_subdirectory(wrap)
