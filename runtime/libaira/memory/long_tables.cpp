#include "memory/long_tables.hpp"

namespace aira::memory {

std::size_t leastSpacing(std::span<const Address> sorted) {
    std::size_t spacing = SIZE_MAX;
    for (std::size_t next = 1; next < sorted.size(); ++next)
        spacing = sorted[next - 1] != 0 ? std::min(spacing, sorted[next] - sorted[next - 1]) : spacing;
    return spacing;
}

LongTable::LongTable(const AddressSpace& space, Residency& residency, Place place)
    : place_(place), table_(space, residency) {
    table_.read(place.bytes, place.first, place.stride, false);
    if (!std::ranges::is_sorted(table_.words())) {
        sorted_.assign(table_.words().begin(), table_.words().end());
        std::ranges::sort(sorted_);
    }
    spacing_ = leastSpacing(sorted());
}

std::shared_ptr<LongTable> LongTables::at(const LongTable::Place& place, const Area& area) {
    constexpr std::size_t kFewestWords = 4096;
    if (place.bytes.size() < kFewestWords * place.stride || area.foreign || space_.restrictions().overlaps(place.bytes))
        return nullptr;
    std::erase_if(known_, [](const std::weak_ptr<LongTable>& table) { return table.expired(); });
    for (const std::weak_ptr<LongTable>& held : known_) {
        if (auto table = held.lock(); table && table->place() == place && table->isCurrent())
            return table;
    }
    auto table = std::make_shared<LongTable>(space_, residency_, place);
    known_.push_back(table);
    return table;
}

} // namespace aira::memory
