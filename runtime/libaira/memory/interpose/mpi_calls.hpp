/// The functions of MPI 3.1 that are handed the program's data, and which of their arguments describe it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace aira::memory::mpi {

/// The position of an argument, counted from 0.
using Position = std::int8_t;
inline constexpr Position kNone = -1;

/// With no count and no type, a buffer is taken to be the whole object that it points into. A type alone is one item.
struct Buffer {
    Position address = kNone;
    Position count = kNone; ///< Without a type, an MPI_Aint of bytes.
    Position type = kNone;
    bool written = false;
};

constexpr Buffer sends(Position address, Position count = kNone, Position type = kNone) {
    return {address, count, type, false};
}
constexpr Buffer receives(Position address, Position count = kNone, Position type = kNone) {
    return {address, count, type, true};
}

enum class Role : std::uint8_t {
    Blocks,    ///< uses its buffers until it returns
    Starts,    ///< uses them until the request at `handle` is gone
    Keeps,     ///< uses them until some time that we cannot see
    Allocates, ///< stores at `handle` the address of memory that it may use at any time; the first argument is its size
    Ends,      ///< may end the request at `handle`, or with a position of 1, any in an array whose length comes first
    Abandons   ///< lets the request at `handle` finish unseen
};

struct Function {
    std::string_view name; ///< After "MPI_".
    Role role = Role::Blocks;
    Position handle = kNone;
    std::array<Buffer, 3> buffers{};
};

constexpr Function blocks(std::string_view name, Buffer first, Buffer second = {}) {
    return {name, Role::Blocks, kNone, {first, second, {}}};
}
constexpr Function starts(std::string_view name, Position request, Buffer first, Buffer second = {}) {
    return {name, Role::Starts, request, {first, second, {}}};
}
constexpr Function keeps(std::string_view name, Buffer first, Buffer second = {}, Buffer third = {}) {
    return {name, Role::Keeps, kNone, {first, second, third}};
}

