#pragma once

#include "device/unit.hpp"
#include "plan/plan_sites.hpp"

namespace aira {

/// One source file, and how the user compiles it.
struct SourceFile {
    std::string path;
    std::vector<std::string> flags;
    std::string folder; ///< Where relative paths start; empty for the current one.
};

struct PartitionOptions {
    std::string hostCompiler; ///< Empty for AIRA_CC or AIRA_CXX, by the file's extension.
    bool strict = false;
    bool standalone = false; ///< The host source is for people, and for compiling in another folder.
    std::string profile;     ///< An LLVM profile to weight blocks by.
    unsigned versions = 0;   ///< As VersionRequest::count.
};

struct Partition {
    std::string original;
    std::string hostSource; ///< With its stubs, but without the unit.
    Unit unit;
    bool cxx = false;
    bool unchanged = false; ///< The original would do for the host source.
    std::string versionNotes;
};

/// An error in the user's own `#pragma aira` lines, which unlike other errors must not be passed over.
class PragmaError : public llvm::ErrorInfo<PragmaError, llvm::StringError> {
public:
    using ErrorInfo::ErrorInfo;
    static char ID; // NOLINT(readability-identifier-naming): LLVM's name
};

/// The source-level half of the compiler: splits one file into its host source and its device unit.
llvm::Expected<Partition> partition(const SourceFile& file, const PartitionOptions& options);

/// For a file that partition() failed on with `problem`. If the host compiler accepts it, the result builds it as it
/// is and says why; otherwise the error holds the host compiler's diagnostics.
llvm::Expected<Partition> passThrough(const SourceFile& file, const PartitionOptions& options,
                                      const std::string& problem);

/// The command that compiles C, or C++, for the host.
std::string defaultHostCompiler(bool cxx);

} // namespace aira
