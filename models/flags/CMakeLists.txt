# Linked into the compiler, libaira and aira-train, so it needs nothing but the standard library.
add_library(aira_flags STATIC flag_model.cpp flag_set.cpp version_table.cpp)
target_link_libraries(aira_flags PUBLIC aira_predictor)
set_target_properties(aira_flags PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
