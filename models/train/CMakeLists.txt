# OpenCV's own CMake package is in libopencv-dev, which would pull in every module.
find_path(OPENCV_INCLUDE_DIR opencv2/ml.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
find_library(OPENCV_ML opencv_ml REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(aira_training STATIC
    actions.cpp calibration.cpp commands.cpp csv.cpp decision_tree.cpp evaluation.cpp fit.cpp flag_profile.cpp
    flag_training.cpp plot.cpp profile.cpp profiler.cpp rates.cpp shared_profile.cpp table.cpp traced_run.cpp tuning_runs.cpp)
target_include_directories(aira_training SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
target_link_libraries(aira_training
    PUBLIC aira_flags aira_predictor
    PRIVATE aira_dispatch_logic ${OPENCV_ML} ${OPENCV_CORE} fmt::fmt nlohmann_json::nlohmann_json)

add_executable(aira-train main.cpp)
target_link_libraries(aira-train PRIVATE aira_training CLI11::CLI11)

aira_compile_quickly(aira_training)
aira_compile_quickly(aira-train)
aira_compile_together(8 aira_training)
