# A libFuzzer program for each parser, as build/tests/fuzz/NAME. docs/testing.md says how to run one for longer.

set(folders daemon/airad daemon/airad/include models runtime/libaira runtime/libaira/include tests tools/aira
            tools/partitioner)
list(TRANSFORM folders PREPEND -I${PROJECT_SOURCE_DIR}/)
set(AIRA_FUZZ_LEVEL -O0 CACHE STRING "How much to optimise the fuzzers: -O2 for long runs")
set(sanitizers address,undefined)
# RapidJSON adds to a null pointer by design. The pragmas' reader uses LLVM's headers, but none of its code.
set(flags ${AIRA_FUZZ_LEVEL} -std=c++20 -gline-tables-only -D_GLIBCXX_ASSERTIONS -DAIRA_VERSION="fuzzed" -fno-sanitize-recover=all
          -fno-sanitize=pointer-overflow -DNDEBUG -Wno-deprecated-declarations
          ${folders} -I${PROJECT_BINARY_DIR}/tools/aira
          -isystem /usr/lib/llvm-19/include -DLLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING)

# aira_fuzzer(NAME RUNS SEED_FILE SOURCE...): from NAME.cpp, NAME.dict if there is one, and sources named from the root.
function(aira_fuzzer name runs seed)
    set(objects)
    foreach(source tests/fuzz/entry.cpp tests/fuzz/${name}.cpp ${ARGN})
        string(REPLACE / - object ${source}.o)
        list(APPEND objects ${object})
        get_source_file_property(known ${CMAKE_CURRENT_BINARY_DIR}/${object} GENERATED)
        if(NOT known)
            add_custom_command(OUTPUT ${object}
                COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${AIRA_FUZZ_COMPILER} -fsanitize=fuzzer-no-link,${sanitizers} ${flags}
                        -MD -MF ${object}.d -c ${PROJECT_SOURCE_DIR}/${source} -o ${object}
                DEPENDS ${PROJECT_SOURCE_DIR}/${source} DEPFILE ${object}.d VERBATIM)
        endif()
    endforeach()
    add_custom_command(OUTPUT ${name}
        COMMAND ${AIRA_FUZZ_COMPILER} -fsanitize=fuzzer,${sanitizers} ${objects} -o ${name} DEPENDS ${objects} VERBATIM)
    set_property(DIRECTORY APPEND PROPERTY fuzzers ${name})

    set(options -seed=1 -runs=${runs} -max_len=4096 -seed_inputs=${seed})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
        list(APPEND options -dict=${name}.dict)
    endif()
    add_test(NAME fuzz/${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
             COMMAND ${CMAKE_CURRENT_BINARY_DIR}/${name} -artifact_prefix=${CMAKE_CURRENT_BINARY_DIR}/${name}- ${options})
    set_tests_properties(fuzz/${name} PROPERTIES LABELS fuzz TIMEOUT 300)
endfunction()

set(stored ../compatibility/0.1)
set(sealed models/predictor/sealed_file.cpp)
set(report advice html page perfetto summary timeline trace_reader)
list(TRANSFORM report REPLACE ".+" tools/aira/report/\\0.cpp)

aira_fuzzer(configuration 5000 ${stored}/airad.json daemon/airad/config/config.cpp)
aira_fuzzer(flags 300 ${stored}/flags.model,${stored}/flags.csv ${sealed} models/flags/flag_model.cpp
            models/flags/flag_set.cpp models/train/csv.cpp models/train/flag_profile.cpp models/train/table.cpp)
aira_fuzzer(goals 10000 seeds/goals.txt runtime/libaira/power/goal.cpp runtime/libaira/power/point.cpp)
aira_fuzzer(history 3000 ${stored}/kernel.timings,${stored}/gpu.starts ${sealed}
            runtime/libaira/dispatch/placement/start_times.cpp
            runtime/libaira/dispatch/placement/history.cpp runtime/libaira/dispatch/placement/timings.cpp)
aira_fuzzer(model 2000 ${stored}/small.model ${sealed} models/predictor/features.cpp models/predictor/model_file.cpp
            models/predictor/network.cpp models/predictor/roofline.cpp)
aira_fuzzer(pragmas 10000 seeds/pragmas.txt,seeds/component.txt,seeds/variant.txt tools/partitioner/plan/clauses.cpp
            tools/partitioner/plan/component_clauses.cpp tools/partitioner/plan/directions.cpp)
aira_fuzzer(profile 500 ${stored}/profile.csv ${sealed} models/train/csv.cpp models/train/profile.cpp models/train/table.cpp)
aira_fuzzer(protocol 30000 seeds/protocol.bin runtime/libaira/protocol/messages.cpp)
aira_fuzzer(time_models 2000 ${stored}/component.variants ${sealed} runtime/libaira/components/time_model.cpp)
aira_fuzzer(trace 100 ${stored}/trace.jsonl tools/aira/text.cpp ${report})
aira_fuzzer(tuning 2000 ${stored}/kernel.tuning ${sealed} models/flags/flag_set.cpp
            runtime/libaira/dispatch/placement/timings.cpp runtime/libaira/dispatch/tuning/record.cpp
            runtime/libaira/dispatch/tuning/tuner.cpp)
aira_fuzzer(variables 5000 seeds/variables.txt runtime/libaira/dispatch/settings.cpp runtime/libaira/power/goal.cpp)

get_directory_property(fuzzers fuzzers)
add_custom_target(fuzzers ALL DEPENDS ${fuzzers})
