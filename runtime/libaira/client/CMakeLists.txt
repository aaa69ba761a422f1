add_library(aira_client OBJECT
    background_thread.cpp client.cpp cpu_order.cpp openmp_runtime.cpp passive_waiting.cpp pinning.cpp rest.cpp
    session.cpp team_sizer.cpp)
target_link_libraries(aira_client PUBLIC aira_protocol aira_predictor ${CMAKE_DL_LIBS})
set_target_properties(aira_client PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
aira_compile_together(0 aira_client)
