# `cpack --config build/CPackConfig.cmake` makes a Debian package of each component, in build/packages.

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The AIRA project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs OpenMP programs on whichever processor is fastest")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(same_runtime "aira-runtime (= ${PROJECT_VERSION})")

set(CPACK_DEBIAN_RUNTIME_DESCRIPTION
    "The library that programs built with aira-cc need, the aira command, and its BLAS and FFTW plug-ins.\nA GPU is used if the NVIDIA driver is installed.")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS "aira-daemon, binutils")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_DEBIAN_DAEMON_DESCRIPTION "airad, which shares a machine's cores and GPUs between those programs.")
set(CPACK_DEBIAN_DAEMON_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_DAEMON_PACKAGE_DEPENDS "${same_runtime}, init-system-helpers")
foreach(script postinst prerm postrm)
    list(APPEND CPACK_DEBIAN_DAEMON_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/${script})
endforeach()

set(CPACK_DEBIAN_COMPILER_DESCRIPTION "The compilers aira-cc and aira-c++, the headers, and the tools that train models and wrap libraries.")
set(CPACK_DEBIAN_COMPILER_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_COMPILER_PACKAGE_DEPENDS "${same_runtime}, binutils, gcc | c-compiler, libc6-dev, libclang-common-19-dev")
set(CPACK_DEBIAN_COMPILER_PACKAGE_RECOMMENDS "g++, aira-daemon, python3 (>= 3.11)")
set(CPACK_DEBIAN_COMPILER_PACKAGE_SUGGESTS "nvidia-cuda-toolkit, pkg-config")

include(CPack)
