/// MPI moves data without touching it: another rank reads it with process_vm_readv, or a network card does. Neither
/// faults on a protected page. So a buffer is brought home when MPI is handed it, and its pages are held open until
/// MPI has finished with it. The rest of the array stays resident, which is what a halo exchange needs.
///
/// No MPI header is used, so one libaira serves every implementation. All the arguments are integers or pointers,
/// passed on as they came, and the library itself is asked how large a datatype is.
#include "memory/interpose/mpi.hpp"

#include "memory/callers.hpp"
#include "memory/host_access.hpp"
#include "memory/interpose/mpi_calls.hpp"
#include "memory/memory.hpp"
#include "memory/redirect.hpp"

#include <dlfcn.h>

#include <cstring>
#include <map>
#include <mutex>
#include <utility>

namespace aira::memory::mpi {
namespace {

#define AIRA_MPI_PARAMETERS                                                                                            \
    Address a, Address b, Address c, Address d, Address e, Address f, Address g, Address h, Address i, Address j,      \
        Address k, Address l, Address m

using Arguments = std::array<Address, 13>;
using Entry = int (*)(AIRA_MPI_PARAMETERS);
using GetExtent = int (*)(Address type, std::ptrdiff_t* lowerBound, std::ptrdiff_t* extent);

/// Each function has two names. Profilers and the Fortran bindings call the one that begins "PMPI_".
constexpr std::size_t kEntries = 2 * kFunctions.size();

/// Set once, before the program starts.
struct Library {
    std::array<Entry, kEntries> entries{};
    GetExtent extent = nullptr;
    GetExtent trueExtent = nullptr;
    std::size_t requestBytes = 0; ///< 0 for an implementation that we do not know
};
constinit Library library;

/// What one call's buffers cover, kept open while this lives.
struct OpenBuffers {
    SystemCallBuffers pins;
    std::array<Range, 3> ranges{};

    void keepForGood() const {
        for (const Range range : ranges)
            noteEscape(range);
    }
};

/// The buffers of requests that are under way. A library may give one handle to all that finish at once.
class Requests {
public:
    static Requests& get() {
        static auto* const requests = new Requests;
        return *requests;
    }

    void add(Address handle, std::unique_ptr<OpenBuffers> buffers) {
        const std::scoped_lock lock(mutex_);
        open_.emplace(handle, std::move(buffers));
    }

