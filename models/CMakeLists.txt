add_subdirectory(predictor)
add_subdirectory(flags)
add_subdirectory(train)

foreach(file pretrained/default.model pretrained/flags.model corpus/probe.c)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${AIRA_SHARE_DIR}/${name} COPYONLY)
endforeach()
