# The build tree is laid out as an installation is. This folder adds the files that need no compiling, and then
# installs and packs whatever the tree holds.
include(CMakePackageConfigHelpers)

function(aira_stage source destination)
    configure_file(${source} ${PROJECT_BINARY_DIR}/${destination} @ONLY NO_SOURCE_PERMISSIONS)
endfunction()

foreach(page aira.1 aira-cc.1 aira-features.1 aira-partition.1 aira-train.1 aira-wrap.1 airad.8)
    string(REGEX MATCH "[0-9]$" section ${page})
    aira_stage(man/${page} share/man/man${section}/${page})
endforeach()
file(CREATE_LINK aira-cc.1 ${PROJECT_BINARY_DIR}/share/man/man1/aira-c++.1 SYMBOLIC)

aira_stage(completion/aira.bash share/bash-completion/completions/aira)
foreach(command airad aira-cc aira-c++ aira-features aira-partition aira-train aira-wrap)
    file(CREATE_LINK aira ${PROJECT_BINARY_DIR}/share/bash-completion/completions/${command} SYMBOLIC)
endforeach()

foreach(unit airad.service airad.socket airad-metrics.socket)
    aira_stage(systemd/${unit} lib/systemd/system/${unit})
endforeach()

aira_stage(cmake/AiraConfig.cmake.in lib/cmake/Aira/AiraConfig.cmake)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/lib/cmake/Aira/AiraConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)

foreach(component runtime daemon compiler)
    install(CODE "include([[${CMAKE_CURRENT_SOURCE_DIR}/cmake/InstallTree.cmake]])
                  aira_install_tree([[${PROJECT_BINARY_DIR}]] ${component} [[${CMAKE_STRIP}]])"
            COMPONENT ${component})
    install(FILES ${PROJECT_SOURCE_DIR}/LICENSE
            DESTINATION share/doc/aira-${component} RENAME copyright COMPONENT ${component})
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/aira COMPONENT runtime)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/aira COMPONENT compiler
        FILES_MATCHING PATTERN *.c PATTERN *.cpp PATTERN *.sbatch PATTERN __pycache__ EXCLUDE)

include(debian/Packages.cmake)
