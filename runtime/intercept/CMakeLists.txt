# `aira run` preloads all of lib/aira/wrappers, and libaira loads all of lib/aira/back-ends.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

function(aira_plug_in name folder)
    add_library(${name} MODULE ${ARGN})
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE aira_headers ${CMAKE_DL_LIBS})
    set_target_properties(${name} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/aira/${folder}
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:C>:-O2>)
endfunction()

foreach(library blas fftw)
    set(inputs ${CMAKE_CURRENT_SOURCE_DIR}/${library}/functions.h ${CMAKE_CURRENT_SOURCE_DIR}/${library}/${library}.toml)
    add_custom_command(
        OUTPUT ${library}_wrappers.c
        COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER}
                ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/wrap/aira-wrap ${inputs} -o ${library}_wrappers.c
        DEPENDS ${inputs} ${PROJECT_SOURCE_DIR}/tools/wrap/aira-wrap)
    aira_plug_in(aira-${library} wrappers ${library}_wrappers.c ${library}/${library}.c)
endforeach()
target_link_libraries(aira-fftw PRIVATE m)

aira_plug_in(aira-emu back-ends blas/emu.cpp fftw/emu.cpp)
aira_plug_in(aira-cuda back-ends blas/cublas.cpp fftw/cufft.cpp cuda_library.cpp)
foreach(back_end aira-emu aira-cuda)
    target_link_libraries(${back_end} PRIVATE aira)
    target_link_options(${back_end} PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL LINKER:--gc-sections
                        LINKER:--version-script=${PROJECT_SOURCE_DIR}/runtime/libaira/exports.map)
endforeach()
