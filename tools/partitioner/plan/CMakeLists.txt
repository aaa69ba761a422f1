aira_compiler_library(aira_plan
    SOURCES
        captures.cpp clauses.cpp component_arguments.cpp component_clauses.cpp components.cpp
        dialect.cpp directions.cpp directive_reach.cpp division.cpp early_loads.cpp effects.cpp evaluation_order.cpp
        instances.cpp loop_nest.cpp loop_shape.cpp merges.cpp oblivious_region.cpp obstacle.cpp plan_sites.cpp
        serial_touches.cpp stack_arrays.cpp static_locals.cpp static_names.cpp thread_state.cpp time_loops.cpp
        uniform_merges.cpp variable_uses.cpp versions.cpp
    LIBRARIES aira_flags aira_kernel)
