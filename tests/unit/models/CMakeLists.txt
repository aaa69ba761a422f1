aira_unit_test(models_test SOURCES models_test.cpp LIBRARIES aira_training)
