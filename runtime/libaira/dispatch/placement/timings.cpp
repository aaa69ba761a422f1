#include "dispatch/placement/timings.hpp"

#include <algorithm>
#include <cmath>

namespace aira::placement {

void Samples::add(double value) {
    if (size_ == kCapacity)
        std::shift_left(values_.begin(), values_.end(), 1);
    else
        ++size_;
    values_[size_ - 1] = value;

    std::array<double, kCapacity> sorted = values_;
    const auto middle = sorted.begin() + (size_ - 1) / 2;
    std::nth_element(sorted.begin(), middle, sorted.begin() + size_);
    median_ = *middle;
}

SizeClass SizeClass::of(Size size) {
    return {std::ilogb(size.work), size.threads};
}

} // namespace aira::placement
