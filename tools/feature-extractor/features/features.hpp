#pragma once

#include <array>
#include <string_view>

namespace aira {

/// The static features of a kernel, in the order of aira_kernel.features.
inline constexpr std::array<std::string_view, 9> kFeatureNames{"num_inst",   "int_ops",       "float_ops",
                                                               "logic_ops",  "load_ops",      "store_ops",
                                                               "func_calls", "cond_branches", "cycl_comp"};

using Features = std::array<double, kFeatureNames.size()>;

} // namespace aira
