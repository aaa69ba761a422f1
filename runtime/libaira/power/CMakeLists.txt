# Goals, sensors and the arithmetic of energy. Shared by libaira, airad and the aira command.
add_library(aira_power STATIC goal.cpp ledger.cpp nvml.cpp pacer.cpp point.cpp rapl.cpp)
target_include_directories(aira_power PUBLIC ..)
target_link_libraries(aira_power PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(aira_power PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
