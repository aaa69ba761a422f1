add_subdirectory(predictor)
add_subdirectory(train)

configure_file(pretrained/default.model ${AIRA_SHARE_DIR}/default.model COPYONLY)
