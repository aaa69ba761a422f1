# Runs at install time. No file in the build tree knows where it is, so installing is copying.

function(aira_component_of file result)
    if(file MATCHES "/airad(\\.8)?$|^lib/systemd/")
        set(${result} daemon PARENT_SCOPE)
    elseif(file MATCHES "^(bin|share/man/man1|share/bash-completion/completions)/aira-" OR
           file MATCHES "^(include|lib/cmake|lib/pkgconfig)/|^lib/libaira\\.so$|\\.(bc|c)$|/flags\\.model$")
        set(${result} compiler PARENT_SCOPE)
    else()
        set(${result} runtime PARENT_SCOPE)
    endif()
endfunction()

# A macro, so that the files reach install_manifest.txt.
macro(aira_install_tree tree component strip)
    file(GLOB_RECURSE aira_files RELATIVE "${tree}"
         "${tree}/bin/aira*" "${tree}/include/*" "${tree}/lib/*" "${tree}/share/*")
    foreach(aira_file IN LISTS aira_files)
        aira_component_of("${aira_file}" aira_owner)
        if(NOT aira_owner STREQUAL "${component}")
            continue()
        endif()
        cmake_path(GET aira_file PARENT_PATH aira_folder)
        set(aira_type FILE)
        if(aira_folder STREQUAL "bin")
            set(aira_type PROGRAM)
        endif()
        file(INSTALL "${tree}/${aira_file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${aira_folder}" TYPE ${aira_type})

        if(CMAKE_INSTALL_DO_STRIP AND NOT IS_SYMLINK "${tree}/${aira_file}")
            file(READ "${tree}/${aira_file}" aira_magic LIMIT 4 HEX)
            if(aira_magic STREQUAL "7f454c46") # ELF
                execute_process(COMMAND "${strip}" --strip-unneeded "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${aira_file}"
                                COMMAND_ERROR_IS_FATAL ANY)
            endif()
        endif()
    endforeach()
endmacro()
