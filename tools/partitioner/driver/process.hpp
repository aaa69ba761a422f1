#pragma once

#include "words.hpp"

#include <string>

namespace aira::driver {

/// How a command ended.
struct Outcome {
    int status = 0;     ///< As a shell reports it: 128 + N for signal N, 127 if it could not start.
    std::string output; ///< Its stdout and stderr, if they were captured.

    bool succeeded() const { return status == 0; }
};

enum class Output { Shown, Captured };

/// Runs a command to its end. `command[0]` is a path, or a name to look for on PATH. `variables`, each `NAME=value`,
/// replace those of this process. Two threads may do so at once.
Outcome run(const Words& command, Output output, const Words& variables);

/// Becomes the command. Returns the status to exit with if that fails.
int replaceProcess(const Words& command);

/// While one exists, a signal that would end this process is passed on to the running command instead, and `run`
/// starts nothing more. So the callers return the ordinary way, removing their temporary files as they go, and the
/// signal takes effect when this object is destroyed.
class DeferredSignals {
public:
    DeferredSignals();
    DeferredSignals(const DeferredSignals&) = delete;
    DeferredSignals& operator=(const DeferredSignals&) = delete;
    ~DeferredSignals();

    static bool pending();
};

} // namespace aira::driver
