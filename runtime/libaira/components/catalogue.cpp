#include "components/catalogue.hpp"

#include "dispatch/process.hpp"
#include "dispatch/surroundings.hpp"
#include "dispatch/warning.hpp"
#include "predictor/sealed_file.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <filesystem>

namespace aira::components {
namespace {

constexpr double kWorthSaving = 1e-3;

constinit Catalogue* instance = nullptr; // Outlives main().

std::timed_mutex& catalogueMutex() {
    static auto* const mutex = [] {
        pthread_atfork([] { catalogueMutex().lock(); }, [] { catalogueMutex().unlock(); },
                       [] { catalogueMutex().unlock(); });
        return new std::timed_mutex;
    }();
    return *mutex;
}

/// A host variant's time depends on the cores that it may use.
std::uint64_t keyOf(std::string_view component) {
    return hashText(std::to_string(Process::get().cores()) + " " + std::string(component));
}

void loadPlugIn(const std::string& path) {
    if (!path.empty() && dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr)
        warn(std::string("a back end cannot be loaded: ") + dlerror());
}

} // namespace

Catalogue::Access::Access() : lock_(catalogueMutex()) {
    if (instance == nullptr)
        instance = new Catalogue;
    catalogue_ = instance;
}

void Catalogue::loadPlugIns() {
    static std::once_flag once;
    std::call_once(once, [] {
        std::error_code missing;
        for (const auto& entry :
             std::filesystem::directory_iterator(folderOfThisLibrary() + "aira/back-ends", missing)) {
            if (entry.path().extension() == ".so")
                loadPlugIn(entry.path());
        }
        const std::string& list = Process::get().settings().plugIns;
        for (std::size_t begin = 0, end = 0; begin < list.size(); begin = end + 1) {
            end = std::min(list.find(':', begin), list.size());
            loadPlugIn(list.substr(begin, end - begin));
        }
    });
}

void Catalogue::save() {
    const placement::History* history = instance != nullptr ? Process::get().history() : nullptr;
    if (history == nullptr)
        return;
    // A signal handler can call exit while its own thread holds the lock.
    const std::unique_lock lock(catalogueMutex(), std::chrono::milliseconds(20));
    if (!lock)
        return;
    for (const auto& [component, record] : instance->records_) {
        if (record.secondsRun < kWorthSaving)
            continue;
        TimeModel::Set models = record.models;
        record.overheads.addTo(models);
        if (const auto saved = history->write(kVariantsFile, keyOf(component), TimeModel::serialise(models)); !saved) {
            Process::get().noteHistoryTrouble(saved.error(), true);
            return;
        }
    }
}

void Catalogue::add(const aira_component_variant& variant) {
    remove(variant);
    variants_.emplace(variant.component, &variant);
}

void Catalogue::remove(const aira_component_variant& variant) {
    std::erase_if(variants_, [&](const auto& entry) { return entry.second == &variant; });
}

std::vector<const aira_component_variant*> Catalogue::variantsOf(std::string_view component) const {
    std::vector<const aira_component_variant*> found;
    for (auto [entry, end] = variants_.equal_range(component); entry != end; ++entry)
        found.push_back(entry->second);
    return found;
}

std::vector<std::string> Catalogue::newNamesakesOf(std::string_view component) {
    const std::string_view name = component.substr(0, component.find('(') + 1);
    std::vector<std::string> found;
    for (auto entry = variants_.lower_bound(name); entry != variants_.end() && entry->first.starts_with(name); ++entry)
        if (entry->first != component && recordOf(component).namesakes.insert(entry->first).second)
            found.push_back(entry->first);
    return found;
}

Catalogue::Record& Catalogue::recordOf(std::string_view component) {
    if (const auto known = records_.find(component); known != records_.end())
        return known->second;
    Record& record = records_[std::string(component)];
    const placement::History* history = Process::get().history();
    if (history == nullptr)
        return record;
    const auto loaded = history->read(kVariantsFile, keyOf(component), [&](const std::string& body) {
        return TimeModel::parse(body).map([&](TimeModel::Set models) { record.models = std::move(models); });
    });
    if (!loaded)
        Process::get().noteHistoryTrouble(loaded.error(), false);
    record.overheads.takeFrom(record.models);
    return record;
}

TimeModel& Catalogue::modelOf(std::string_view component, std::string_view variant) {
    std::string word(variant.empty() ? "_" : variant);
    std::ranges::replace_if(word, [](unsigned char character) { return character <= ' '; }, '_');
    return recordOf(component).models[word];
}

} // namespace aira::components