// Where a count or a type matters only at some ranks, or depends on the communicator, the whole object is taken.
inline constexpr auto kFunctions = std::to_array<Function>({
    blocks("Send", sends(0, 1, 2)),
    blocks("Ssend", sends(0, 1, 2)),
    blocks("Rsend", sends(0, 1, 2)),
    blocks("Bsend", sends(0, 1, 2)),
    blocks("Recv", receives(0, 1, 2)),
    blocks("Mrecv", receives(0, 1, 2)),
    blocks("Sendrecv", sends(0, 1, 2), receives(5, 6, 7)),
    blocks("Sendrecv_replace", receives(0, 1, 2)),
    starts("Isend", 6, sends(0, 1, 2)),
    starts("Issend", 6, sends(0, 1, 2)),
    starts("Irsend", 6, sends(0, 1, 2)),
    starts("Ibsend", 6, sends(0, 1, 2)),
    starts("Irecv", 6, receives(0, 1, 2)),
    starts("Imrecv", 4, receives(0, 1, 2)),
    starts("Send_init", 6, sends(0, 1, 2)),
    starts("Ssend_init", 6, sends(0, 1, 2)),
    starts("Rsend_init", 6, sends(0, 1, 2)),
    starts("Bsend_init", 6, sends(0, 1, 2)),
    starts("Recv_init", 6, receives(0, 1, 2)),
    keeps("Buffer_attach", receives(0)),

    {"Wait", Role::Ends, 0},
    {"Test", Role::Ends, 0},
    {"Waitall", Role::Ends, 1},
    {"Waitany", Role::Ends, 1},
    {"Waitsome", Role::Ends, 1},
    {"Testall", Role::Ends, 1},
    {"Testany", Role::Ends, 1},
    {"Testsome", Role::Ends, 1},
    {"Request_free", Role::Abandons, 0},

    blocks("Bcast", receives(0, 1, 2)),
    blocks("Reduce", sends(0, 2, 3), receives(1, 2, 3)),
    blocks("Allreduce", sends(0, 2, 3), receives(1, 2, 3)),
    blocks("Scan", sends(0, 2, 3), receives(1, 2, 3)),
    blocks("Exscan", sends(0, 2, 3), receives(1, 2, 3)),
    blocks("Reduce_scatter", sends(0), receives(1)),
    blocks("Reduce_scatter_block", sends(0), receives(1)),
    blocks("Gather", sends(0), receives(3)),
    blocks("Gatherv", sends(0), receives(3)),
    blocks("Scatter", sends(0), receives(3)),
    blocks("Scatterv", sends(0), receives(4)),
    blocks("Allgather", sends(0), receives(3)),
    blocks("Allgatherv", sends(0), receives(3)),
    blocks("Alltoall", sends(0), receives(3)),
    blocks("Alltoallv", sends(0), receives(4)),
    blocks("Alltoallw", sends(0), receives(4)),
    blocks("Neighbor_allgather", sends(0, 1, 2), receives(3)),
    blocks("Neighbor_allgatherv", sends(0, 1, 2), receives(3)),
    blocks("Neighbor_alltoall", sends(0), receives(3)),
    blocks("Neighbor_alltoallv", sends(0), receives(4)),
    blocks("Neighbor_alltoallw", sends(0), receives(4)),

    starts("Ibcast", 5, receives(0, 1, 2)),
    starts("Ireduce", 7, sends(0, 2, 3), receives(1, 2, 3)),
    starts("Iallreduce", 6, sends(0, 2, 3), receives(1, 2, 3)),
    starts("Iscan", 6, sends(0, 2, 3), receives(1, 2, 3)),
    starts("Iexscan", 6, sends(0, 2, 3), receives(1, 2, 3)),
    starts("Ireduce_scatter", 6, sends(0), receives(1)),
    starts("Ireduce_scatter_block", 6, sends(0), receives(1)),
    starts("Igather", 8, sends(0), receives(3)),
    starts("Igatherv", 9, sends(0), receives(3)),
    starts("Iscatter", 8, sends(0), receives(3)),
    starts("Iscatterv", 9, sends(0), receives(4)),
    starts("Iallgather", 7, sends(0), receives(3)),
    starts("Iallgatherv", 8, sends(0), receives(3)),
    starts("Ialltoall", 7, sends(0), receives(3)),
    starts("Ialltoallv", 9, sends(0), receives(4)),
    starts("Ialltoallw", 9, sends(0), receives(4)),
    starts("Ineighbor_allgather", 7, sends(0, 1, 2), receives(3)),
    starts("Ineighbor_allgatherv", 8, sends(0, 1, 2), receives(3)),
    starts("Ineighbor_alltoall", 7, sends(0), receives(3)),
    starts("Ineighbor_alltoallv", 9, sends(0), receives(4)),
    starts("Ineighbor_alltoallw", 9, sends(0), receives(4)),

    {"Alloc_mem", Role::Allocates, 2},
    {"Win_allocate", Role::Allocates, 4},
    {"Win_allocate_shared", Role::Allocates, 4},
    keeps("Win_create", receives(0, 1)),
    keeps("Win_attach", receives(1, 2)),
    keeps("Put", sends(0, 1, 2)),
    keeps("Rput", sends(0, 1, 2)),
    keeps("Get", receives(0, 1, 2)),
    keeps("Rget", receives(0, 1, 2)),
    keeps("Accumulate", sends(0, 1, 2)),
    keeps("Raccumulate", sends(0, 1, 2)),
    keeps("Get_accumulate", sends(0, 1, 2), receives(3, 4, 5)),
    keeps("Rget_accumulate", sends(0, 1, 2), receives(3, 4, 5)),
    keeps("Fetch_and_op", sends(0, kNone, 2), receives(1, kNone, 2)),
    keeps("Compare_and_swap", sends(0, kNone, 3), sends(1, kNone, 3), receives(2, kNone, 3)),

    blocks("File_read", receives(1, 2, 3)),
    blocks("File_read_all", receives(1, 2, 3)),
    blocks("File_read_shared", receives(1, 2, 3)),
    blocks("File_read_ordered", receives(1, 2, 3)),
    blocks("File_read_at", receives(2, 3, 4)),
    blocks("File_read_at_all", receives(2, 3, 4)),
    blocks("File_write", sends(1, 2, 3)),
    blocks("File_write_all", sends(1, 2, 3)),
    blocks("File_write_shared", sends(1, 2, 3)),
    blocks("File_write_ordered", sends(1, 2, 3)),
    blocks("File_write_at", sends(2, 3, 4)),
    blocks("File_write_at_all", sends(2, 3, 4)),
    starts("File_iread", 4, receives(1, 2, 3)),
    starts("File_iread_all", 4, receives(1, 2, 3)),
    starts("File_iread_shared", 4, receives(1, 2, 3)),
    starts("File_iread_at", 5, receives(2, 3, 4)),
    starts("File_iread_at_all", 5, receives(2, 3, 4)),
    starts("File_iwrite", 4, sends(1, 2, 3)),
    starts("File_iwrite_all", 4, sends(1, 2, 3)),
    starts("File_iwrite_shared", 4, sends(1, 2, 3)),
    starts("File_iwrite_at", 5, sends(2, 3, 4)),
    starts("File_iwrite_at_all", 5, sends(2, 3, 4)),
    keeps("File_read_all_begin", receives(1, 2, 3)),
    keeps("File_read_ordered_begin", receives(1, 2, 3)),
    keeps("File_read_at_all_begin", receives(2, 3, 4)),
    keeps("File_write_all_begin", sends(1, 2, 3)),
    keeps("File_write_ordered_begin", sends(1, 2, 3)),
    keeps("File_write_at_all_begin", sends(2, 3, 4)),
});

} // namespace aira::memory::mpi
