add_library(aira_device OBJECT
    cuda_convoy.cpp cuda_device.cpp cuda_driver.cpp cuda_modules.cpp cuda_staging.cpp emu_device.cpp fuser.cpp
    heir.cpp short_slices.cpp helper_thread.cpp)
target_include_directories(aira_device PUBLIC ..)
target_link_libraries(aira_device PUBLIC aira_headers ${CMAKE_DL_LIBS})
set_target_properties(aira_device PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
aira_compile_together(10 aira_device)
