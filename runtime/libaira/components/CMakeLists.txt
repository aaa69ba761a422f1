# The parts that need no device, and so can be tested alone.
add_library(aira_component_logic OBJECT chain_plan.cpp overheads.cpp selector.cpp time_model.cpp)
target_include_directories(aira_component_logic PUBLIC ..)
target_link_libraries(aira_component_logic PUBLIC aira_headers aira_predictor)

add_library(aira_components OBJECT api.cpp catalogue.cpp chain.cpp execution.cpp goals.cpp invocation.cpp marked.cpp)
target_link_libraries(aira_components PUBLIC aira_component_logic aira_dispatch_logic)

set_target_properties(aira_component_logic aira_components PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
aira_compile_together(8 aira_component_logic aira_components)
