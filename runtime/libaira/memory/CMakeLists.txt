# aira_memory works by itself, on memory that it is shown. aira_interpose puts it between a program and libc.
add_library(aira_memory OBJECT
    address_space.cpp backing.cpp call.cpp callers.cpp closed_pages.cpp courier.cpp
    fault_windows.cpp faults.cpp footprint.cpp foreign.cpp
    guest.cpp host_access.cpp launch.cpp link.cpp local_arrays.cpp long_tables.cpp manager.cpp memory.cpp
    opening.cpp pins.cpp pointer_follower.cpp range.cpp reach.cpp redirect.cpp revisits.cpp residency.cpp
    rings.cpp static_areas.cpp tables.cpp twins.cpp wire.cpp wiring.cpp
    heap/arena.cpp heap/blocks.cpp heap/free_addresses.cpp heap/heap.cpp heap/huge_pages.cpp
    heap/parked_pages.cpp heap/slabs.cpp heap/thread_cache.cpp)
target_link_libraries(aira_memory PUBLIC aira_device)

add_library(aira_interpose OBJECT
    interpose/allocation.cpp interpose/interpose.cpp interpose/mappings.cpp interpose/mpi.cpp
    interpose/signals.cpp interpose/system_calls.cpp interpose/timers.cpp)
target_link_libraries(aira_interpose PUBLIC aira_memory)
# A stand-in knows its caller by the return address, which a tail call from within libaira would hide.
target_compile_options(aira_memory PRIVATE -fno-optimize-sibling-calls)

set_target_properties(aira_memory aira_interpose PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
aira_compile_together(14 aira_memory)
