aira_compiler_library(aira_emit
    SOURCES
        annotate.cpp component_source.cpp device_source.cpp flatten.cpp host_source.cpp image_source.cpp loop_bounds.cpp
        report.cpp shield.cpp text_edits.cpp version_source.cpp
    LIBRARIES aira_device_passes aira_plan)
