add_library(aira_headers INTERFACE)
target_include_directories(aira_headers INTERFACE include)

foreach(header aira.h component.h component.hpp image.h pragmas.h stub.h versions.h wrap.h)
    configure_file(include/aira/${header} ${PROJECT_BINARY_DIR}/include/aira/${header} COPYONLY)
endforeach()

add_subdirectory(protocol)
add_subdirectory(power)
add_subdirectory(client)
add_subdirectory(device)
add_subdirectory(memory)
add_subdirectory(dispatch)
add_subdirectory(components)

add_library(aira SHARED)
target_link_libraries(aira
    PUBLIC aira_headers
    PRIVATE aira_components aira_component_logic aira_dispatch aira_dispatch_logic aira_client aira_memory aira_device aira_interpose)
set_target_properties(aira PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Its own C++ library saves a C program a millisecond of loading, and marks libaira's allocations as its own. Symbols
# are bound at once because fault handlers call them, and it is never unloaded because it owns the heap.
target_link_options(aira PRIVATE
    -static-libstdc++ LINKER:--exclude-libs,ALL LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:--gc-sections LINKER:-z,now LINKER:-z,nodelete LINKER:--no-undefined)
# See dispatch/own_names.hpp.
foreach(name read write open close stat access unlink flock socket connect poll)
    target_link_options(aira PRIVATE LINKER:--wrap=${name})
endforeach()

configure_file(aira.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/aira.pc @ONLY)
