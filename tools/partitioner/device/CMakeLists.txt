aira_compiler_library(aira_device_passes
    SOURCES
        access_pairs.cpp add_dimension.cpp allocations.cpp architectures.cpp arithmetic.cpp backend.cpp bind.cpp
        block_copies.cpp build_image.cpp byte_sums.cpp chunks.cpp coalescing.cpp contraction.cpp control_flow.cpp
        costs.cpp criticals.cpp data_flow.cpp dependence.cpp device_memory.cpp entry.cpp expressions.cpp extremes.cpp
        filling.cpp folds.cpp footprint.cpp forwarding.cpp gpu_instructions.cpp hoist.cpp host_costs.cpp inline.cpp
        interleaving.cpp jam.cpp kernel.cpp lane_counts.cpp lanes.cpp legality.cpp link_callees.cpp lower_unit.cpp
        mapping.cpp markers.cpp origins.cpp overlaps.cpp pack_unit.cpp pipeline.cpp pointer_choices.cpp polynomial.cpp
        profile.cpp ranges.cpp roles.cpp running_totals.cpp sample_trips.cpp shared_loop.cpp shares.cpp stages.cpp
        state.cpp support.cpp sweeps.cpp tallies.cpp thread_memory.cpp tile_addresses.cpp tiles.cpp transactions.cpp
        trip_counts.cpp unit.cpp unrolled.cpp update.cpp variable_cells.cpp variables.cpp zones.cpp
    LIBRARIES aira_features aira_plan)

# The device library, as bitcode that is linked into kernels.
function(aira_bitcode name)
    set(output ${AIRA_SHARE_DIR}/${name}.bc)
    add_custom_command(
        OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -E make_directory ${AIRA_SHARE_DIR}
        COMMAND ${AIRA_CLANG} -c -emit-llvm -O2 -Xclang -disable-llvm-passes -ffreestanding -fno-math-errno
                -ffp-contract=off -Wall -Wextra $<$<BOOL:${AIRA_WERROR}>:-Werror> ${ARGN}
                -I${PROJECT_SOURCE_DIR}/runtime/libaira/include ${CMAKE_CURRENT_SOURCE_DIR}/library/${name}.c -o ${output}
        DEPENDS library/${name}.c library/byte_operation.h library/lane_pair.h library/lane_ways.h library/scalars.h
                library/skeleton.h library/stage.h library/stage_layout.h library/sweep.h library/sweep_layout.h
                ${PROJECT_SOURCE_DIR}/runtime/libaira/include/aira/image.h
        COMMAND_EXPAND_LISTS)
    add_custom_target(aira_${name}_bitcode DEPENDS ${output})
    add_dependencies(aira_device_passes aira_${name}_bitcode)
endfunction()

aira_bitcode(libc)
aira_bitcode(support)
aira_bitcode(skeleton_emu)
aira_bitcode(skeleton_cuda --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx70 --cuda-path=none
             -fconvergent-functions)
