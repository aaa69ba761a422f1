add_library(aira_headers INTERFACE)
target_include_directories(aira_headers INTERFACE include)

foreach(header aira.h stub.h image.h)
    configure_file(include/aira/${header} ${PROJECT_BINARY_DIR}/include/aira/${header} COPYONLY)
endforeach()

add_subdirectory(protocol)
add_subdirectory(client)
add_subdirectory(device)
add_subdirectory(memory)
add_subdirectory(dispatch)
