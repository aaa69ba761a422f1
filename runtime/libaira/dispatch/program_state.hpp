#pragma once

#include <cerrno>
#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace aira {

/// Shields the program's errno and floating-point state for as long as it lives. Every entry point holds one.
///
/// Our own arithmetic would otherwise raise flags that the program can test, and set off traps that it has enabled.
class ProgramState {
public:
    ProgramState(const ProgramState&) = delete;
    ProgramState& operator=(const ProgramState&) = delete;

#ifdef __x86_64__
    // libaira has no long double, so MXCSR is all that matters; <cfenv> also saves the x87, at twenty times the cost.
    ProgramState() {
        if (!defaultArithmetic())
            _mm_setcsr(kDefaultControl);
    }
    ~ProgramState() {
        if (_mm_getcsr() != saved_)
            _mm_setcsr(saved_);
        errno = errno_;
    }

    /// Whether the program rounds to nearest and traps nothing, as devices do.
    [[nodiscard]] bool defaultArithmetic() const { return (saved_ & kControlBits) == kDefaultControl; }

private:
    static constexpr unsigned kControlBits = _MM_ROUND_MASK | _MM_MASK_MASK;
    static constexpr unsigned kDefaultControl = _MM_ROUND_NEAREST | _MM_MASK_MASK;

    unsigned saved_ = _mm_getcsr();
#else
    ProgramState() {
        std::feholdexcept(&saved_);
        std::fesetround(FE_TONEAREST);
    }
    ~ProgramState() {
        std::fesetenv(&saved_);
        errno = errno_;
    }

    [[nodiscard]] bool defaultArithmetic() const { return default_; }

private:
    bool default_ = std::fegetround() == FE_TONEAREST && fegetexcept() <= 0;
    std::fenv_t saved_{};
#endif
    int errno_ = errno;
};

} // namespace aira
