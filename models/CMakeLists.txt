add_subdirectory(predictor)
