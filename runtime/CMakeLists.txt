add_subdirectory(libaira)
add_subdirectory(intercept)
