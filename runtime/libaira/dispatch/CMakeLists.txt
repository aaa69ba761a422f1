# The parts that need neither a device nor a daemon, and so can be tested alone.
add_library(aira_dispatch_logic OBJECT
    comparison.cpp expressions.cpp json.cpp row_count.cpp settings.cpp team.cpp trace.cpp warning.cpp
    placement/contest.cpp placement/course.cpp placement/explanation.cpp placement/foresight.cpp
    placement/history.cpp placement/placer.cpp placement/start_times.cpp placement/timings.cpp split/balance.cpp
    split/chunk_scheduler.cpp tuning/record.cpp tuning/tuner.cpp)
target_include_directories(aira_dispatch_logic PUBLIC ..)
target_link_libraries(aira_dispatch_logic PUBLIC aira_flags aira_headers aira_power aira_predictor)
target_compile_definitions(aira_dispatch_logic PUBLIC AIRA_BUILDING_RUNTIME)

add_library(aira_dispatch OBJECT
    advisor.cpp api.cpp estimator.cpp launch.cpp launch_on_cpu.cpp offload.cpp own_names.cpp process.cpp registry.cpp
    shares.cpp split/crew.cpp split/split.cpp split/split_launch.cpp stub.cpp surroundings.cpp team_loop.cpp
    tuning/governor.cpp tuning/kernel_tuning.cpp tuning/versions.cpp verification.cpp)
target_link_libraries(aira_dispatch PUBLIC aira_dispatch_logic)

set_target_properties(aira_dispatch_logic aira_dispatch PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
aira_compile_together(10 aira_dispatch_logic aira_dispatch)
