/// The built-in policies. Each is in the file of its name.
#pragma once

#include "aira/policy.hpp"

#include <memory>

namespace aira::airad {

/// The device that the model predicts best, with all of its cores.
class Static : public Policy {
public:
    [[nodiscard]] Grant grant(const Situation& situation, const Client& client) const override;
};

/// As static, with ceil(cores ÷ length of the running list) cores.
class Share : public Static {
public:
    [[nodiscard]] Grant grant(const Situation& situation, const Client& client) const override;
};

/// The device with the least predicted time × length of its running list, this kernel counted.
class Select : public Static {
public:
    [[nodiscard]] Grant grant(const Situation& situation, const Client& client) const override;
};

/// The device of select, with the cores of share.
class ShareSelect : public Select {
public:
    [[nodiscard]] Grant grant(const Situation& situation, const Client& client) const override;
};

/// As static, and high-priority programs get nice -20.
class Naive : public Static {
public:
    [[nodiscard]] Grant grant(const Situation& situation, const Client& client) const override;
};

/// As naive, and a high-priority program reserves its device, so that later regular kernels go elsewhere.
class Priority : public Naive {
public:
    [[nodiscard]] Grant grant(const Situation& situation, const Client& client) const override;
};

/// As priority, but regular programs share the cores.
class PriorityShare : public Priority {
public:
    [[nodiscard]] Grant grant(const Situation& situation, const Client& client) const override;
};

/// Our own; see auto.cpp.
std::unique_ptr<Policy> makeAuto();

/// Cuts `grant` down to the client's share of the cores.
Grant shared(Grant grant, const Situation& situation, const Client& client);

/// Whether `client` is a regular one whose GPU a high-priority client is using.
bool gpuIsReserved(const Situation& situation, const Client& client);

} // namespace aira::airad
