# aira-cc runs for every file of a user's project, so it links no LLVM and loads nothing but libc.
find_package(tl-expected REQUIRED)

add_library(aira_driver STATIC
    command_line.cpp
    compile_step.cpp
    dependency_files.cpp
    driver.cpp
    duplicate_versions.cpp
    elf_file.cpp
    files.cpp
    host_compiler.cpp
    link_step.cpp
    process.cpp
    response_file.cpp
    stand_in.cpp
    toolchain.cpp)
target_include_directories(aira_driver PUBLIC ..)
target_link_libraries(aira_driver PUBLIC tl::expected PRIVATE aira_flags)
aira_compile_quickly(aira_driver)
aira_compile_together(0 aira_driver)

function(aira_compiler_command target name personality)
    add_executable(${target} main.cpp)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
    target_compile_definitions(${target} PRIVATE AIRA_PERSONALITY=${personality})
    target_link_libraries(${target} PRIVATE aira_driver)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc -Wl,--gc-sections)
endfunction()

aira_compiler_command(aira-cc aira-cc C)
aira_compiler_command(aira-cxx aira-c++ Cxx)
