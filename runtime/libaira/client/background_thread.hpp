#pragma once

namespace aira::client {

/// Starts a detached thread to which none of the program's signals is ever delivered. False if it cannot.
bool startBackgroundThread(void* (*body)(void*));

} // namespace aira::client
