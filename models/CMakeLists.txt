add_subdirectory(predictor)
add_subdirectory(train)
