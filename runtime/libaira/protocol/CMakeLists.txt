# Shared by libaira, airad and the aira command, so it needs nothing but the standard library.
add_library(aira_protocol STATIC channel.cpp lease.cpp messages.cpp socket_path.cpp)
target_include_directories(aira_protocol PUBLIC ..)
set_target_properties(aira_protocol PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
