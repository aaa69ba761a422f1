#pragma once

#include "components/overheads.hpp"
#include "components/selector.hpp"
#include "dispatch/tuning/record.hpp"

#include <mutex>
#include <optional>
#include <set>

namespace aira::components {

/// The process's variants, and what it has learned of them.
class Catalogue {
public:
    struct Record {
        TimeModel::Set models;
        Overheads overheads;
        Selector selector;
        double secondsRun = 0;
        std::set<std::string> namesakes;
        tuning::Usages usages;
        unsigned misses = 0; ///< Of the goal, in a row.
    };

    /// Holds the catalogue's lock, under which no variant may run.
    class Access {
    public:
        Access();
        Catalogue* operator->() const { return catalogue_; }

    private:
        std::unique_lock<std::timed_mutex> lock_;
        Catalogue* catalogue_ = nullptr;
    };

    /// The installed back ends and AIRA_PLUGINS, once. They add their variants as they load.
    static void loadPlugIns();
    /// At exit.
    static void save();

    void add(const aira_component_variant& variant);
    void remove(const aira_component_variant& variant);
    [[nodiscard]] std::vector<const aira_component_variant*> variantsOf(std::string_view component) const;

    /// For a component called NAME(TYPES): those of the same name and other types that have variants, each only once.
    std::vector<std::string> newNamesakesOf(std::string_view component);

    /// Reads the history on first use.
    Record& recordOf(std::string_view component);
    TimeModel& modelOf(std::string_view component, std::string_view variant);

    /// Whether its `start` succeeded; nothing if it has not been called.
    std::optional<bool>& started(const aira_component_variant& variant) { return started_[variant.start]; }

    double bytesPerSecond = 20e9; ///< Of transfers, as last measured.

private:
    std::multimap<std::string, const aira_component_variant*, std::less<>> variants_;
    std::map<std::string, Record, std::less<>> records_;
    std::map<int (*)(const aira_context*), std::optional<bool>> started_{{nullptr, true}};
};

} // namespace aira::components
