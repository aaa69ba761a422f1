add_subdirectory(feature-extractor)
add_subdirectory(partitioner)
add_subdirectory(aira)
