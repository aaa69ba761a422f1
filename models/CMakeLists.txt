add_subdirectory(predictor)
add_subdirectory(train)

# Without a pretrained model, libaira and airad use the roofline estimate.
file(GLOB pretrained CONFIGURE_DEPENDS pretrained/default.model)
foreach(file IN LISTS pretrained ITEMS corpus/probe.c)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${AIRA_SHARE_DIR}/${name} COPYONLY)
endforeach()
