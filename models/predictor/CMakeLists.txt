# Linked into libaira and airad, so it needs nothing but the standard library.
add_library(aira_predictor STATIC features.cpp model.cpp model_file.cpp network.cpp roofline.cpp sealed_file.cpp)
target_include_directories(aira_predictor PUBLIC ..)
set_target_properties(aira_predictor PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