    /// The oldest with this handle, since another thread may have been given it again already.
    std::unique_ptr<OpenBuffers> take(Address handle) {
        const std::scoped_lock lock(mutex_);
        const auto found = open_.lower_bound(handle);
        return found != open_.end() && found->first == handle ? std::move(open_.extract(found).mapped()) : nullptr;
    }

private:
    std::mutex mutex_;
    std::multimap<Address, std::unique_ptr<OpenBuffers>> open_;
};

Address requestAt(Address array, std::size_t index) {
    Address handle = 0;
    std::memcpy(&handle, pointerTo(array + index * library.requestBytes), library.requestBytes);
    return handle;
}

Range wholeObject(Address address) {
    if (address < kLowestAddress || address >= kAddressLimit) // null, or MPI_IN_PLACE
        return {};
    const std::optional<Object> object = objectAt(address);
    return object ? Range::clamped(object->begin, object->size) : Range{};
}

Range rangeOf(const Buffer& buffer, const Arguments& arguments) {
    const Address address = arguments[buffer.address];
    if (buffer.type == kNone && buffer.count == kNone)
        return wholeObject(address);
    if (buffer.type == kNone)
        return Range::clamped(address, arguments[buffer.count]);

    const std::ptrdiff_t count = buffer.count == kNone ? 1 : static_cast<int>(arguments[buffer.count]);
    std::ptrdiff_t ignored = 0;
    std::ptrdiff_t stride = 0;
    std::ptrdiff_t first = 0;
    std::ptrdiff_t size = 0;
    if (count <= 0 || library.extent(arguments[buffer.type], &ignored, &stride) != 0 ||
        library.trueExtent(arguments[buffer.type], &first, &size) != 0)
        return {};
    const std::ptrdiff_t last = (count - 1) * stride;
    return Range::clamped(address + first + std::min<std::ptrdiff_t>(last, 0), size + std::abs(last));
}

void open(OpenBuffers& opened, const Function& function, const Arguments& arguments) {
    for (std::size_t index = 0; index < function.buffers.size() && function.buffers[index].address != kNone; ++index) {
        const Buffer& buffer = function.buffers[index];
        const Range range = rangeOf(buffer, arguments);
        if (range.begin < kLowestAddress)
            continue;
        opened.ranges[index] = range;
        if (buffer.written)
            opened.pins.writes(pointerTo(range.begin), range.size());
        else
            opened.pins.reads(pointerTo(range.begin), range.size());
    }
}

/// A request has ended when the library has replaced its handle.
template <class Call>
int endRequests(const Function& function, const Arguments& arguments, Call call) {
    const Address array = arguments[function.handle];
    const int count = function.handle == 0 ? 1 : static_cast<int>(arguments[0]);
    std::vector<Address> before(array != 0 && library.requestBytes != 0 ? std::max(count, 0) : 0);
    for (std::size_t index = 0; index < before.size(); ++index)
        before[index] = requestAt(array, index);
    const int result = call();
    for (std::size_t index = 0; index < before.size(); ++index) {
        const auto ended = requestAt(array, index) != before[index] ? Requests::get().take(before[index]) : nullptr;
        if (ended && function.role == Role::Abandons)
            ended->keepForGood();
    }
    return result;
}

[[gnu::noinline]] int forward(std::size_t entry, const Arguments& arguments) {
    const Function& function = kFunctions[entry / 2];
    const auto call = [&] { return std::apply(library.entries[entry], arguments); };
    if (function.role == Role::Ends || function.role == Role::Abandons)
        return endRequests(function, arguments, call);

    if (function.role == Role::Starts && library.requestBytes != 0) {
        auto opened = std::make_unique<OpenBuffers>();
        open(*opened, function, arguments);
        const int result = call();
        if (result == 0)
            Requests::get().add(requestAt(arguments[function.handle], 0), std::move(opened));
        return result;
    }

    OpenBuffers opened;
    open(opened, function, arguments);
    if (function.role != Role::Blocks)
        opened.keepForGood();
    const int result = call();
    if (function.role == Role::Allocates && result == 0)
        noteEscape(Range::clamped(*reinterpret_cast<const Address*>(arguments[function.handle]), arguments[0]));
    return result;
}

template <std::size_t kEntry>
int standIn(AIRA_MPI_PARAMETERS) {
    return forward(kEntry, {a, b, c, d, e, f, g, h, i, j, k, l, m});
}

template <std::size_t... kEntry>
Entry standInAt(std::size_t entry, std::index_sequence<kEntry...> /*entries*/) {
    Entry found = nullptr;
    ((found = entry == kEntry ? standIn<kEntry> : found), ...);
    return found;
}

void* standInFor(std::string_view name) {
    const bool profiling = name.starts_with("PMPI_");
    if (!profiling && !name.starts_with("MPI_"))
        return nullptr;
    const auto* function = std::ranges::find(kFunctions, name.substr(name.find('_') + 1), &Function::name);
    if (function == kFunctions.end())
        return nullptr;
    const std::size_t entry = 2 * (function - kFunctions.begin()) + (profiling ? 1 : 0);
    return library.entries[entry] != nullptr
               ? reinterpret_cast<void*>(standInAt(entry, std::make_index_sequence<kEntries>()))
               : nullptr;
}

template <class Pointer>
Pointer lookUp(const std::string& name) {
    return reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name.c_str()));
}

} // namespace
} // namespace aira::memory::mpi

bool aira::memory::interposeMpi() {
    using namespace mpi;
    library.extent = lookUp<GetExtent>("PMPI_Type_get_extent");
    library.trueExtent = library.extent != nullptr ? lookUp<GetExtent>("PMPI_Type_get_true_extent") : nullptr;
    if (library.trueExtent == nullptr) {
        dlerror(); // The program must not find our failure there.
        return true;
    }
    // A request is a pointer in Open MPI, and an int in MPICH and its descendants.
    library.requestBytes = lookUp<void*>("ompi_request_null") ? sizeof(void*)
                           : lookUp<void*>("MPIR_Dup_fn")     ? sizeof(int)
                                                              : 0;
    for (std::size_t index = 0; index < kFunctions.size(); ++index) {
        const std::string name = "MPI_" + std::string(kFunctions[index].name);
        void* usual = lookUp<void*>(name);
        void* profiling = lookUp<void*>("P" + name);
        // A stub would lead back to the stand-in.
        if (profiling != nullptr && isLinkageStub(profiling))
            return false;
        library.entries[2 * index] =
            reinterpret_cast<Entry>(usual != nullptr && isLinkageStub(usual) ? profiling : usual);
        library.entries[2 * index + 1] = reinterpret_cast<Entry>(profiling);
    }
    dlerror();
    return redirectImports(standInFor);
}
