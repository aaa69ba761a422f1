add_subdirectory(libaira)
