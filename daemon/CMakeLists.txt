add_subdirectory(airad)
