aira_compiler_library(aira_features SOURCES count.cpp)
