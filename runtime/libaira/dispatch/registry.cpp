#include "dispatch/registry.hpp"

#include "memory/memory.hpp"

#include "dispatch/expressions.hpp"

#include <link.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <memory>
#include <span>
#include <string>

// For sites without an image. These are weak rather than looked up, because dlsym takes a lock that the main thread
// holds while a library's constructor runs its parallel regions.
extern "C" {
[[gnu::weak]] int omp_get_max_threads();
[[gnu::weak]] void omp_set_num_threads(int);
[[gnu::weak]] int omp_get_num_threads();
[[gnu::weak]] int omp_get_thread_num();
[[gnu::weak]] int omp_get_level();
[[gnu::weak]] int omp_get_active_level();
[[gnu::weak]] int omp_get_max_active_levels();
[[gnu::weak]] int omp_get_thread_limit();
}

namespace aira {
namespace {

constinit std::atomic<LoadedImage*> images{nullptr};
constinit std::atomic<std::size_t> bindingCount{0};

/// Sets the bounds of the ELF object that holds the image.
void locate(LoadedImage& loaded) {
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* data) {
            auto& result = *static_cast<LoadedImage*>(data);
            std::uintptr_t begin = UINTPTR_MAX;
            std::uintptr_t end = 0;
            for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
                if (segment.p_type != PT_LOAD)
                    continue;
                begin = std::min(begin, object->dlpi_addr + segment.p_vaddr);
                end = std::max(end, object->dlpi_addr + segment.p_vaddr + segment.p_memsz);
            }
            const auto address = reinterpret_cast<std::uintptr_t>(result.image);
            if (address < begin || address >= end)
                return 0;
            result.begin = begin;
            result.end = end;
            return 1;
        },
        &loaded);
}

template <int Answer>
int always() {
    return Answer;
}

aira_openmp completed(aira_openmp openmp) {
    const auto fill = [](auto& function, auto ofProcess, auto serial) {
        if (function == nullptr)
            function = ofProcess != nullptr ? ofProcess : serial;
    };
    fill(openmp.get_max_threads, &omp_get_max_threads, &always<1>);
    fill(openmp.set_num_threads, &omp_set_num_threads, +[](int) {});
    fill(openmp.get_num_threads, &omp_get_num_threads, &always<1>);
    fill(openmp.get_thread_num, &omp_get_thread_num, &always<0>);
    fill(openmp.get_level, &omp_get_level, &always<0>);
    fill(openmp.get_active_level, &omp_get_active_level, &always<0>);
    fill(openmp.get_max_active_levels, &omp_get_max_active_levels, &always<1>);
    fill(openmp.get_thread_limit, &omp_get_thread_limit, &always<INT_MAX>);
    return openmp;
}

bool sameText(const char* a, const char* b) {
    return std::string_view(a != nullptr ? a : "") == (b != nullptr ? b : "");
}

/// Looks only in the site's own ELF object: one source can be in two libraries, each with its own globals.
void findKernel(Binding& binding, const aira_site& site, const char* instance) {
    const auto address = reinterpret_cast<std::uintptr_t>(&site);
    binding.reason = "the program holds no device code for it: link with aira-cc";
    for (const LoadedImage* loaded = images; loaded != nullptr; loaded = loaded->next) {
        if (loaded->removed || address < loaded->begin || address >= loaded->end)
            continue;
        if (loaded->image->version != AIRA_ABI_VERSION) {
            binding.reason = "its device code is from another version of AIRA";
            continue;
        }
        binding.openmp = loaded->image->openmp;
        if (binding.kernel == nullptr)
            binding.loaded = loaded;
        for (const aira_kernel& kernel : std::span(loaded->image->kernels, loaded->image->kernel_count)) {
            if (!sameText(kernel.id, site.id) || (kernel.instance != nullptr && !sameText(kernel.instance, instance)))
                continue;
            if (binding.kernel != nullptr && binding.kernel->code_hash != kernel.code_hash) {
                binding.kernel = nullptr;
                binding.reason = "two different kernels in the program have its name";
                return;
            }
            binding.loaded = loaded;
            binding.kernel = &kernel;
            binding.reason = kernel.reason;
        }
    }
}

bool takesAnyTeam(const aira_kernel& kernel) {
    return (kernel.flags & AIRA_KERNEL_ANY_TEAM) != 0;
}

/// `ids` is as aira_site.loops. In a template, an id has several kernels.
bool allTakeAnyTeam(const aira_image& image, std::string_view ids) {
    const std::span kernels(image.kernels, image.kernel_count);
    bool all = !ids.empty();
    for (std::size_t end = 0; all && (end = ids.find(' ')) != ids.npos; ids.remove_prefix(end + 1)) {
        const auto isMeant = [&](const aira_kernel& kernel) { return kernel.id == ids.substr(0, end); };
        all = std::ranges::any_of(kernels, isMeant) &&
              std::ranges::all_of(kernels, [&](const aira_kernel& k) { return !isMeant(k) || takesAnyTeam(k); });
    }
    return all;
}

} // namespace

void SiteHints::rest(std::string_view reason, double wasted) {
    if (refusal == nullptr)
        refusal = (new std::string("at an earlier launch, " + std::string(reason)))->c_str();
    constexpr double kThrift = 50;
    // A kernel that keeps meeting what only the host can do has no error path there, but its normal one.
    retryAt = timesGivenUp >= 2 ? HUGE_VAL : memory::now() + kThrift * wasted;
}

void addImage(const aira_image& image) {
    auto* loaded = new LoadedImage;
    loaded->image = &image;
    locate(*loaded);
    loaded->next = images;
    while (!images.compare_exchange_weak(loaded->next, loaded)) {
    }
}

void removeImage(const aira_image& image) {
    for (LoadedImage* loaded = images; loaded != nullptr; loaded = loaded->next) {
        if (loaded->image == &image)
            loaded->removed = true;
    }
}

Binding& bind(aira_site& site, const char* instance) {
    if (Binding* known = bindingOf(site))
        return *known;

    auto binding = std::make_unique<Binding>();
    binding->number = bindingCount++;
    findKernel(*binding, site, instance);
    binding->openmp = completed(binding->openmp);
    binding->anyTeam = site.kind == AIRA_SITE_REGION
                           ? binding->loaded != nullptr && allTakeAnyTeam(*binding->loaded->image, site.loops)
                           : binding->kernel != nullptr && takesAnyTeam(*binding->kernel);
    if (site.reason != nullptr)
        binding->reason = site.reason;
    else if (site.kind == AIRA_SITE_REGION)
        binding->reason = "it ran no worksharing loop";
    else if (const aira_kernel* kernel = binding->kernel; binding->reason == nullptr)
        binding->instructions = slice({kernel->expressions, kernel->expression_count}, kernel->instructions);

    if (void* known = nullptr; !std::atomic_ref(site.state).compare_exchange_strong(known, binding.get()))
        return *static_cast<Binding*>(known);
    return *binding.release();
}

std::optional<aira_openmp> anyOpenMp() {
    for (const LoadedImage* loaded = images; loaded != nullptr; loaded = loaded->next) {
        if (!loaded->removed && loaded->image->version == AIRA_ABI_VERSION)
            return completed(loaded->image->openmp);
    }
    return omp_get_max_threads != nullptr ? std::optional(completed({})) : std::nullopt;
}

} // namespace aira
