aira_unit_test(driver_test SOURCES driver_test.cpp LIBRARIES aira_driver)
