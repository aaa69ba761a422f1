#pragma once

#include "predictor/sealed_file.hpp"

/// A sealed file with its first and last lines put right, since no mutation would get past the checksum.
inline std::string resealed(aira::FileFormat format, std::string_view text) {
    text.remove_prefix(text.find('\n') + 1);
    return aira::seal(format, std::string(text.substr(0, text.rfind("\nchecksum"))) + '\n');
}
